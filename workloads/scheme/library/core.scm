;;; The library: R7RS's procedures, in Scheme. Only those that a program reaches are compiled into it.
;;;
;;; A name that begins with % is hidden from programs. A call of NAME with N arguments goes to %NAME/N
;;; if that exists, which saves making a list of the arguments.
;;;
;;; (%define-primitive (name parameter ...) kind c_name) names the C function scheme_c_name.
;;; compiler/tree.h explains the kinds.

;; The compiler replaces each call of these by an allocation or a test (compiler/resolve.c). Their
;; definitions matter only where they are used as values.
(define (cons first rest) (cons first rest))
(define (list . items) items)
(define (vector . items) (list->vector items))
(define (not x) (not x))
(define (%make-box x) (%make-box x))
(define (%make-values items) (%make-values items))
(define (%make-record type) (%make-record type))

(%define-primitive (%slot object index) plain slot)
(%define-primitive (%set-slot! object index x) plain set_slot)
(%define-primitive (%record? x type) test is_record)
(%define-primitive (%check-record x type accessor-name) plain check_record)

(%define-primitive (eq? a b) test is_eq)
(%define-primitive (eqv? a b) test is_eqv)
(%define-primitive (equal? a b) test is_equal)

(define (boolean? x) (or (eq? x #t) (eq? x #f)))
(define (%boolean=?/2 a b)
  (if (and (boolean? a) (boolean? b)) (eq? a b) (%reject 'boolean=? "booleans" (list a b))))
(%define-chain boolean=?)

(%define-primitive (symbol? x) test is_symbol)
(%define-primitive (symbol->string symbol) collects symbol_to_string)
(%define-primitive (string->symbol string) collects string_to_symbol)
(define (%symbol=?/2 a b)
  (if (and (symbol? a) (symbol? b)) (eq? a b) (%reject 'symbol=? "symbols" (list a b))))
(%define-chain symbol=?)

;; The clock advances by a millisecond each time that it is read.
(%define-primitive (current-jiffy) plain read_clock)
(define (jiffies-per-second) 1000)
(define (current-second) (/ (current-jiffy) 1000.0))

(define (command-line) (list "scheme"))

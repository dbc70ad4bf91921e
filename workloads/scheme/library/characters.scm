;;; Characters, and the comparison of strings. A change of case maps one character to one character.

(%define-primitive (char? x) test is_character)
(%define-primitive (char->integer character) plain character_to_integer)
(%define-primitive (integer->char code) plain integer_to_character)

;; The indices are those of runtime/strings.c.
(%define-primitive (%in-class? character index) test is_in_class)
(define (char-alphabetic? c) (%in-class? c 0))
(define (char-numeric? c) (%in-class? c 1))
(define (char-whitespace? c) (%in-class? c 2))
(define (char-upper-case? c) (%in-class? c 3))
(define (char-lower-case? c) (%in-class? c 4))
(define (digit-value c) (and (char-numeric? c) (- (char->integer c) 48)))

(%define-primitive (%change-case character is-upper) plain change_case)
(define (char-upcase c) (%change-case c #t))
(define (char-downcase c) (%change-case c #f))
(define (char-foldcase c) (char-downcase (char-upcase c)))
(define (string-upcase string) (string-map char-upcase string))
(define (string-downcase string) (string-map char-downcase string))
(define (string-foldcase string) (string-map char-foldcase string))

(%define-primitive (%compare-strings a b) plain compare_strings)

;; Each row has an order of numbers, and then four predicates with their forms of two arguments.
(define-syntax %define-orders
  (syntax-rules ()
    ((_ (order char char/2 char-ci char-ci/2 string string/2 string-ci string-ci/2) ...)
     (begin
       (begin
         (define (char/2 a b) (order (char->integer a) (char->integer b)))
         (define (char-ci/2 a b) (char (char-foldcase a) (char-foldcase b)))
         (define (string/2 a b) (order (%compare-strings a b) 0))
         (define (string-ci/2 a b) (string (string-foldcase a) (string-foldcase b)))
         (%define-chain char)
         (%define-chain char-ci)
         (%define-chain string)
         (%define-chain string-ci))
       ...))))

(%define-orders
  (= char=? %char=?/2 char-ci=? %char-ci=?/2
   string=? %string=?/2 string-ci=? %string-ci=?/2)
  (< char<? %char<?/2 char-ci<? %char-ci<?/2
   string<? %string<?/2 string-ci<? %string-ci<?/2)
  (> char>? %char>?/2 char-ci>? %char-ci>?/2
   string>? %string>?/2 string-ci>? %string-ci>?/2)
  (<= char<=? %char<=?/2 char-ci<=? %char-ci<=?/2
   string<=? %string<=?/2 string-ci<=? %string-ci<=?/2)
  (>= char>=? %char>=?/2 char-ci>=? %char-ci>=?/2
   string>=? %string>=?/2 string-ci>=? %string-ci>=?/2))

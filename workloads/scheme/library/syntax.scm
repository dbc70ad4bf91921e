;;; The derived forms of R7RS. A long form is taken apart through a dotted tail, which copies nothing.

;; A program that uses one of these without defining it is refused when it is compiled.
(%refuse eval environment interaction-environment scheme-report-environment null-environment load
         define-library include include-ci
         make-rectangular make-polar real-part imag-part magnitude angle
         get-environment-variable get-environment-variables)

(define-syntax and
  (syntax-rules ()
    ((_) #t)
    ((_ last) last)
    ((_ first . rest) (if first (and . rest) #f))))

(define-syntax or
  (syntax-rules ()
    ((_) #f)
    ((_ last) last)
    ((_ first . rest) (let ((value first)) (if value value (or . rest))))))

(define-syntax when
  (syntax-rules ()
    ((_ test form . forms) (if test (begin form . forms)))))

(define-syntax unless
  (syntax-rules ()
    ((_ test form . forms) (if (not test) (begin form . forms)))))

(define-syntax cond
  (syntax-rules (else =>)
    ((_) (if #f #f))
    ((_ (else form . forms)) (let () form . forms))
    ((_ (test => receiver) . rest) (let ((value test)) (if value (receiver value) (cond . rest))))
    ((_ (test) . rest) (or test (cond . rest)))
    ((_ (test form) . rest) (if test form (cond . rest)))
    ((_ (test . forms) . rest) (if test (let () . forms) (cond . rest)))))

(define-syntax case
  (syntax-rules ()
    ((_ expression . clauses) (let ((key expression)) (%case key . clauses)))))

(define-syntax %case
  (syntax-rules (else =>)
    ((_ key) (if #f #f))
    ((_ key (else => receiver)) (receiver key))
    ((_ key (else form . forms)) (let () form . forms))
    ((_ key ((datum ...) => receiver) . rest)
     (if (or (eqv? key 'datum) ...) (receiver key) (%case key . rest)))
    ((_ key ((datum ...) form . forms) . rest)
     (if (or (eqv? key 'datum) ...) (let () form . forms) (%case key . rest)))))

(define-syntax let*
  (syntax-rules ()
    ((_ () . body) (let () . body))
    ((_ (binding . rest) . body) (let (binding) (let* rest . body)))))

(define-syntax do
  (syntax-rules ()
    ((_ ((name start . step) ...) (test . results) form ...)
     (let loop ((name start) ...)
       (if test
           (%do-results . results)
           (begin form ... (loop (%do name . step) ...)))))))

(define-syntax %do-results
  (syntax-rules ()
    ((_) (if #f #f))
    ((_ . results) (begin . results))))

(define-syntax %do
  (syntax-rules ()
    ((_ name) name)
    ((_ name step) step)))

;;; Multiple values

(define-syntax let*-values
  (syntax-rules ()
    ((_ () . body) (let () . body))
    ((_ ((formals expression) . rest) . body)
     (%receive formals expression (let*-values rest . body)))))

;; Every expression is evaluated before any name is bound.
(define-syntax let-values
  (syntax-rules ()
    ((_ bindings . body) (%let-values bindings () . body))))

(define-syntax %let-values
  (syntax-rules ()
    ((_ () evaluated . body) (let*-values evaluated . body))
    ((_ ((formals expression) . rest) (evaluated ...) . body)
     (let ((result expression)) (%let-values rest (evaluated ... (formals result)) . body)))))

(define-syntax %receive
  (syntax-rules ()
    ((_ formals expression body)
     (let ((items (%values->list expression))) (%bind-list formals items body)))))

;; Binds formals as a call would, but makes no closure.
(define-syntax %bind-list
  (syntax-rules ()
    ((_ () items body) (if (null? items) body (%wrong-number-of-values)))
    ((_ (name . names) items body)
     (let ((name (if (pair? items) (car items) (%wrong-number-of-values))) (rest (cdr items)))
       (%bind-list names rest body)))
    ((_ name items body) (let ((name items)) body))))

(define-syntax define-values
  (syntax-rules ()
    ((_ formals expression)
     (begin (define items
              (let ((all (%values->list expression))) (%bind-list formals all all)))
            (%define-values formals items)))))

(define-syntax %define-values
  (syntax-rules ()
    ((_ () items) (begin))
    ((_ (name . names) items) (begin (define name (car items)) (%define-values names (cdr items))))
    ((_ name items) (define name items))))

(define-syntax case-lambda
  (syntax-rules ()
    ((_ (formals . body) ...)
     (lambda arguments
       (cond ((%fits? formals arguments) (%bind-list formals arguments (let () . body)))
             ...
             (else (error "case-lambda: no clause takes the arguments" arguments)))))))

(define-syntax %fits?
  (syntax-rules ()
    ((_ () items) (null? items))
    ((_ (name . names) items) (and (pair? items) (%fits? names (cdr items))))
    ((_ name items) #t)))

;;; Control

(define-syntax parameterize
  (syntax-rules ()
    ((_ ((parameter value) ...) . body)
     (%parameterize (list parameter ...) (list value ...) (lambda () . body)))))

;; Each clause gives a procedure that runs its body, so that %guard can escape before it calls that.
(define-syntax guard
  (syntax-rules ()
    ((_ (name . clauses) . body)
     (%call-with-guard (lambda () . body) (lambda (name) (%guard . clauses))))))

(define-syntax %guard
  (syntax-rules (else =>)
    ((_) #f)
    ((_ (else . forms)) (lambda () . forms))
    ((_ (test => receiver) . rest)
     (let ((value test)) (if value (lambda () (receiver value)) (%guard . rest))))
    ((_ (test) . rest) (let ((value test)) (if value (lambda () value) (%guard . rest))))
    ((_ (test . forms) . rest) (if test (lambda () . forms) (%guard . rest)))))

(define-syntax delay-force
  (syntax-rules ()
    ((_ expression) (%make-promise (cons #f (lambda () expression))))))

(define-syntax delay
  (syntax-rules ()
    ((_ expression) (delay-force (%make-promise (cons #t expression))))))

;;; Features

(define (features) (list 'r7rs 'exact-closed 'ratios 'ieee-float 'gclab))

(define-syntax cond-expand
  (syntax-rules (else)
    ((_) (begin))
    ((_ (else . forms)) (begin . forms))
    ((_ (requirement . forms) . rest) (%cond-expand requirement (begin . forms) (cond-expand . rest)))))

(define-syntax %cond-expand
  (syntax-rules (and or not library scheme r7rs exact-closed ratios ieee-float gclab
                 base case-lambda char cxr file inexact lazy process-context read time write)
    ((_ (and) yes no) yes)
    ((_ (and first . rest) yes no) (%cond-expand first (%cond-expand (and . rest) yes no) no))
    ((_ (or) yes no) no)
    ((_ (or first . rest) yes no) (%cond-expand first yes (%cond-expand (or . rest) yes no)))
    ((_ (not requirement) yes no) (%cond-expand requirement no yes))
    ((_ (library (scheme base)) yes no) yes)
    ((_ (library (scheme case-lambda)) yes no) yes)
    ((_ (library (scheme char)) yes no) yes)
    ((_ (library (scheme cxr)) yes no) yes)
    ((_ (library (scheme file)) yes no) yes)
    ((_ (library (scheme inexact)) yes no) yes)
    ((_ (library (scheme lazy)) yes no) yes)
    ((_ (library (scheme process-context)) yes no) yes)
    ((_ (library (scheme read)) yes no) yes)
    ((_ (library (scheme time)) yes no) yes)
    ((_ (library (scheme write)) yes no) yes)
    ((_ r7rs yes no) yes)
    ((_ exact-closed yes no) yes)
    ((_ ratios yes no) yes)
    ((_ ieee-float yes no) yes)
    ((_ gclab yes no) yes)
    ((_ other yes no) no)))

;;; For the rest of the library

;; (%define-optional (name required ...) ((optional default) ...) body ...)
(define-syntax %define-optional
  (syntax-rules ()
    ((_ (name required ...) optionals . body)
     (define (name required ... . given) (%with-optional name given optionals . body)))))

(define-syntax %with-optional
  (syntax-rules ()
    ((_ name given () . body)
     (if (null? given) (let () . body) (error (%message 'name "it has too many arguments:") given)))
    ((_ name given ((optional default) . more) . body)
     (let ((optional (if (pair? given) (car given) default))
           (rest (if (pair? given) (cdr given) '())))
       (%with-optional name rest more . body)))))

;; Defines a predicate of any number of arguments that holds between each one and the next.
(define-syntax %define-chain
  (syntax-rules ()
    ((_ name) (define (name a b . rest) (%chain? (lambda (x y) (name x y)) a b rest)))))

(define (%chain? holds? a b rest)
  (let ((result (holds? a b)))
    (if (null? rest) result (and (%chain? holds? b (car rest) (cdr rest)) result))))

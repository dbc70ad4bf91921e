;;; Calls, continuations, exceptions, parameters and promises.

(%define-primitive (procedure? x) test is_procedure)
(%define-primitive (%apply/2 procedure arguments) calls apply)

(define (apply procedure first . rest)
  (apply procedure (let spread ((first first) (rest rest))
                     (if (null? rest) first (cons first (spread (car rest) (cdr rest)))))))

;;; Multiple values are one object that holds their list.

(%define-primitive (%values? x) test is_values)
(define (%values/1 x) x)
(define (values . items)
  (if (and (pair? items) (null? (cdr items))) (car items) (%make-values items)))
(define (%values->list result) (if (%values? result) (%slot result 0) (list result)))
(define (%wrong-number-of-values) (error "an expression gave the wrong number of values"))

(define (call-with-values producer consumer)
  (let ((result (producer)))
    (if (%values? result) (apply consumer (%slot result 0)) (consumer result))))

;;; The dynamic environment: the exception handlers, and the calls of dynamic-wind that have not
;;; returned. Both lists have the innermost first.

(define %handlers '())
(define %winds '())

(define-record-type %wind (%make-wind before after handlers depth) #f
  (before %wind-before) (after %wind-after) (handlers %wind-handlers) (depth %wind-depth))

(define (%depth winds) (if (null? winds) 0 (%wind-depth (car winds))))

(define (dynamic-wind before thunk after)
  (before)
  (let ((outer %winds))
    (set! %winds (cons (%make-wind before after %handlers (+ (%depth outer) 1)) outer))
    (let ((result (thunk)))
      (set! %winds outer)
      (after)
      result)))

;; Leaves and enters extents until the winds are `goal`.
(define (%travel-to goal)
  (cond ((eq? %winds goal))
        ((>= (%depth %winds) (%depth goal))
         (let ((wind (car %winds)))
           (set! %winds (cdr %winds))
           (set! %handlers (%wind-handlers wind))
           ((%wind-after wind))
           (%travel-to goal)))
        (else
         (%travel-to (cdr goal))
         (set! %handlers (%wind-handlers (car goal)))
         ((%wind-before (car goal)))
         (set! %winds goal))))

;;; A continuation can only escape: it is good until its call/cc returns.

(%define-primitive (%call-with-escape procedure) calls call_with_escape)
(%define-primitive (%check-escape escape) plain check_escape)
(%define-primitive (%escape escape result) fails escape)

(define (call-with-current-continuation receiver)
  (let ((winds %winds) (handlers %handlers))
    (%call-with-escape
     (lambda (escape)
       (define (continuation . results)
         (%check-escape escape)
         (%travel-to winds)
         (set! %handlers handlers)
         (%escape escape (apply values results)))
       (receiver continuation)))))
(define call/cc call-with-current-continuation)

(%define-primitive (%end-with-exit-code code) fails end_with_exit_code)
(%define-optional (emergency-exit) ((code 0)) (%end-with-exit-code code))
(%define-optional (exit) ((code 0)) (%travel-to '()) (%end-with-exit-code code))

;;; Exceptions

;; The kinds are those of runtime/state.h.
(define-record-type %error-object (%make-error kind message irritants) error-object?
  (kind %error-kind) (message error-object-message) (irritants error-object-irritants))
(define (read-error? x) (and (error-object? x) (eq? (%error-kind x) 1)))
(define (file-error? x) (and (error-object? x) (eq? (%error-kind x) 2)))

(%define-primitive (%end-with-error message irritants) fails end_with_error)

(define (%end-with-uncaught raised)
  (if (error-object? raised)
      (%end-with-error (error-object-message raised) (error-object-irritants raised))
      (%end-with-error "nothing handles the exception" (list raised))))

(define (with-exception-handler handler thunk)
  (unless (procedure? handler) (%reject 'with-exception-handler "a procedure" handler))
  (let ((outer %handlers))
    (set! %handlers (cons handler outer))
    (let ((result (thunk)))
      (set! %handlers outer)
      result)))

(define (raise-continuable raised)
  (let ((handlers %handlers))
    (when (null? handlers) (%end-with-uncaught raised))
    (set! %handlers (cdr handlers))
    (let ((result ((car handlers) raised)))
      (set! %handlers handlers)
      result)))

;; This is a loop, so that the compiler sees that it never returns.
(define (raise raised)
  (let next ((raised raised))
    (let ((handlers %handlers))
      (when (null? handlers) (%end-with-uncaught raised))
      (set! %handlers (cdr handlers))
      ((car handlers) raised)
      (next (%make-error 0 "a handler returned from an exception that cannot continue:"
                         (if (error-object? raised)
                             (cons (error-object-message raised) (error-object-irritants raised))
                             (list raised)))))))

(define (%raise-for-runtime kind message irritants) (raise (%make-error kind message irritants)))
(define (error message . irritants) (%raise-for-runtime 0 message irritants))

(define (%message name text) (%append-strings (list (symbol->string name) ": " text)))
(define (%reject name expected culprit)
  (error (%message name (%append-strings (list "expected " expected ", but got"))) culprit))

;; The tests of a guard run in its own dynamic environment, but on top of the stack of the raise. So if
;; no clause applies, the exception can be raised again from where it was, with no continuation to
;; re-enter.
(define (%call-with-guard body choose-clause)
  (let ((winds %winds) (handlers %handlers))
    ((%call-with-escape
      (lambda (escape)
        (define (handle raised)
          (let ((inner-winds %winds))
            (%travel-to winds)
            (set! %handlers handlers)
            (let ((clause (choose-clause raised)))
              (when clause (%escape escape clause))
              (%travel-to inner-winds)
              (set! %handlers handlers)
              (raise-continuable raised))))
        (let ((result (with-exception-handler handle body)))
          (lambda () result)))))))

;;; A parameter gives its cell, a pair of its value and its converter, to a caller that has the key.

(define %parameter-key (list 'key))

(define (%parameter cell)
  (lambda arguments
    (cond ((null? arguments) (car cell))
          ((eq? (car arguments) %parameter-key) cell)
          (else (error "a parameter takes no arguments, but got" arguments)))))

(%define-optional (make-parameter initial) ((converter values))
  (%parameter (cons (converter initial) converter)))

(define (%parameterize parameters given body)
  (let* ((cells (map (lambda (parameter) (parameter %parameter-key)) parameters))
         (others (map (lambda (cell x) ((cdr cell) x)) cells given)))
    (define (swap!)
      (set! others (map (lambda (cell x) (let ((old (car cell))) (set-car! cell x) old)) cells others)))
    (dynamic-wind swap! body swap!)))

;;; A promise's state is (#t . value) or (#f . thunk). A chain of delay-force shares one state, so that
;;; forcing it takes constant space.

(define-record-type %promise (%make-promise state) promise? (state %promise-state %set-promise-state!))

(define (make-promise x) (if (promise? x) x (%make-promise (cons #t x))))

(define (force promise)
  (cond ((not (promise? promise)) promise)
        ((car (%promise-state promise)) (cdr (%promise-state promise)))
        (else
         (let* ((next ((cdr (%promise-state promise))))
                (state (%promise-state promise)))
           (unless (car state)
             (set-car! state (car (%promise-state next)))
             (set-cdr! state (cdr (%promise-state next)))
             (%set-promise-state! next state))
           (force promise)))))

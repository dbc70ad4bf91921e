;;; Put before each case. The test compares what a case prints with what Guile prints.
(import (scheme base) (scheme case-lambda) (scheme char) (scheme cxr) (scheme file) (scheme inexact)
        (scheme lazy) (scheme read) (scheme write))

(define (show-line thunk)
  (write (guard (raised ((error-object? raised) 'error) (#t (list 'raised raised)))
           (call-with-values thunk list)))
  (newline))

;; Prints a line for each expression, with its values or the word "error".
(define-syntax show
  (syntax-rules ()
    ((_ expression ...) (begin (show-line (lambda () expression)) ...))))

;; Keeps a compiler from knowing the value.
(define (hide x) (vector-ref (make-vector 1 x) 0))

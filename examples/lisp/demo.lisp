; Forms: quote if define set! lambda begin. The empty list is false, and define is always global.
; Functions: + - * < = cons car cdr pair? set-car! print collect.

(define range (lambda (n list) (if (= n 0) list (range (- n 1) (cons n list)))))
(define fold (lambda (f sum list) (if list (fold f (f sum (car list)) (cdr list)) sum)))
(define map (lambda (f list) (if list (cons (f (car list)) (map f (cdr list))))))
(print (map (lambda (n) (* n n)) (range 5 '())))

; A closure with state.
(define counter ((lambda (count) (lambda () (set! count (+ count 1)) count)) 0))

; Trees that die young.
(define tree (lambda (depth) (if (= depth 0) (counter) (cons (tree (- depth 1)) (tree (- depth 1))))))
(define weigh (lambda (node) (if (pair? node) (+ (weigh (car node)) (weigh (cdr node))) node)))
(print (weigh (tree 12)))

; A list that grows old, and is then made to point to young objects.
(define old (range 500 '()))
(collect)
(define replant (lambda (list) (if list (begin (set-car! list (tree 4)) (replant (cdr list))))))
(replant old)
(print (fold + 0 (map weigh old)))

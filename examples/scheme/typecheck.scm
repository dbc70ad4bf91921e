;;; Hindley-Milner type inference, for a long generated program in a small ML.
;;;
;;; The input is the number of definitions. The environment is a persistent red-black tree that grows
;;; for the whole run. Unification links type variables in place, so old objects come to point at young
;;; ones. About one definition in ten has a type error, which unwinds the checker by an exception.
(import (scheme base) (scheme cxr) (scheme read) (scheme write))

;;; Persistent maps with integer keys (Okasaki's red-black trees)

(define-record-type tree (node red? left key item right) node?
  (red? node-red?) (left left) (key key) (item item) (right right))

(define (red? tree) (and tree (node-red? tree)))
(define (with-children red tree a b) (node red a (key tree) (item tree) b))

(define (balance tree a b)
  (define (rebuild t1 x t2 y t3 z t4)
    (with-children #t y (with-children #f x t1 t2) (with-children #f z t3 t4)))
  (cond ((red? tree) (with-children #t tree a b))
        ((and (red? a) (red? (left a)))
         (rebuild (left (left a)) (left a) (right (left a)) a (right a) tree b))
        ((and (red? a) (red? (right a)))
         (rebuild (left a) a (left (right a)) (right a) (right (right a)) tree b))
        ((and (red? b) (red? (left b)))
         (rebuild a tree (left (left b)) (left b) (right (left b)) b (right b)))
        ((and (red? b) (red? (right b)))
         (rebuild a tree (left b) b (left (right b)) (right b) (right (right b))))
        (else (with-children #f tree a b))))

(define (extend map name x)
  (define (insert tree)
    (cond ((not tree) (node #t #f name x #f))
          ((< name (key tree)) (balance tree (insert (left tree)) (right tree)))
          ((> name (key tree)) (balance tree (left tree) (insert (right tree))))
          (else (node (red? tree) (left tree) name x (right tree)))))
  (let ((root (insert map))) (with-children #f root (left root) (right root))))

(define (look-up tree name)
  (cond ((not tree) #f)
        ((< name (key tree)) (look-up (left tree) name))
        ((> name (key tree)) (look-up (right tree) name))
        (else (item tree))))

;;; A type is a variable, or a list of a constructor and its arguments. A variable's level says how many
;;; lets were open when it was made (Rémy's levels). A generalized variable has no level.

(define-record-type variable (make-variable level link) variable?
  (level level set-level!) (link link set-link!))

(define (fresh depth) (make-variable depth #f))
(define (arrow from to) (list '-> from to))

(define (resolve type)
  (if (and (variable? type) (link type))
      (let ((end (resolve (link type)))) (set-link! type end) end)
      type))

(define (for-each-variable visit type)
  (let ((type (resolve type)))
    (if (variable? type) (visit type) (for-each (lambda (t) (for-each-variable visit t)) (cdr type)))))

(define (unify a b)
  (let ((a (resolve a)) (b (resolve b)))
    (cond ((eq? a b))
          ((variable? a)
           (for-each-variable (lambda (v)
                                (when (eq? v a) (raise 'circular))
                                (set-level! v (min (level v) (level a))))
                              b)
           (set-link! a b))
          ((variable? b) (unify b a))
          ((eq? (car a) (car b)) (for-each unify (cdr a) (cdr b)))
          (else (raise 'mismatch)))))

(define (generalize depth type)
  (for-each-variable (lambda (v) (when (and (level v) (> (level v) depth)) (set-level! v #f))) type)
  type)

;; Copies a type, with `new` of each generalized variable's position in its place.
(define (substitute new type)
  (define seen '())
  (let copy ((type (resolve type)))
    (cond ((pair? type) (cons (car type) (map (lambda (t) (copy (resolve t))) (cdr type))))
          ((level type) type)
          ((assq type seen) => cdr)
          (else (set! seen (cons (cons type (new (length seen))) seen)) (cdar seen)))))

(define (size type)
  (let ((type (resolve type))) (if (variable? type) 1 (apply + 1 (map size (cdr type))))))

;;; Inference. A variable of the program is an integer.

(define (infer expression environment depth)
  (define (part i) (infer (list-ref expression i) environment depth))
  (if (number? expression)
      (substitute (lambda (position) (fresh depth)) (look-up environment expression))
      (case (car expression)
        ((literal) (cdr expression))
        ((pair) (let* ((a (part 1)) (b (part 2))) (list '* a b)))
        ((first second)
         (let ((a (fresh depth)) (b (fresh depth)))
           (unify (part 1) (list '* a b))
           (if (eq? (car expression) 'first) a b)))
        ((lambda)
         (let ((parameter (fresh depth)))
           (arrow parameter
                  (infer (caddr expression) (extend environment (cadr expression) parameter) depth))))
        ((call)
         (let* ((callee (part 1)) (result (fresh depth)))
           (unify callee (arrow (part 2) result))
           result))
        ((let)
         (let ((type (generalize depth (infer (caddr expression) environment (+ depth 1)))))
           (infer (cadddr expression) (extend environment (cadr expression) type) depth))))))

;;; The program. Each definition is a function that calls earlier ones.

(define seed 1)
(define (random bound)
  (set! seed (modulo (* seed 16807) 2147483647))
  (modulo (quotient seed 7) bound))

;; The local variables are -1 down to `last-local`, and the earlier definitions are 0 up to `defined`.
(define (generate height last-local defined)
  (define (smaller) (generate (- height 1) last-local defined))
  (define (inside) (generate (- height 1) (- last-local 1) defined))
  (define (local) (- -1 (random (- last-local))))
  (if (= height 0)
      (if (= (random 4) 0) (list 'literal (if (= (random 2) 0) 'int 'bool)) (local))
      (case (random 8)
        ((0) (let* ((a (smaller)) (b (smaller))) (list 'pair a b)))
        ((1) (list 'lambda (- last-local 1) (inside)))
        ((2 3) (let* ((bound (smaller)) (body (inside))) (list 'let (- last-local 1) bound body)))
        ((4) (let* ((a (smaller)) (b (smaller))) (list 'first (list 'pair a b))))
        ((5) (if (= (random 4) 0) (list 'second (local)) (smaller)))
        (else (let* ((callee (random defined)) (argument (smaller))) (list 'call callee argument))))))

;; A type that is wrong or too large is replaced by that of the identity function, which is definition 0.
(define (check-program count)
  (define identity (generalize 0 (infer '(lambda -1 -1) #f 1)))
  (define outcomes (map list '(checked too-large mismatch circular) '(0 0 0 0)))
  (define (note! outcome type)
    (let ((entry (cdr (assq outcome outcomes)))) (set-car! entry (+ (car entry) 1)))
    type)
  (do ((name 1 (+ name 1))
       (environment
        (extend #f 0 identity)
        (extend environment name
                (guard (error ((symbol? error) (note! error identity)))
                  (let* ((definition (list 'lambda -1 (generate 6 -1 name)))
                         (type (generalize 0 (infer definition environment 1))))
                    (if (> (size type) 40) (note! 'too-large identity) (note! 'checked type)))))))
      ((= name count) (values outcomes environment))))

(let ((count (read)))
  (let-values (((outcomes environment) (check-program count)))
    (write outcomes)
    (newline)
    (do ((name (- count 5) (+ name 1))) ((= name count))
      (write (substitute (lambda (position) position) (look-up environment name)))
      (newline))))

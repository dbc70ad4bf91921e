;;; From regular expressions to minimal automata, by Brzozowski's derivatives and Moore's refinement.
;;;
;;; The input is a size n, and how often to repeat the work. The automata have about 2^n states. Equal
;;; expressions are shared through hash tables that grow by doubling, so each round builds a large
;;; graph and then drops all of it at once.
(import (scheme base) (scheme read) (scheme write))

;;; Hash tables whose keys are lists of small integers

(define-record-type table (make-table-of buckets count) table?
  (buckets buckets set-buckets!) (count count set-count!))

(define (make-table) (make-table-of (make-vector 8 '()) 0))

(define (bucket-index key buckets)
  (do ((rest key (cdr rest))
       (hash 0 (modulo (+ (* hash 61) (car rest)) 4194301)))
      ((null? rest) (modulo hash (vector-length buckets)))))

(define (add-entry! buckets entry)
  (let ((index (bucket-index (car entry) buckets)))
    (vector-set! buckets index (cons entry (vector-ref buckets index)))))

(define (grow! table)
  (let ((larger (make-vector (+ (* 2 (vector-length (buckets table))) 1) '())))
    (vector-for-each (lambda (bucket) (for-each (lambda (entry) (add-entry! larger entry)) bucket))
                     (buckets table))
    (set-buckets! table larger)))

;; The key's item. A new key's item is `make` of how many keys came before it.
(define (intern! table key make)
  (cond ((assoc key (vector-ref (buckets table) (bucket-index key (buckets table)))) => cdr)
        (else
         (let ((item (make (count table))))
           (add-entry! (buckets table) (cons key item))
           (set-count! table (+ (count table) 1))
           (when (> (count table) (vector-length (buckets table))) (grow! table))
           item))))

;;; Expressions over the letters 0, 1 and 2. Equal expressions are one object.

(define letters '(0 1 2))

(define-record-type expression (make-expression id kind parts nullable? successors) expression?
  (id id) (kind kind) (parts parts) (nullable? nullable?) (successors successors set-successors!))

(define expressions (make-parameter #f))
(define kinds '(empty letter then star or and not))

(define (share kind parts nullable?)
  (intern! (expressions)
           (cons (length (memq kind kinds)) (if (eq? kind 'letter) parts (map id parts)))
           (lambda (number) (make-expression number kind parts nullable? #f))))

(define (any? wanted? items) (and (pair? items) (or (wanted? (car items)) (any? wanted? (cdr items)))))
(define (is? wanted x) (eq? (kind x) wanted))
(define (nothing) (share 'or '() #f))
(define (nothing? x) (and (is? 'or x) (null? (parts x))))
(define (empty) (share 'empty '() #t))
(define (letter code) (share 'letter (list code) #f))
(define (star x) (share 'star (list x) #t))
(define (complement x) (if (is? 'not x) (car (parts x)) (share 'not (list x) (not (nullable? x)))))

(define (then a b)
  (cond ((nothing? a) a)
        ((is? 'empty a) b)
        (else (share 'then (list a b) (and (nullable? a) (nullable? b))))))

(define (merge as bs)
  (cond ((null? as) bs)
        ((null? bs) as)
        ((eq? (car as) (car bs)) (merge (cdr as) bs))
        ((< (id (car as)) (id (car bs))) (cons (car as) (merge (cdr as) bs)))
        (else (cons (car bs) (merge as (cdr bs))))))

;; The parts of a union or an intersection are a sorted set, which keeps the derivatives finite.
(define (combine operator xs)
  (let ((set (do ((xs xs (cdr xs))
                  (set '() (merge set (if (is? operator (car xs)) (parts (car xs)) (list (car xs))))))
                 ((null? xs) set))))
    (cond ((and (pair? set) (null? (cdr set))) (car set))
          ((eq? operator 'or) (share 'or set (any? nullable? set)))
          ((any? nothing? set) (nothing))
          (else (share 'and set (not (any? (lambda (x) (not (nullable? x))) set)))))))

;; What is left of the expression's words that begin with the letter.
(define (derivative x code)
  (define (of part) (list-ref (all-derivatives part) code))
  (let ((parts (parts x)))
    (case (kind x)
      ((empty) (nothing))
      ((letter) (if (= code (car parts)) (empty) (nothing)))
      ((star) (then (of (car parts)) x))
      ((not) (complement (of (car parts))))
      ((or and) (combine (kind x) (map of parts)))
      (else
       (let ((within-first (then (of (car parts)) (cadr parts))))
         (if (nullable? (car parts))
             (combine 'or (list within-first (of (cadr parts))))
             within-first))))))

(define (all-derivatives x)
  (unless (successors x) (set-successors! x (map (lambda (code) (derivative x code)) letters)))
  (successors x))

;;; An automaton is a vector of states. A state is a list: whether it accepts, then its successors' numbers.

(define (automaton start)
  (define numbers (make-table))
  (define found '())
  (define (number-of x)
    (intern! numbers (list (id x)) (lambda (number) (set! found (cons x found)) number)))
  (number-of start)
  (let explore ((states '()))
    (if (null? found)
        (list->vector (reverse states))
        (let ((wave (reverse found)))
          (set! found '())
          (explore (do ((wave wave (cdr wave))
                        (states states (cons (cons (nullable? (car wave))
                                                   (map number-of (all-derivatives (car wave))))
                                             states)))
                       ((null? wave) states)))))))

;; Splits the classes of states until no letter tells two states of one class apart.
(define (count-minimal-states states)
  (let refine ((classes (vector-map (lambda (state) (if (car state) 1 0)) states)) (known 0))
    (let* ((signatures (make-table))
           (finer (make-vector (vector-length states))))
      (do ((i 0 (+ i 1))) ((= i (vector-length states)))
        (let ((signature (map (lambda (j) (vector-ref classes j)) (cons i (cdr (vector-ref states i))))))
          (vector-set! finer i (intern! signatures signature values))))
      (if (= (count signatures) known) known (refine finer (count signatures))))))

;;; The languages

(define (any-letter) (combine 'or (map letter letters)))
(define (repeat times x) (if (= times 0) (empty) (then x (repeat (- times 1) x))))
(define (nth-from-end n code) (then (star (any-letter)) (then (letter code) (repeat (- n 1) (any-letter)))))
(define (length-divisible-by k) (star (repeat k (any-letter))))

(define (languages n)
  (list (lambda () (nth-from-end n 0))
        (lambda () (combine 'and (list (nth-from-end (- n 2) 1) (complement (length-divisible-by 5)))))
        (lambda () (combine 'or (list (nth-from-end (- n 6) 2)
                                      (complement (nth-from-end (quotient n 2) 0)))))))

(define (measure make-language)
  (parameterize ((expressions (make-table)))
    (let ((states (automaton (make-language))))
      (list 'states (vector-length states) 'minimal (count-minimal-states states)))))

(let* ((n (read)) (repetitions (read)))
  (do ((i 0 (+ i 1))) ((= i repetitions))
    (write (map measure (languages n)))
    (newline)))

;;; Buchberger's algorithm: the reduced Gröbner basis of the Katsura equations, over the rationals.
;;;
;;; The input is the number of equations less one, and how often to repeat the work. Each reduction
;;; step copies a polynomial, so nearly all data dies young. The coefficients grow to hundreds of digits.
(import (scheme base) (scheme read) (scheme write))

;;; A monomial is a list of its total degree and then each variable's exponent, the last variable first.

(define (make-monomial exponents) (cons (apply + exponents) exponents))
(define (monomial* a b) (map + a b))
(define (monomial/ a b) (map - a b))
(define (monomial-lcm a b) (make-monomial (map max (cdr a) (cdr b))))

(define (divides? a b)
  (or (null? a) (and (<= (car a) (car b)) (divides? (cdr a) (cdr b)))))

;; Degree reverse lexicographic order. The result is negative if a comes before b in a polynomial.
(define (compare a b)
  (if (= (car a) (car b))
      (let next ((a (cdr a)) (b (cdr b)))
        (cond ((null? a) 0)
              ((= (car a) (car b)) (next (cdr a) (cdr b)))
              (else (- (car a) (car b)))))
      (- (car b) (car a))))

;;; A polynomial is a list of terms, the greatest monomial first.

(define-record-type term (make-term coefficient monomial) term?
  (coefficient coefficient) (monomial monomial))

(define (leading p) (monomial (car p)))

(define (add p q)
  (cond ((null? p) q)
        ((null? q) p)
        (else
         (let ((order (compare (leading p) (leading q))))
           (cond ((< order 0) (cons (car p) (add (cdr p) q)))
                 ((> order 0) (cons (car q) (add p (cdr q))))
                 (else
                  (let ((sum (+ (coefficient (car p)) (coefficient (car q))))
                        (rest (add (cdr p) (cdr q))))
                    (if (zero? sum) rest (cons (make-term sum (leading p)) rest)))))))))

(define (scale p factor shift)
  (map (lambda (t) (make-term (* factor (coefficient t)) (monomial* shift (monomial t)))) p))

(define (multiply p q)
  (if (null? p) '() (add (scale q (coefficient (car p)) (leading p)) (multiply (cdr p) q))))

(define (monic p)
  (map (lambda (t) (make-term (/ (coefficient t) (coefficient (car p))) (monomial t))) p))

;;; Reduction, by monic polynomials

(define (find wanted? items)
  (cond ((null? items) #f) ((wanted? (car items)) (car items)) (else (find wanted? (cdr items)))))

(define (keep wanted? items)
  (cond ((null? items) '())
        ((wanted? (car items)) (cons (car items) (keep wanted? (cdr items))))
        (else (keep wanted? (cdr items)))))

(define (normal-form p basis)
  (cond ((null? p) '())
        ((find (lambda (g) (divides? (leading g) (leading p))) basis)
         => (lambda (g)
              (let ((shift (monomial/ (leading p) (leading g))))
                (normal-form (add (cdr p) (scale (cdr g) (- (coefficient (car p))) shift)) basis))))
        (else (cons (car p) (normal-form (cdr p) basis)))))

;;; Critical pairs wait in a leftist heap, the least common multiple first.

(define-record-type critical (make-critical multiple first second) critical?
  (multiple multiple) (first first) (second second))
(define-record-type heap (make-heap rank top left right) heap?
  (rank heap-rank) (top top) (left left) (right right))

(define (rank heap) (if heap (heap-rank heap) 0))

(define (merge a b)
  (cond ((not a) b)
        ((not b) a)
        ((< (compare (multiple (top a)) (multiple (top b))) 0) (merge b a))
        (else
         (let ((joined (merge (right a) b)))
           (if (< (rank (left a)) (rank joined))
               (make-heap (+ (rank (left a)) 1) (top a) joined (left a))
               (make-heap (+ (rank joined) 1) (top a) (left a) joined))))))

;; A pair whose leading monomials share no variable reduces to zero, so it is left out.
(define (add-pairs g basis pairs)
  (if (null? basis)
      pairs
      (let ((both (monomial-lcm (leading g) (leading (car basis)))))
        (add-pairs g (cdr basis)
                   (if (equal? both (monomial* (leading g) (leading (car basis))))
                       pairs
                       (merge pairs (make-heap 1 (make-critical both g (car basis)) #f #f)))))))

(define (s-polynomial pair)
  (define (lifted p sign) (scale (cdr p) sign (monomial/ (multiple pair) (leading p))))
  (add (lifted (first pair) 1) (lifted (second pair) -1)))

(define (buchberger equations)
  (let next ((waiting equations) (basis '()) (pairs #f))
    (cond ((pair? waiting)
           (let ((rest (normal-form (car waiting) basis)))
             (if (null? rest)
                 (next (cdr waiting) basis pairs)
                 (let ((g (monic rest)))
                   (next (cdr waiting) (append basis (list g)) (add-pairs g basis pairs))))))
          (pairs (next (list (s-polynomial (top pairs))) basis (merge (left pairs) (right pairs))))
          (else basis))))

(define (reduce-basis basis)
  (define (others g all) (keep (lambda (h) (not (eq? g h))) all))
  (define (needed? g) (not (find (lambda (h) (divides? (leading h) (leading g))) (others g basis))))
  (let ((minimal (keep needed? basis)))
    (map (lambda (g) (normal-form g (others g minimal))) minimal)))

;;; Katsura's equations for the variables u0 to un, where u(-i) is u(i) and any other is zero.

(define (range from to) (if (> from to) '() (cons from (range (+ from 1) to))))
(define (sum polynomials) (if (null? polynomials) '() (add (car polynomials) (sum (cdr polynomials)))))

(define (katsura n)
  (define (single factor index)
    (list (make-term factor (make-monomial (map (lambda (i) (if (= (- n i) index) 1 0)) (range 0 n))))))
  (define (u i) (if (> (abs i) n) '() (single 1 (abs i))))
  (cons (add (sum (map u (range (- n) n))) (single -1 -1))
        (map (lambda (m)
               (add (sum (map (lambda (i) (multiply (u i) (u (- m i)))) (range (- n) n))) (single -1 m)))
             (range 0 (- n 1)))))

(define (report basis)
  (for-each (lambda (g)
              (write (list 'leading (reverse (cdr (leading g))) 'terms (length g)
                           'last (coefficient (car (reverse g)))))
              (newline))
            basis))

(let* ((n (read)) (repetitions (read)))
  (do ((i 1 (+ i 1))) ((= i repetitions) (report (reduce-basis (buchberger (katsura n)))))
    (buchberger (katsura n))))

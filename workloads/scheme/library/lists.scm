;;; Pairs and lists.

(%define-primitive (pair? x) test is_pair)
(%define-primitive (null? x) test is_null)
(%define-primitive (car pair) plain car)
(%define-primitive (cdr pair) plain cdr)
(%define-primitive (set-car! pair x) plain set_car)
(%define-primitive (set-cdr! pair x) plain set_cdr)

(define (caar x) (car (car x)))
(define (cadr x) (car (cdr x)))
(define (cdar x) (cdr (car x)))
(define (cddr x) (cdr (cdr x)))
(define (caaar x) (car (caar x)))
(define (caadr x) (car (cadr x)))
(define (cadar x) (car (cdar x)))
(define (caddr x) (car (cddr x)))
(define (cdaar x) (cdr (caar x)))
(define (cdadr x) (cdr (cadr x)))
(define (cddar x) (cdr (cdar x)))
(define (cdddr x) (cdr (cddr x)))
(define (caaaar x) (car (caaar x)))
(define (caaadr x) (car (caadr x)))
(define (caadar x) (car (cadar x)))
(define (caaddr x) (car (caddr x)))
(define (cadaar x) (car (cdaar x)))
(define (cadadr x) (car (cdadr x)))
(define (caddar x) (car (cddar x)))
(define (cadddr x) (car (cdddr x)))
(define (cdaaar x) (cdr (caaar x)))
(define (cdaadr x) (cdr (caadr x)))
(define (cdadar x) (cdr (cadar x)))
(define (cdaddr x) (cdr (caddr x)))
(define (cddaar x) (cdr (cdaar x)))
(define (cddadr x) (cdr (cdadr x)))
(define (cdddar x) (cdr (cddar x)))
(define (cddddr x) (cdr (cdddr x)))

;; Floyd's tortoise and hare, so that a circular list is no list.
(define (list? x)
  (let walk ((fast x) (slow x))
    (cond ((not (pair? fast)) (null? fast))
          ((not (pair? (cdr fast))) (null? (cdr fast)))
          (else (let ((fast (cddr fast)) (slow (cdr slow)))
                  (and (not (eq? fast slow)) (walk fast slow)))))))

;; The limit is the greatest fixnum, so that a circular list gives an error.
(define (length items)
  (let count ((rest items) (n 0))
    (cond ((and (pair? rest) (not (eq? n 536870911))) (count (cdr rest) (+ n 1)))
          ((null? rest) n)
          (else (%reject 'length "a list" items)))))

(%define-optional (make-list count) ((fill #f))
  (do ((i 0 (+ i 1)) (result '() (cons fill result))) ((>= i count) result)))

(define (%append/2 front back)
  (cond ((pair? front) (cons (car front) (append (cdr front) back)))
        ((null? front) back)
        (else (%reject 'append "the end of a list" front))))

(define (append . lists)
  (let join ((lists lists))
    (cond ((null? lists) '())
          ((null? (cdr lists)) (car lists))
          (else (append (car lists) (join (cdr lists)))))))

(define (reverse items)
  (do ((rest items (cdr rest)) (result '() (cons (car rest) result))) ((null? rest) result)))

(define (list-tail items index)
  (do ((rest items (cdr rest)) (index index (- index 1))) ((= index 0) rest)))

(define (list-ref items index) (car (list-tail items index)))
(define (list-set! items index x) (set-car! (list-tail items index) x))
(define (list-copy x) (if (pair? x) (cons (car x) (list-copy (cdr x))) x))

;;; Searching

(define-syntax %search-members
  (syntax-rules ()
    ((_ same? x items)
     (let search ((rest items))
       (cond ((null? rest) #f) ((same? x (car rest)) rest) (else (search (cdr rest))))))))

(define-syntax %search-keys
  (syntax-rules ()
    ((_ same? key entries)
     (let search ((rest entries))
       (and (not (null? rest))
            (let ((entry (car rest)))
              (if (same? key (car entry)) entry (search (cdr rest)))))))))

(define (memq x items) (%search-members eq? x items))
(define (memv x items) (%search-members eqv? x items))
(define (%member/2 x items) (%search-members equal? x items))
(%define-optional (member x items) ((same? equal?)) (%search-members same? x items))
(define (assq key entries) (%search-keys eq? key entries))
(define (assv key entries) (%search-keys eqv? key entries))
(define (%assoc/2 key entries) (%search-keys equal? key entries))
(%define-optional (assoc key entries) ((same? equal?)) (%search-keys same? key entries))

;;; Mapping goes from the first item to the last, and stops at the end of the shortest list.

(define (%map/2 f items)
  (if (null? items) '() (let ((first (f (car items)))) (cons first (map f (cdr items))))))

(define (%map/3 f as bs)
  (if (or (null? as) (null? bs))
      '()
      (let ((first (f (car as) (car bs)))) (cons first (map f (cdr as) (cdr bs))))))

(define (map f items . others)
  (let next ((lists (cons items others)))
    (if (memq '() lists)
        '()
        (let ((first (apply f (map car lists)))) (cons first (next (map cdr lists)))))))

(define (%for-each/2 f items)
  (do ((rest items (cdr rest))) ((null? rest)) (f (car rest))))

(define (%for-each/3 f as bs)
  (do ((as as (cdr as)) (bs bs (cdr bs))) ((or (null? as) (null? bs))) (f (car as) (car bs))))

(define (for-each f items . others)
  (do ((lists (cons items others) (map cdr lists))) ((memq '() lists)) (apply f (map car lists))))

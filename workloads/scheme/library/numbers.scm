;;; Numbers: exact integers and fractions of any size, and doubles.

(%define-primitive (number? x) test is_number)
(%define-primitive (integer? x) test is_integer)
(%define-primitive (exact-integer? x) test is_exact_integer)
(%define-primitive (%fixnum? x) test is_fixnum)
(%define-primitive (%flonum? x) test is_flonum)
(%define-primitive (%ratio? x) test is_ratio)
(%define-primitive (exact x) collects exact)
(%define-primitive (inexact x) collects inexact)
(define inexact->exact exact)
(define exact->inexact inexact)
(define complex? number?)
(define real? number?)

(define (inexact? x) (if (number? x) (%flonum? x) (%reject 'inexact? "a number" x)))
(define (exact? x) (if (number? x) (not (%flonum? x)) (%reject 'exact? "a number" x)))
(define (nan? x) (not (= x x)))
(define (infinite? x) (or (= x +inf.0) (= x -inf.0)))
(define (finite? x) (and (< -inf.0 x) (< x +inf.0)))
(define (rational? x) (and (number? x) (finite? x)))

;;; Comparison

(%define-primitive (%=/2 a b) test is_equal_number)
(%define-primitive (%</2 a b) test is_less)
(%define-primitive (%>/2 a b) test is_greater)
(%define-primitive (%<=/2 a b) test is_at_most)
(%define-primitive (%>=/2 a b) test is_at_least)
(%define-chain =)
(%define-chain <)
(%define-chain >)
(%define-chain <=)
(%define-chain >=)

(define (zero? x) (= x 0))
(define (positive? x) (> x 0))
(define (negative? x) (< x 0))
(define (even? n) (= (remainder n 2) 0))
(define (odd? n) (not (even? n)))

(define (%inexact-like result a b) (if (or (%flonum? a) (%flonum? b)) (inexact result) result))
(define (%max/2 a b) (%inexact-like (if (or (< a b) (nan? b)) b a) a b))
(define (%min/2 a b) (%inexact-like (if (or (> a b) (nan? b)) b a) a b))

;;; Arithmetic

(%define-primitive (%+/2 a b) attempt add)
(%define-primitive (%-/2 a b) attempt subtract)
(%define-primitive (%*/2 a b) attempt multiply)
(%define-primitive (%//2 a b) attempt divide)
(%define-primitive (quotient a b) attempt quotient)
(%define-primitive (remainder a b) attempt remainder)
(%define-primitive (modulo a b) attempt modulo)
(%define-primitive (%gcd/2 a b) collects gcd)

;; Applies the operation of two arguments from the left.
(define-syntax %reduce
  (syntax-rules ()
    ((_ operation first rest)
     (do ((result first (operation result (car items))) (items rest (cdr items)))
         ((null? items) result)))))

(define (%-/1 x) (if (%flonum? x) (* -1.0 x) (- 0 x)))
(define (+ . terms) (if (null? terms) 0 (%reduce + (* 1 (car terms)) (cdr terms))))
(define (* . factors) (%reduce * 1 factors))
(define (- first . rest) (if (null? rest) (- first) (%reduce - first rest)))
(define (/ first . rest) (if (null? rest) (/ 1 first) (%reduce / first rest)))
(define (max first . rest) (%reduce max first rest))
(define (min first . rest) (%reduce min first rest))
(define (gcd . integers) (%reduce gcd 0 integers))
(define (%lcm/2 a b) (if (or (zero? a) (zero? b)) (* a b) (abs (* a (quotient b (gcd a b))))))
(define (lcm . integers) (%reduce lcm 1 integers))

(define (abs x) (if (or (< x 0) (eqv? x -0.0)) (- x) x))
(define (square x) (* x x))

(define truncate-quotient quotient)
(define truncate-remainder remainder)
(define floor-remainder modulo)
(define (floor-quotient a b) (quotient (- a (modulo a b)) b))
(define (floor/ a b) (values (floor-quotient a b) (modulo a b)))
(define (truncate/ a b) (values (quotient a b) (remainder a b)))

;;; Fractions and rounding

(define (numerator x)
  (cond ((%ratio? x) (%slot x 0)) ((inexact? x) (inexact (numerator (exact x)))) (else x)))
(define (denominator x)
  (cond ((%ratio? x) (%slot x 1)) ((inexact? x) (inexact (denominator (exact x)))) (else 1)))

;; The indices are those of runtime/numbers.c.
(%define-primitive (%math index x) collects math_function)

(define-syntax %define-rounding
  (syntax-rules ()
    ((_ (name x) index for-ratio)
     (define (name x) (cond ((exact-integer? x) x) ((%ratio? x) for-ratio) (else (%math index x)))))))

(%define-rounding (floor x) 0 (floor-quotient (%slot x 0) (%slot x 1)))
(%define-rounding (ceiling x) 1 (+ (floor x) 1))
(%define-rounding (truncate x) 2 (quotient (%slot x 0) (%slot x 1)))
(%define-rounding (round x) 3
  (let ((nearest (floor (+ x 1/2))))
    (if (and (= (%slot x 1) 2) (odd? nearest)) (- nearest 1) nearest)))

;; The simplest fraction between two positive numbers, by their continued fractions.
(define (%simplest low high)
  (let ((whole (floor low)))
    (cond ((= whole low) whole)
          ((< whole (floor high)) (+ whole 1))
          (else (+ whole (/ (%simplest (/ (- high whole)) (/ (- low whole)))))))))

(define (rationalize x tolerance)
  (if (and (finite? x) (finite? tolerance))
      (let ((low (- (exact x) (abs (exact tolerance)))) (high (+ (exact x) (abs (exact tolerance)))))
        (%inexact-like (cond ((> low 0) (%simplest low high))
                             ((< high 0) (- (%simplest (- high) (- low))))
                             (else 0))
                       x tolerance))
      (cond ((finite? tolerance) x) ((and (finite? x) (infinite? tolerance)) 0.0) (else +nan.0))))

;;; Powers, and (scheme inexact)

(%define-primitive (%integer-sqrt n) collects integer_sqrt)
(%define-primitive (%pow x y) collects pow)
(%define-primitive (%atan/2 y x) collects atan2)

(define (exact-integer-sqrt n)
  (let ((root (%integer-sqrt n))) (values root (- n (* root root)))))

;; An exact number may be too large or too small for a double, although its root or logarithm is not.
(define (%beyond-doubles? x) (and (exact? x) (> x 0) (not (< 1e-300 x 1e300))))

(define (sqrt x)
  (if (or (not (number? x)) (%flonum? x) (< x 0))
      (%math 4 x)
      (let ((root (/ (%integer-sqrt (numerator x)) (%integer-sqrt (denominator x)))))
        (cond ((= (* root root) x) root)
              ((%beyond-doubles? x)
               (inexact (/ (%integer-sqrt (* (numerator x) (denominator x))) (denominator x))))
              (else (%math 4 x))))))

(define (expt base power)
  (cond ((eq? power 0) 1)
        ((not (exact-integer? power)) (%pow base power))
        ((inexact? base)
         (let ((magnitude (%pow (abs base) power)))
           (if (and (odd? power) (or (< base 0) (eqv? base -0.0))) (- magnitude) magnitude)))
        ((< power 0) (/ (expt base (- power))))
        ((even? power) (square (expt base (quotient power 2))))
        (else (* base (expt base (- power 1))))))

(define (exp x) (%math 5 x))
(define (%log/1 x)
  (cond ((not (and (number? x) (%beyond-doubles? x))) (%math 6 x))
        ((integer? x) (* 2 (log (%integer-sqrt x))))
        (else (- (log (numerator x)) (log (denominator x))))))
(%define-optional (log x) ((base #f)) (if base (/ (log x) (log base)) (log x)))
(define (sin x) (%math 7 x))
(define (cos x) (%math 8 x))
(define (tan x) (%math 9 x))
(define (asin x) (%math 10 x))
(define (acos x) (%math 11 x))
(define (%atan/1 x) (%math 12 x))
(%define-optional (atan y) ((x #f)) (if x (atan y x) (atan y)))

(%define-primitive (%format-number x radix) collects format_number)
(%define-primitive (%parse-number text radix) collects parse_number)
(%define-optional (number->string x) ((radix 10)) (%format-number x radix))
(%define-optional (string->number text) ((radix 10)) (%parse-number text radix))

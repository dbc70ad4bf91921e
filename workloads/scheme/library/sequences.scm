;;; Vectors, strings and bytevectors. What the three have in common is written once, as a macro.

(%define-primitive (vector? x) test is_vector)
(%define-primitive (vector-length vector) plain vector_length)
(%define-primitive (vector-ref vector index) plain vector_ref)
(%define-primitive (vector-set! vector index x) plain vector_set)
(%define-primitive (%make-vector/2 length fill) attempt make_vector)
(%define-primitive (%copy-slots! to at from start end) plain copy_slots)
(define (%make-vector/1 length) (make-vector length #f))
(%define-optional (make-vector length) ((fill #f)) (make-vector length fill))

(%define-primitive (string? x) test is_string)
(%define-primitive (string-length string) plain string_length)
(%define-primitive (string-ref string index) plain string_ref)
(%define-primitive (string-set! string index character) plain string_set)
(%define-primitive (%new-string length) collects make_string)

(%define-primitive (bytevector? x) test is_bytevector)
(%define-primitive (bytevector-length bytes) plain bytevector_length)
(%define-primitive (bytevector-u8-ref bytes index) plain bytevector_ref)
(%define-primitive (bytevector-u8-set! bytes index byte) plain bytevector_set)
(%define-primitive (%new-bytevector length) collects make_bytevector)
(%define-primitive (%copy-data! to at from start end) plain copy_data)

;; The primitives that take a range trust it, so every range from a program comes through here.
(define (%check-range name start end length)
  (unless (and (%fixnum? start) (%fixnum? end) (<= 0 start) (<= start end) (<= end length))
    (%reject name "a range within the bounds" (list start end))))

;; Defines a procedure whose last two arguments are an optional range of `sequence`.
(define-syntax %define-ranged
  (syntax-rules ()
    ((_ (name . required) (length-of sequence start end) . body)
     (%define-optional (name . required) ((start 0) (end (length-of sequence)))
       (%check-range 'name start end (length-of sequence))
       . body))))

(define-syntax %define-sequence
  (syntax-rules ()
    ((_ (new length-of ref set! move!) from-list to-list copy copy! fill! append-all)
     (begin
       (define (from-list items)
         (do ((made (new (length items))) (rest items (cdr rest)) (i 0 (+ i 1)))
             ((null? rest) made)
           (set! made i (car rest))))
       (%define-ranged (to-list from) (length-of from start end)
         (do ((i (- end 1) (- i 1)) (items '() (cons (ref from i) items))) ((< i start) items)))
       (%define-ranged (copy from) (length-of from start end)
         (let ((made (new (- end start)))) (move! made 0 from start end) made))
       (%define-ranged (copy! to at from) (length-of from start end)
         (%check-range 'copy! at (+ at (- end start)) (length-of to))
         (move! to at from start end))
       (%define-ranged (fill! to x) (length-of to start end)
         (do ((i start (+ i 1))) ((= i end)) (set! to i x)))
       (define (append-all parts)
         (do ((made (new (do ((rest parts (cdr rest)) (sum 0 (+ sum (length-of (car rest)))))
                             ((null? rest) sum))))
              (rest parts (cdr rest))
              (at 0 (+ at (length-of (car rest)))))
             ((null? rest) made)
           (move! made at (car rest) 0 (length-of (car rest)))))))))

(%define-sequence (make-vector vector-length vector-ref vector-set! %copy-slots!)
  list->vector vector->list vector-copy vector-copy! vector-fill! %append-vectors)
(%define-sequence (%new-string string-length string-ref string-set! %copy-data!)
  list->string string->list string-copy string-copy! string-fill! %append-strings)
(%define-sequence (%new-bytevector bytevector-length bytevector-u8-ref bytevector-u8-set! %copy-data!)
  %list->bytevector %bytevector->list bytevector-copy bytevector-copy! %bytevector-fill!
  %append-bytevectors)

(define (vector-append . parts) (%append-vectors parts))
(define (string-append . parts) (%append-strings parts))
(define (bytevector-append . parts) (%append-bytevectors parts))
(define (string . characters) (list->string characters))
(define (bytevector . bytes) (%list->bytevector bytes))
(define (substring string start end) (string-copy string start end))

(%define-optional (make-string length) ((fill #\space))
  (let ((made (%new-string length))) (string-fill! made fill) made))
(%define-optional (make-bytevector length) ((fill 0))
  (let ((made (%new-bytevector length))) (unless (eq? fill 0) (%bytevector-fill! made fill)) made))

;;; Conversions

(%define-primitive (%string->utf8 string start end) collects string_to_utf8)
(%define-primitive (%utf8->string bytes start end) collects utf8_to_string)
(%define-ranged (string->utf8 string) (string-length string start end) (%string->utf8 string start end))
(%define-ranged (utf8->string bytes) (bytevector-length bytes start end) (%utf8->string bytes start end))
(%define-ranged (string->vector string) (string-length string start end)
  (list->vector (string->list string start end)))
(%define-ranged (vector->string vector) (vector-length vector start end)
  (list->string (vector->list vector start end)))

;;; Mapping

(define-syntax %define-mapping
  (syntax-rules ()
    ((_ (new length-of ref set! from-list to-list) map-one map-any each-one each-any)
     (begin
       (define (map-one f from)
         (do ((made (new (length-of from))) (i 0 (+ i 1))) ((= i (length-of made)) made)
           (set! made i (f (ref from i)))))
       (define (map-any f from . others)
         (from-list (apply map f (map to-list (cons from others)))))
       (define (each-one f from)
         (do ((i 0 (+ i 1))) ((= i (length-of from))) (f (ref from i))))
       (define (each-any f from . others)
         (apply for-each f (map to-list (cons from others))))))))

(%define-mapping (make-vector vector-length vector-ref vector-set! list->vector vector->list)
  %vector-map/2 vector-map %vector-for-each/2 vector-for-each)
(%define-mapping (%new-string string-length string-ref string-set! list->string string->list)
  %string-map/2 string-map %string-for-each/2 string-for-each)

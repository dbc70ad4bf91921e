;;; Ports. An input port has all its bytes from the start. An output port gathers its bytes, unless it
;;; has a stream of runtime/files.c to pass them to. Text is UTF-8.

(define-record-type %port (%make-port is-input is-textual is-open bytes position stream) port?
  (is-input %input?) (is-textual %textual?) (is-open %open? %set-open!)
  (bytes %bytes %set-bytes!) (position %position %set-position!) (stream %stream))

(define (input-port? x) (and (port? x) (%input? x)))
(define (output-port? x) (and (port? x) (not (%input? x))))
(define (textual-port? x) (and (port? x) (%textual? x)))
(define (binary-port? x) (and (port? x) (not (%textual? x))))
(define (input-port-open? port) (and (%input? port) (%open? port)))
(define (output-port-open? port) (and (not (%input? port)) (%open? port)))

(define (%check-input name port)
  (unless (and (port? port) (input-port-open? port)) (%reject name "an open input port" port)))
(define (%check-output name port)
  (unless (and (port? port) (output-port-open? port)) (%reject name "an open output port" port)))

;;; Opening and closing

(%define-primitive (%standard-input) collects standard_input)
(%define-primitive (%read-file name is-text) collects read_file)
(%define-primitive (%create-file name) plain create_file)
(%define-primitive (%delete-file name) test delete_file)
(%define-primitive (file-exists? name) test file_exists)

(define (%input-port is-textual bytes) (%make-port #t is-textual #t bytes 0 #f))
(define (%output-port is-textual stream) (%make-port #f is-textual #t (%new-bytevector 16) 0 stream))

(define (open-input-string string) (%input-port #t (string->utf8 string)))
(define (open-input-bytevector bytes) (%input-port #f (bytevector-copy bytes)))
(define (open-input-file name) (%input-port #t (%read-file name #t)))
(define (open-binary-input-file name) (%input-port #f (%read-file name #f)))
(define (open-output-string) (%output-port #t #f))
(define (open-output-bytevector) (%output-port #f #f))
(define (open-output-file name) (%output-port #t (%create-file name)))
(define (open-binary-output-file name) (%output-port #f (%create-file name)))
(define (get-output-string port) (utf8->string (%bytes port) 0 (%position port)))
(define (get-output-bytevector port) (bytevector-copy (%bytes port) 0 (%position port)))

(define (delete-file name)
  (unless (%delete-file name) (%raise-for-runtime 2 "delete-file: there is no file" (list name))))

(define (close-port port) (%set-open! port #f))
(define close-input-port close-port)
(define close-output-port close-port)

(define (call-with-port port f) (let ((result (f port))) (close-port port) result))
(define (call-with-input-file name f) (call-with-port (open-input-file name) f))
(define (call-with-output-file name f) (call-with-port (open-output-file name) f))

(define %input-cell (cons (%input-port #t (%standard-input)) values))
(define %output-cell (cons (%output-port #t 0) values))
(define current-input-port (%parameter %input-cell))
(define current-output-port (%parameter %output-cell))
(define current-error-port (make-parameter (%output-port #t 1)))

(define (with-input-from-file name thunk)
  (call-with-input-file name (lambda (port) (parameterize ((current-input-port port)) (thunk)))))
(define (with-output-to-file name thunk)
  (call-with-output-file name (lambda (port) (parameterize ((current-output-port port)) (thunk)))))

;;; Input

(%define-primitive (eof-object) plain end_of_file)
(%define-primitive (eof-object? x) test is_end_of_file)
(%define-primitive (%read bytes position) collects read)

;; Defines a procedure whose last argument is an optional input port.
(define-syntax %define-input
  (syntax-rules ()
    ((_ (name required ...) port . body)
     (%define-optional (name required ...) ((port (car %input-cell)))
       (%check-input 'name port)
       . body))))

(define (%peek-byte port)
  (if (< (%position port) (bytevector-length (%bytes port)))
      (bytevector-u8-ref (%bytes port) (%position port))
      (eof-object)))

(define (%advance! port count) (%set-position! port (+ (%position port) count)))

(define (%next-character port should-advance)
  (let ((byte (%peek-byte port)))
    (cond ((eof-object? byte) byte)
          ((< byte 128)
           (when should-advance (%advance! port 1))
           (integer->char byte))
          (else
           (let* ((start (%position port))
                  (end (min (bytevector-length (%bytes port))
                            (+ start (cond ((< byte 224) 2) ((< byte 240) 3) (else 4)))))
                  (decoded (%utf8->string (%bytes port) start end)))
             ;; Bytes that are not one character give a replacement for each.
             (when should-advance (%advance! port (if (= (string-length decoded) 1) (- end start) 1)))
             (string-ref decoded 0))))))

(define (%read-char/1 port) (%check-input 'read-char port) (%next-character port #t))
(define (%peek-char/1 port) (%check-input 'peek-char port) (%next-character port #f))
(%define-input (read-char) port (%next-character port #t))
(%define-input (peek-char) port (%next-character port #f))
(%define-input (char-ready?) port #t)
(%define-input (u8-ready?) port #t)
(%define-input (peek-u8) port (%peek-byte port))

(%define-input (read-u8) port
  (let ((byte (%peek-byte port)))
    (unless (eof-object? byte) (%advance! port 1))
    byte))

(%define-input (read) port
  (let ((found (%read (%bytes port) (%position port))))
    (%set-position! port (cdr found))
    (car found)))

(%define-input (read-line) port
  (let ((start (%position port)))
    (let scan ((byte (%peek-byte port)))
      (cond ((not (or (eof-object? byte) (eq? byte 10) (eq? byte 13)))
             (%advance! port 1)
             (scan (%peek-byte port)))
            ((and (eof-object? byte) (= (%position port) start)) byte)
            (else
             (let ((line (%utf8->string (%bytes port) start (%position port))))
               (when (eq? byte 13) (%advance! port 1))
               (when (eq? (%peek-byte port) 10) (%advance! port 1))
               line))))))

(%define-input (read-string count) port
  (let gather ((left count) (characters '()))
    (let ((next (and (> left 0) (%next-character port #t))))
      (cond ((char? next) (gather (- left 1) (cons next characters)))
            ((and next (null? characters)) next)
            (else (list->string (reverse characters)))))))

(%define-input (read-bytevector count) port
  (let* ((start (%position port))
         (bytes (bytevector-copy (%bytes port) start
                                 (min (+ start count) (bytevector-length (%bytes port))))))
    (%advance! port (bytevector-length bytes))
    (if (and (> count 0) (= (bytevector-length bytes) 0)) (eof-object) bytes)))

(%define-optional (read-bytevector! to) ((port (car %input-cell)) (start 0) (end (bytevector-length to)))
  (%check-range 'read-bytevector! start end (bytevector-length to))
  (let ((bytes (read-bytevector (- end start) port)))
    (cond ((eof-object? bytes) bytes)
          (else (bytevector-copy! to start bytes) (bytevector-length bytes)))))

;;; Output

(%define-primitive (%write-stream stream bytes start end) plain write_stream)
(%define-primitive (%print x style) collects print)

;; Makes room for `count` more bytes in the port's own.
(define (%reserve! port count)
  (let ((needed (+ (%position port) count)))
    (when (> needed (bytevector-length (%bytes port)))
      (let ((larger (%new-bytevector (+ needed (quotient needed 2)))))
        (%copy-data! larger 0 (%bytes port) 0 (%position port))
        (%set-bytes! port larger)))))

(define (%put-range name port bytes start end)
  (%check-output name port)
  (cond ((%stream port) (%write-stream (%stream port) bytes start end))
        (else (%reserve! port (- end start))
              (%copy-data! (%bytes port) (%position port) bytes start end)
              (%advance! port (- end start)))))

(define (%put name port bytes) (%put-range name port bytes 0 (bytevector-length bytes)))

(define %one-byte (%new-bytevector 1))
(define (%put-byte name port byte)
  (bytevector-u8-set! %one-byte 0 byte)
  (%put name port %one-byte))

(define (%write-char/2 c port)
  (if (< (char->integer c) 128)
      (%put-byte 'write-char port (char->integer c))
      (%put 'write-char port (%print c 0))))

;; The styles are those of runtime/state.h.
(%define-optional (display x) ((port (car %output-cell))) (%put 'display port (%print x 0)))
(%define-optional (write x) ((port (car %output-cell))) (%put 'write port (%print x 1)))
(%define-optional (write-shared x) ((port (car %output-cell))) (%put 'write-shared port (%print x 2)))
(%define-optional (write-simple x) ((port (car %output-cell))) (%put 'write-simple port (%print x 3)))
(%define-optional (newline) ((port (car %output-cell))) (%put-byte 'newline port 10))
(%define-optional (write-char c) ((port (car %output-cell))) (write-char c port))
(%define-optional (write-u8 byte) ((port (car %output-cell))) (%put-byte 'write-u8 port byte))
(%define-optional (flush-output-port) ((port (car %output-cell))) (%check-output 'flush-output-port port))

(%define-optional (write-string string) ((port (car %output-cell)) (start 0) (end (string-length string)))
  (%put 'write-string port (string->utf8 string start end)))

(%define-optional (write-bytevector bytes)
    ((port (car %output-cell)) (start 0) (end (bytevector-length bytes)))
  (%check-range 'write-bytevector start end (bytevector-length bytes))
  (%put-range 'write-bytevector port bytes start end))

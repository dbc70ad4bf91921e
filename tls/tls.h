// Per-thread state under a small fixed set of keys.
#ifndef GCLAB_TLS_H
#define GCLAB_TLS_H

typedef enum gc_tls_key {
  GC_TLS_MUTATOR, // The thread's gc_mutator, while it is attached.
  GC_TLS_KEY_COUNT,
} gc_tls_key;

// In an executable the offset from the thread pointer is a link-time constant, so an access is one
// instruction. A shared library must first load the offset.
#if defined(GC_TLS_IN_EXECUTABLE) && (defined(__PIE__) || !defined(__PIC__))
#define GC_TLS_MODEL __attribute__((tls_model("local-exec")))
#else
#define GC_TLS_MODEL __attribute__((tls_model("initial-exec")))
#endif

// A struct pointer rather than `void *`, which the compiler would reload after any pointer store.
struct gc_tls_value;

extern __attribute__((visibility(
    "default"))) __thread struct gc_tls_value *gc_tls_values[GC_TLS_KEY_COUNT] GC_TLS_MODEL;

static inline void *gc_tls_get(gc_tls_key key) {
  return gc_tls_values[key];
}

static inline void gc_tls_set(gc_tls_key key, void *value) {
  gc_tls_values[key] = value;
}

#endif

// The default back end: the compiler's thread-local variables, which exist as long as the thread.
#include "tls/backend.h"

#ifndef GC_TLS_PTHREAD

GC_TLS_VARIABLES;

const bool backend_may_have_offsets = true;

bool backend_create_key(gc_tls_key key) {
  (void)key;
  return true;
}

void backend_delete_key(gc_tls_key key) {
  *gc_tls_variable(key) = NULL;
}

void *gc_tls_getter(gc_tls_key key) {
  return *gc_tls_variable(key);
}

void gc_tls_setter(gc_tls_key key, void *value) {
  *gc_tls_variable(key) = value;
}

gc_tls_cell *gc_tls_address(gc_tls_key key) {
  return gc_tls_variable(key);
}

#endif

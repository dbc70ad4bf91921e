// Finds out at run time whether a key can be reached from the thread pointer.
#ifndef TLS_PROBE_H
#define TLS_PROBE_H

#include "tls/tls.h"

// The offset that holds on every thread, or GC_TLS_NO_OFFSET.
ptrdiff_t probe_offset(gc_tls_key key);

#endif

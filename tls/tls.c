#include "tls/tls.h"

__thread struct gc_tls_value *gc_tls_values[GC_TLS_KEY_COUNT] GC_TLS_MODEL;

// Setting keys up and freeing them, and the record of their offsets.
#include "tls/backend.h"
#include "tls/probe.h"

static struct {
  bool is_set_up;
  ptrdiff_t offset;
} keys[GC_TLS_KEY_COUNT];

static gc_tls_group group_of(gc_tls_key key) {
  return key < GC_TLS_EMBEDDER ? GC_TLS_COLLECTOR_KEYS : GC_TLS_RUNTIME_KEYS;
}

bool gc_tls_set_up(gc_tls_group group) {
  for (gc_tls_key key = 0; key < GC_TLS_KEY_COUNT; key++) {
    if (group_of(key) != group || keys[key].is_set_up) continue;
    if (!backend_create_key(key)) {
      gc_tls_free(group);
      return false;
    }
    keys[key].is_set_up = true;
    keys[key].offset = backend_may_have_offsets ? probe_offset(key) : GC_TLS_NO_OFFSET;
  }
  return true;
}

void gc_tls_free(gc_tls_group group) {
  for (gc_tls_key key = 0; key < GC_TLS_KEY_COUNT; key++) {
    if (group_of(key) != group || !keys[key].is_set_up) continue;
    backend_delete_key(key);
    keys[key].is_set_up = false;
  }
}

bool gc_tls_reserve(void) {
  for (gc_tls_key key = 0; key < GC_TLS_KEY_COUNT; key++)
    if (keys[key].is_set_up && !gc_tls_address(key)) return false;
  return true;
}

ptrdiff_t gc_tls_offset(gc_tls_key key) {
  return keys[key].is_set_up ? keys[key].offset : GC_TLS_NO_OFFSET;
}

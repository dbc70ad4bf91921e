// Chooses between the inlined access and the call. The platform supplies the instructions.
#include "tls/platform.h"

static bool can_emit(const platform *host, unsigned reg) {
  return host && platform_has_register(host->general_registers, reg);
}

static bool must_call(gc_tls_key key, gc_tls_target target) {
  return target == GC_TLS_ANY_PROCESS || gc_tls_offset(key) == GC_TLS_NO_OFFSET;
}

static void emit_call(const platform *host, gc_tls_code *code, gc_tls_key key, uintptr_t callee,
                      gc_tls_target target) {
  host->emit_call(code, key, target == GC_TLS_THIS_PROCESS ? callee : 0);
  code->is_call = true;
}

gc_tls_code gc_tls_emit_get(gc_tls_key key, unsigned to, gc_tls_target target) {
  const platform *host = platform_host();
  gc_tls_code code = {0};
  if (!can_emit(host, to)) return code;
  if (must_call(key, target)) {
    emit_call(host, &code, key, (uintptr_t)gc_tls_getter, target);
    host->emit_move(&code, to, host->result);
  } else {
    host->emit_load(&code, to, gc_tls_offset(key));
  }
  return code;
}

gc_tls_code gc_tls_emit_set(gc_tls_key key, unsigned from, gc_tls_target target) {
  const platform *host = platform_host();
  gc_tls_code code = {0};
  if (!can_emit(host, from)) return code;
  if (must_call(key, target)) {
    host->emit_move(&code, host->second_argument, from);
    emit_call(host, &code, key, (uintptr_t)gc_tls_setter, target);
  } else {
    host->emit_store(&code, from, gc_tls_offset(key));
  }
  return code;
}

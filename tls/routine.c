// Runs emitted code, from pages that are never writable and executable at once.
#include "tls/platform.h"

#include <string.h>
#include <sys/mman.h>

static char *copy_code(char *to, const gc_tls_code *code) {
  memcpy(to, code->bytes, code->length);
  return to + code->length;
}

gc_tls_routine gc_tls_routine_new(const gc_tls_code *code, unsigned reg, unsigned copies) {
  const platform *host = platform_host();
  const gc_tls_routine none = {0};
  if (!host || !code->length || !platform_has_register(host->caller_saved_registers, reg))
    return none;
  gc_tls_code head = {0}, tail = {0};
  host->emit_enter(&head);
  host->emit_move(&head, reg, host->first_argument);
  host->emit_move(&tail, host->result, reg);
  host->emit_return(&tail);

  size_t bytes = head.length + copies * code->length + tail.length;
  char *start = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) return none;
  char *end = copy_code(start, &head);
  for (unsigned i = 0; i < copies; i++) end = copy_code(end, code);
  end = copy_code(end, &tail);
  __builtin___clear_cache(start, end);
  if (mprotect(start, bytes, PROT_READ | PROT_EXEC) == 0)
    return (gc_tls_routine){(void *(*)(void *))start, bytes};
  munmap(start, bytes);
  return none;
}

void gc_tls_routine_free(gc_tls_routine routine) {
  if (routine.run) munmap((void *)routine.run, routine.bytes);
}

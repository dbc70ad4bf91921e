// The model that the library was compiled with does not settle this. A dynamic variable has a fixed
// offset if its library was loaded at start-up, and after dlopen it has one only if the C library
// chose to spare it some static TLS. Otherwise each thread's copy is wherever malloc put it.
#include "tls/probe.h"

#include "tls/platform.h"

#include <pthread.h>

typedef struct sample {
  gc_tls_key key;
  ptrdiff_t offset;
} sample;

static void *take_sample(void *argument) {
  sample *taken = argument;
  taken->offset = (ptrdiff_t)((uintptr_t)gc_tls_address(taken->key) - platform_thread_pointer());
  return NULL;
}

ptrdiff_t probe_offset(gc_tls_key key) {
  const platform *host = platform_host();
  if (!host) return GC_TLS_NO_OFFSET;
  sample ours = {key, 0}, theirs = {key, 0};
  take_sample(&ours);
  pthread_t other;
  if (!host->can_reach(ours.offset) || pthread_create(&other, NULL, take_sample, &theirs) != 0)
    return GC_TLS_NO_OFFSET;
  pthread_join(other, NULL);
  return ours.offset == theirs.offset ? ours.offset : GC_TLS_NO_OFFSET;
}

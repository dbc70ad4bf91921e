// Opening a heap in one call. heap.h has the separate steps.
#ifndef GCLAB_OPEN_H
#define GCLAB_OPEN_H

#include "heap.h"

#include <stdio.h>
#include <stdlib.h>

// Runs gc_host_begin if that has not been done, creates the heap and attaches the calling thread.
//
//   gc_heap_config config = {.collector = "zmark", .on_fatal = gc_print_and_abort};
//   if (!gc_heap_open(&config, "heap=64M verify", &error)) puts(error.message);
//
// The config's `options` may be null. So may its `collector`, for the one that the program is
// compiled for, or else the first that is GC_SHOWN_BY_DEFAULT. `settings` is null, or NAME=VALUE
// pairs and names of flags with spaces or commas between them. They override GCLAB_* variables.
GC_EXPORT bool gc_heap_open(const gc_heap_config *config, const char *settings, gc_error *error);

// Detaches the calling thread and destroys the heap. Every other thread must have detached.
GC_EXPORT void gc_heap_close(void);

// An `on_fatal` for programs with nothing better to do.
static inline void gc_print_and_abort(const gc_error *error, void *context) {
  (void)context;
  (void)fprintf(stderr, "gclab: %s\n", error->message);
  abort();
}

// Records that some code has this variant's fast paths inlined, so that no heap can be of another.
// An installed variant's header does this when its includer is loaded. If such a heap already
// exists, that is a fatal error.
GC_EXPORT void gc_variant_claim(const char *variant);

#endif

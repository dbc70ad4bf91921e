// The one heap of this process, as the runtime and its collector see it.
#ifndef RUNTIME_HEAP_H
#define RUNTIME_HEAP_H

#include <gclab/collector_table.h>

typedef struct heap_state {
  gc_heap_config config;
  const gc_collector *collector;
  gc_heap_layout layout;
  size_t bytes; // If it is resizable, the most that it may grow to. See sizing.h.
  unsigned gc_threads;
  bool is_resizable, verify, stress;
} heap_state;

// Constant from gc_heap_create to gc_heap_destroy.
extern heap_state the_heap;

// Fails if the process has a heap.
bool heap_is_absent(gc_error *error);

// The registered variant of this name, or null.
const gc_collector *heap_find_variant(const char *variant);

// Whether a thread is in gc_collect.
bool heap_has_forced_collection(void);

// Reports what a collection found to be live, having traced the whole heap.
void heap_report_live(size_t live_bytes);

// Whether this is under 2% of a heap that cannot grow.
bool heap_is_poor_yield(size_t freed_bytes);

// Reports a full collection that allocation forced, and says whether the heap now counts as full:
// five in a row have each had a poor yield.
bool heap_is_thrashing(size_t freed_bytes);

// Hands the error to the embedder's fatal handler.
_Noreturn void heap_fatal(gc_status status, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

#endif

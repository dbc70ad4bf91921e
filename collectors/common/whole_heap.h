// The slow paths of a collector that stops the world and collects the whole heap when it runs out
// of room. This decides when to collect and when the heap is full, obeys `verify` and `stress`, and
// reports the events.
#ifndef COMMON_WHOLE_HEAP_H
#define COMMON_WHOLE_HEAP_H

#include <gclab/collector_table.h>

// Objects up to this size go in buffers. It is the layout's `large_object_bytes`.
enum { WHOLE_HEAP_LARGE_BYTES = 4 << 10 };

// No two of these ever run at once.
typedef struct whole_heap_plan {
  // Memory for a buffer or a large object, which need not be zeroed; null if there is no room.
  char *(*take)(size_t bytes);
  // All that has been taken and not reclaimed.
  size_t (*used_bytes)(void);
  // Runs in a pause, with every buffer retired, and returns the bytes of the objects that it kept.
  // Null if the collector never collects: a forced collection then only runs the verifier.
  size_t (*collect)(void);
} whole_heap_plan;

// Call it from `create`.
void whole_heap_start(whole_heap_plan chosen);

bool whole_heap_refill(struct mutator *self, size_t bytes);
char *whole_heap_allocate(struct mutator *self, size_t bytes);
void whole_heap_collect(struct mutator *self);

// For GC_REGISTER_COLLECTOR.
#define WHOLE_HEAP_SLOW_PATHS                                                                      \
  .refill = whole_heap_refill, .allocate_large = whole_heap_allocate, .collect = whole_heap_collect

#endif

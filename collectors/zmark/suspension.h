// How pauses stop the collector's own threads. A thread that reads colors, stamps or
// forwardings must have joined, and must yield soon after a suspension is requested. It must never
// wait, while joined, for a thread that may have yielded.
#ifndef ZMARK_SUSPENSION_H
#define ZMARK_SUSPENSION_H

#include <gclab/base.h>

#include <stdatomic.h>

void suspension_join(void);
void suspension_leave(void);

extern atomic_bool suspension_is_requested;

static inline void suspension_yield(void) {
  if (!atomic_load_explicit(&suspension_is_requested, memory_order_relaxed)) return;
  suspension_leave();
  suspension_join();
}

// Returns when no thread is joined, and keeps it so until suspension_end. One caller at a time.
void suspension_begin(void);
void suspension_end(void);

#endif

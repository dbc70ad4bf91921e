// The events of the operations phase, and the metrics derived from them.
#ifndef HARNESS_TIMELINE_H
#define HARNESS_TIMELINE_H

#include "intervals.h"

#include <gclab/events.h>
#include <pthread.h>

typedef struct timeline_stall {
  interval span;
  uint32_t thread;
} timeline_stall;

typedef struct timeline {
  pthread_mutex_t lock;
  interval window; // Each bound is UINT64_MAX until it is known.
  interval *pauses;
  timeline_stall *stalls;
  size_t pause_count, stall_count;
  uint64_t pause_cpu_ns, cycles;
} timeline;

#define TIMELINE_INITIALIZER                                                                       \
  { .lock = PTHREAD_MUTEX_INITIALIZER, .window = {UINT64_MAX, UINT64_MAX}, }

// Events are clipped to the window as they arrive, so set each bound as soon as it has passed.
void timeline_open(timeline *events, uint64_t start_ns);
void timeline_close(timeline *events, uint64_t end_ns);

// Any thread may call this, also after the window has closed.
void timeline_add(timeline *events, const gc_event *event);

typedef struct timeline_metrics {
  uint64_t wall_ns, cycles;
  uint64_t pauses, pause_ns, pause_cpu_ns, median_pause_ns, max_pause_ns;
  uint64_t stall_ns, max_stall_ns; // Less any pause within a stall; summed over the mutators.
  double mmu_10ms;                 // Of the mutator that fared worst.
} timeline_metrics;

// Call it once, when no more events can arrive.
timeline_metrics timeline_summarize(timeline *events);
void timeline_release(timeline *events);

#endif

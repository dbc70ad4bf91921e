// The event stream, from which every metric, log and trace is derived.
#ifndef GCLAB_EVENTS_H
#define GCLAB_EVENTS_H

#include "base.h"

typedef enum gc_event_kind {
  GC_EVENT_PAUSE, // All mutators stopped: from the request to stop until they are released.
  GC_EVENT_PHASE, // Collector work that ran beside the mutators.
  GC_EVENT_STALL, // One mutator waited for memory or did bulk collector work, outside a pause.
  GC_EVENT_STEP,  // A part of a pause.
  GC_EVENT_TASK,  // One task on one worker; only if the heap `wants_tasks`.
  GC_EVENT_CYCLE, // A whole collection. It spans its pauses and phases.
} gc_event_kind;

typedef struct gc_event {
  gc_event_kind kind;
  uint32_t thread;           // The mutator of a stall or the worker of a task, from 0.
  const char *name;          // A string literal.
  uint64_t start_ns, end_ns; // On the clock of gc_now_ns.
  uint64_t cpu_ns;           // Pauses: the CPU time of the whole process within the pause.
  uint64_t used_before;      // Cycles: heap bytes in use at the start,
  uint64_t used_after;       // and at the end.
  uint64_t capacity;         // Cycles: the heap's size at the end.
  // For a collector whose cycles overlap in time: a string literal such as "young" or "old", for
  // the cycle's kind, shared by its pauses, phases and tasks. Each group numbers its workers from
  // 0.
  const char *group;
  bool is_forced; // Cycles: a gc_collect was waiting as it ended.
} gc_event;

// Called once an event has ended, on any thread but never on two at once. It must not use the heap.
typedef void gc_event_listener(const gc_event *event, void *context);

// A monotonic clock.
GC_EXPORT uint64_t gc_now_ns(void);

// The CPU time used so far by all threads of the process.
GC_EXPORT uint64_t gc_cpu_ns(void);

#endif

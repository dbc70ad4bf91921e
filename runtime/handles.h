// The table of global roots. It grows by chunks and never moves, so a collector can scan it while
// mutators use it.
#ifndef RUNTIME_HANDLES_H
#define RUNTIME_HANDLES_H

#include <gclab/handles.h>

#include <stdatomic.h>

struct gc_handle {
  uint64_t slot; // Room for a gc_slot of any width. Null while the handle is free.
  // The handle waits to run a finalizer, so it does not make its target strongly reachable.
  atomic_bool is_finalizable;
  gc_finalizer *finalizer;
  void *context;
  struct gc_handle *next; // In the free list or a list of pending finalizers.
};

enum { HANDLES_PER_CHUNK = 128 };

typedef struct handle_chunk {
  gc_handle handles[HANDLES_PER_CHUNK];
  struct handle_chunk *older;
} handle_chunk;

static inline gc_slot *handle_slot(gc_handle *handle) {
  return (gc_slot *)&handle->slot;
}

// Lets several workers share a scan. It covers the chunks that existed when it began.
typedef struct handle_scan {
  _Atomic(handle_chunk *) next;
} handle_scan;

void handle_scan_begin(handle_scan *scan);

// Calls `visit` on every handle, free or not, of each chunk that no other caller has claimed.
void handle_scan_run(handle_scan *scan, void (*visit)(gc_handle *handle, void *context),
                     void *context);

// A whole scan on this thread.
void handles_for_each(void (*visit)(gc_handle *handle, void *context), void *context);

// The queue of handles whose finalizers may run. Taking from an empty one gives null.
void handles_add_pending(gc_handle *handle);
gc_handle *handles_take_pending(void);

void handles_destroy(void);

#endif

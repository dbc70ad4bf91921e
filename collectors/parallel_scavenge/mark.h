// The first half of a full collection: marking the whole heap in parallel.
#ifndef PARALLEL_SCAVENGE_MARK_H
#define PARALLEL_SCAVENGE_MARK_H

#include <gclab/base.h>

typedef struct mark_result {
  size_t weak_cleared, finalizers_pending;
} mark_result;

bool mark_create(gc_error *error);
void mark_destroy(void);

// Fills the mark bitmap, clears dead weak references and makes finalizers pending.
mark_result mark_run(void);

#endif

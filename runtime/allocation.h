// Thread-local allocation buffers. The collector supplies them; the runtime zeroes and counts them.
#ifndef RUNTIME_ALLOCATION_H
#define RUNTIME_ALLOCATION_H

#include "runtime/threads.h"

// Call these on the mutator, or while it is stopped.
void mutator_set_buffer(mutator *owner, char *start, char *end);
void mutator_retire_buffer(mutator *owner);
gc_allocation_totals mutator_allocated(const mutator *owner);

#endif

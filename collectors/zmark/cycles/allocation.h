// A mutator's slow allocation. This is where mutators meet cycles: they start them, are paced by
// them, and stall for them. A TLAB is one granule.
#ifndef ZMARK_ALLOCATION_H
#define ZMARK_ALLOCATION_H

#include <gclab/collector_table.h>

// The runtime's `allocate` and `retire` hooks.
gc_span allocation_serve(struct mutator *self, gc_request request);
void allocation_retire(gc_span tlab, char *used_end);

// For the runtime's `resume` hook. Every pause and handshake of a cycle has to wait for a long
// gc_array_copy. So a mutator that has just made such a copy waits for a young cycle that is
// overdue, and for other mutators' stalls. The cycle and the stalled mutators then wait for one
// copy, and not for many.
void allocation_give_way_after_long_copy(struct mutator *self);

#endif

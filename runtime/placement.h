// Which NUMA nodes the heap's pages lie on.
//
// Under numa=local the heap is cut into equal *slices*, one on each node, and a thread takes memory
// from the slice of the node that it is running on. Under any other policy there is one slice.
#ifndef RUNTIME_PLACEMENT_H
#define RUNTIME_PLACEMENT_H

#include <gclab/topology.h>

// Where NUMA calls are missing or forbidden the default does without them, and a policy that was
// asked for by name fails.
bool placement_configure(const gc_options *options, size_t heap_bytes, gc_error *error);

// For memory that has not been touched. Tables serve every node, so `local` interleaves them.
bool placement_apply(char *start, size_t bytes, bool is_heap, gc_error *error);

unsigned placement_slice_count(void);
size_t placement_slice_bytes(void);

// The slice on the calling thread's node.
unsigned placement_own_slice(void);

// The slice that this offset into the heap lies in.
unsigned placement_slice_at(size_t offset);

#endif

// Forwardings: where the objects of a relocated page have gone.
//
// The objects that start in one 512-byte block move together, as a *group*, packed in their old
// order. An object's new address is then its group's, plus the live words before it in the block.
// So a look-up reads one cache line and counts bits, and one compare-and-swap forwards a group.
#ifndef ZMARK_FORWARDING_H
#define ZMARK_FORWARDING_H

#include "collectors/zmark/heap/generation.h"
#include "runtime/platform/placement.h"

typedef struct group {
  uint64_t marks;     // The block's word of the mark bitmap.
  _Atomic(char *) to; // Null until the group has been copied.
} group;

typedef struct forwarding {
  struct relocation_set *set;
  size_t granule, live_bytes;
  atomic_uint access; // See relocate.c.
  atomic_bool is_finished;
  pthread_mutex_t remembered_lock;
  bool has_taken_remembered;
  uint64_t *remembered; // An old page's remembered slots, by their old addresses, or null.
  group *groups;        // One per block.
} forwarding;

// The page that one or more threads copy objects into.
typedef struct relocation_target {
  _Atomic(page *) filling;
  pthread_mutex_t lock; // For changing it.
} relocation_target;

// A generation's latest relocation. It is kept until the next marking has healed every pointer that
// needs it.
typedef struct relocation_set {
  generation *owner;
  forwarding **members; // Sparsest page first.
  size_t count;
  float survived_cycles; // The mean over the live bytes of its pages.
  _Atomic(forwarding *) *by_granule;
  mapping groups; // By block.
  mapping members_memory, by_granule_memory;
  size_t peak_capacity; // The heap's, since `groups` was last given back to the system.
  // For all but the relocation's own workers, by NUMA partition. See placement.h.
  relocation_target shared_targets[GC_MAX_NODES];
} relocation_set;

extern relocation_set relocation_sets[GENERATION_COUNT];

bool relocation_sets_create(gc_error *error);
void relocation_sets_destroy(void);

// Gives a marked page a forwarding, which takes over the page's marks. The caller makes the
// forwarding a member of the set. Several workers may call it at once.
forwarding *forwarding_new(relocation_set *set, size_t granule);

// Takes every page that has a pin out of the set, in the pause that starts its relocation.
void forwardings_drop_pinned(relocation_set *set);

// Moves an old page's remembered bits to its forwarding, once. It must precede any reuse of the
// page, and the next young mark start.
void forwarding_take_remembered(forwarding *from);

// Empties the set.
void forwardings_release(relocation_set *set);

// Gives the memory of an empty set's groups back if the heap has shrunk by half.
void forwardings_shrink(relocation_set *set);

GC_INLINE size_t block_in_granule(const void *address) {
  return heap_offset(address) / BLOCK_BYTES & (blocks_per_granule() - 1);
}

// Null if the object's page is not in the set.
GC_INLINE forwarding *forwarding_in(const relocation_set *set, const gc_object *object) {
  return atomic_load_explicit(&set->by_granule[granule_of(object)], memory_order_acquire);
}

// It does not go through the page's forwarding, which would be one more cache miss.
GC_INLINE const group *group_in(const relocation_set *set, const gc_object *object) {
  return (const group *)set->groups.start + heap_offset(object) / BLOCK_BYTES;
}

#endif

// parallel_scavenge's fast paths: bump allocation, plain loads, and stores that dirty a card.
#ifndef PARALLEL_SCAVENGE_FAST_PATHS_H
#define PARALLEL_SCAVENGE_FAST_PATHS_H

#include <gclab/collector_table.h>
#include <gclab/mutator.h>

#include <string.h>

#if SLOT_BITS == 32
// The heap lies below 32 GiB, so a reference is the address over 8, and null needs no test.
typedef uint32_t slot_bits;
enum { SLOT_SHIFT = 3 };
#else
typedef uint64_t slot_bits;
enum { SLOT_SHIFT = 0 };
#endif

struct gc_slot {
  slot_bits bits;
};

GC_INLINE slot_bits slot_encode(const gc_object *object) {
  return (slot_bits)((uintptr_t)object >> SLOT_SHIFT);
}

GC_INLINE gc_object *slot_decode(slot_bits bits) {
  return (gc_object *)((uintptr_t)bits << SLOT_SHIFT);
}

// Invariant: a slot of an old object that points to a young one lies on a dirty card.
enum { CARD_SHIFT = 9, CARD_BYTES = 1 << CARD_SHIFT };

// The address that the card for address zero would have.
#define card_table_origin GC_IN_VARIANT(card_table_origin)
GC_EXPORT extern uintptr_t card_table_origin;

GC_INLINE bool *card_for(const void *address) {
  return (bool *)(card_table_origin + ((uintptr_t)address >> CARD_SHIFT));
}

// Threads may dirty one card at once; cards are read only in a pause, which orders them.
GC_INLINE void card_dirty(const void *address) {
  __atomic_store_n(card_for(address), true, __ATOMIC_RELAXED);
}

GC_INLINE gc_object *gc_hook_allocate(gc_kind kind, uint16_t tag, size_t slots, size_t data_bytes) {
  return gc_allocate_from_buffer(kind, tag, slots, sizeof(gc_slot), data_bytes);
}

GC_INLINE gc_object *gc_hook_load(gc_slot *slot) {
  return slot_decode(__atomic_load_n(&slot->bits, __ATOMIC_ACQUIRE));
}

GC_INLINE gc_object *gc_hook_load_weak(gc_slot *slot) {
  return gc_hook_load(slot);
}

// Release, so that a thread that loads the reference sees the object initialized.
GC_INLINE void gc_hook_store_global(gc_slot *slot, gc_object *value) {
  __atomic_store_n(&slot->bits, slot_encode(value), __ATOMIC_RELEASE);
}

GC_INLINE void gc_hook_store(gc_slot *slot, gc_object *value) {
  gc_hook_store_global(slot, value);
  if (!__builtin_constant_p(value) || value) card_dirty(slot);
}

// A new object is young, so it needs no card.
GC_INLINE void gc_hook_initialize(gc_slot *slot, gc_object *value) {
  slot->bits = slot_encode(value);
}

GC_INLINE bool gc_hook_compare_and_swap(gc_slot *slot, gc_object *expected, gc_object *value) {
  bool swapped =
      __sync_bool_compare_and_swap(&slot->bits, slot_encode(expected), slot_encode(value));
  if (swapped) card_dirty(slot);
  return swapped;
}

GC_INLINE void gc_hook_copy(gc_slot *to, gc_slot *from, size_t count) {
  memmove(to, from, count * sizeof *to);
  for (size_t i = 0; i < count; i += CARD_BYTES / sizeof *to) card_dirty(to + i);
  card_dirty(to + count - 1);
}

GC_INLINE void gc_hook_frame_entered(gc_mutator *thread, gc_frame *frame) {
  (void)thread, (void)frame;
}

GC_INLINE void gc_hook_frame_leaving(gc_mutator *thread, gc_frame *frame) {
  (void)thread, (void)frame;
}

GC_INLINE void gc_hook_hint_dead(gc_object *object) {
  (void)object;
}

#endif

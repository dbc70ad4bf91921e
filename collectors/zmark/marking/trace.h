// What the marker does with one entry of a mark stack: mark, count, follow.
//
// An entry is an object, or an array chunk, which is only followed. Marking an object needs its
// size, so the mark is set when the entry is popped and the header has been prefetched. That leaves
// an entry one flag: whether only a finalizer reaches it.
#ifndef ZMARK_TRACE_H
#define ZMARK_TRACE_H

#include "collectors/zmark/marking/marker.h"

enum { ENTRY_FINALIZABLE = 1 };

// Mark. It is true for exactly one of the workers that try.
GC_INLINE bool trace_mark(const gc_object *object, size_t bytes, trace_mode mode) {
  return claim_in(&the_pages.marks, object, bytes, mode.alone);
}

// Count. Selection needs the live bytes of each page.
GC_INLINE void trace_count(marker *self, const gc_object *object, size_t bytes) {
  live_cache_add(&self->live, granule_of(object), bytes);
  self->marked_objects++;
}

// Follow. Each slot that this marking has not seen is healed, and its target is pushed.
GC_INLINE void trace_follow(marker *self, slot_range slots, trace_mode mode) {
  marker_split(self, &slots, 0);
  FOR_EACH_SLOT_BACKWARDS (slot, slots) {
    zmark_pointer seen = zmark_slot_read(slot);
    if (!(seen & self->unseen_colors)) continue;
    if (should_defer(self, seen, mode)) {
      marker_defer(self, slot, seen);
      continue;
    }
    marker_recolor(self, slot);
    if (heap_holds(zmark_address(seen))) reach_in_mode(self, zmark_address(seen), 0, mode);
  }
}

// The same three steps for any entry: also an array chunk, a long or a weak object, or one that
// only a finalizer reaches. Only this function watches for the keys of ephemerons.
void trace_any_entry(marker *self, uintptr_t entry);

// Follows a discovered ephemeron's value, as strongly as the ephemeron was reached.
void trace_ephemeron_value(marker *self, uintptr_t entry);

GC_INLINE void trace_entry(marker *self, uintptr_t entry, trace_mode mode) {
  ASSERT(!self->is_watching);
  gc_object *object = entry_address(entry);
  object_header header;
  if (GC_UNLIKELY(entry != (uintptr_t)object ||
                  !header_is_ordinary(header = object_read_header(object)))) {
    trace_any_entry(self, entry);
    return;
  }
  if (mode.is_direct) prefetch_beyond(object);
  size_t bytes = header_object_bytes(header);
  if (!trace_mark(object, bytes, mode)) return;
  trace_count(self, object, bytes);
  trace_follow(self, header_object_slots(header, object), mode);
}

#endif

#include "collectors/zmark/marker.h"

#include "collectors/zmark/counters.h"

void marker_begin(marker *self, generation *marked, unsigned worker, unsigned worker_count) {
  unsigned stripe_count = stripes_count(&marked->stripes);
  *self = (marker){marked,
                   worker,
                   worker_count,
                   stripe_count,
                   worker % stripe_count,
                   .markable_stamp = marked->markable_stamp};
  local_marks_init(&self->marks);
}

void marker_evict_live_sum(struct live_sum *sum) {
  if (sum->bytes == 0) return;
  atomic_fetch_add_explicit(&the_pages.pages[sum->granule].live_bytes, sum->bytes,
                            memory_order_relaxed);
  sum->bytes = 0;
}

void marker_end(marker *self) {
  local_marks_flush(&self->marks);
  for (size_t i = 0; i < LIVE_CACHE_ENTRIES; i++) marker_evict_live_sum(&self->live_cache[i]);
  COUNTER_ADD(objects_marked, self->marked_objects);

  pthread_mutex_lock(&self->marked->discovered_lock);
  while (work_stack_size(&self->discovered) > 0)
    work_stack_push(&self->marked->discovered, work_stack_pop(&self->discovered));
  pthread_mutex_unlock(&self->marked->discovered_lock);
  work_stack_free(&self->discovered);
}

// The weaker mark is in a bitmap of its own, so a strong mark upgrades it just by being set. Bytes
// with only the weaker mark are counted when marking is over.
static bool mark_finalizable(marker *self, const gc_object *object, size_t bytes) {
  atomic_store_explicit(&self->marked->has_finalizable_marks, true, memory_order_relaxed);
  return !is_marked(object) &&
         claim_in(&the_pages.finalizable_marks, object, bytes, self->worker_count == 1);
}

void marker_visit_unusual(marker *self, uintptr_t entry) {
  uintptr_t flags = entry & ENTRY_FINALIZABLE;
  if (entry_is_piece(entry)) {
    marker_follow(self, piece_range(entry), flags);
    return;
  }
  gc_object *object = entry_address(entry);
  size_t bytes = gc_object_bytes(object);
  if (!(flags ? mark_finalizable : marker_mark)(self, object, bytes)) return;

  if (gc_header_kind(object->header) == GC_KIND_WEAK && self->marked->discovers_references) {
    marker_heal(self, gc_slots(object), ENTRY_FINALIZABLE);
    work_stack_push(&self->discovered, (uintptr_t)object);
  } else {
    marker_follow(self, (slot_range){gc_slots(object), gc_slot_count(object)}, flags);
  }
}

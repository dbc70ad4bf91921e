#include "collectors/zmark/heap/generation.h"

#include "collectors/zmark/heap/recoloring.h"

generation generations[GENERATION_COUNT];

bool generations_create(gc_error *error) {
  suspendible_set_init(&heap_readers);
  suspendible_set_init(&cycle_runners);
  for (generation_id id = YOUNG; id < GENERATION_COUNT; id++) {
    page_age age = id == YOUNG ? AGE_YOUNG : AGE_OLD;
    generations[id] = (generation){
        .id = id,
        .remap_colors = id == YOUNG ? ZMARK_REMAP_YOUNG : ZMARK_REMAP_OLD,
        .mark_colors = id == YOUNG ? ZMARK_MARK_YOUNG : ZMARK_MARK_OLD,
        .fresh_age = age,
        .markable_age = age ^ AGE_EPOCH,
        .workers = gang_new(generation_name(id), the_heap.gc_threads, &heap_readers, error),
        .wanted_workers = 1,
    };
    if (!generations[id].workers) return false;
  }
  return true;
}

void generations_destroy(void) {
  for (generation *each = generations; each < generations + GENERATION_COUNT; each++) {
    gang_free(each->workers);
    *each = (generation){0};
  }
}

void generation_share(const generation *owner, const char *name, gang_work *work, void *context) {
  gang_share(owner->workers, owner->wanted_workers, name, work, context);
}

void generation_for_each(const generation *owner, const char *name, size_t item_count,
                         gang_item_work *work, void *context) {
  gang_for_each(owner->workers, owner->wanted_workers, name, item_count, work, context);
}

void generation_scan_handles(const generation *owner, const char *name, handle_scan *scan,
                             gang_work *work, void *context) {
  handle_scan_begin_concurrent(scan);
  gang_share(owner->workers, handle_scan_is_long(scan) ? owner->wanted_workers : 1, name, work,
             context);
  handle_scan_end_concurrent();
}

void generation_start_marking(generation *marked) {
  ASSERT(heap_readers_are_suspended() && !marked->is_marking);
  marked->markable_age = marked->fresh_age;
  marked->fresh_age ^= AGE_EPOCH;
  marked->is_marking = true;
  colors_flip(marked->mark_colors);
}

#include "collectors/zmark/weak.h"

#include "collectors/common/references.h"
#include "collectors/zmark/counters.h"
#include "collectors/zmark/marker.h"
#include "collectors/zmark/thread_state.h"
#include "runtime/race.h"

bool zmark_weak_in_doubt;
static const generation *doubted; // Changed only in pauses.

void weak_begin(generation *discovering) {
  doubted = discovering;
  __atomic_store_n(&zmark_weak_in_doubt, true, __ATOMIC_RELAXED);
}

static bool is_dead(const gc_object *object) {
  return object && stamp_of(object) == doubted->markable_stamp && !is_marked(object);
}

// There is no safepoint in here, so marking cannot end and the handshake cannot pass meanwhile.
gc_object *zmark_load_weak_slow(gc_slot *slot) {
  gc_object *target = gc_hook_load(slot);
  race_point("weak: loaded");
  if (!doubted->is_marking) return is_dead(target) ? NULL : target;
  // Healing the slot makes only the first of many loads push its target.
  if (heal(slot, unseen_colors(doubted), doubted->mark_colors | COLOR_FINALIZABLE, 0))
    local_marks_add(&thread_state_of(mutator_current())->marks, target);
  return target;
}

static bool is_dying(gc_slot *slot, void *context) {
  (void)context;
  suspension_yield();
  return is_dead(remap_without_copying(slot_read(slot)));
}

// Only a healer can race with this, and its compare-and-swap then fails. The slot never holds
// anything else again, so whether it is remembered does not matter.
static void clear(gc_slot *slot) {
  slot_write(slot, zmark_colors.good | COLOR_UNREMEMBERED);
}

static void do_nothing(mutator *each, void *context) {
  (void)each, (void)context;
}

static void count_as_live(gc_object *object, size_t bytes, void *holder) {
  (void)object;
  ((page *)holder)->live_bytes += bytes;
}

static void merge_finalizable_marks(size_t index) {
  uint64_t *strong = granule_bits(&the_pages.marks, index);
  uint64_t *finalizable = granule_bits(&the_pages.finalizable_marks, index);
  for (size_t block = 0; block < blocks_per_granule(); block++) {
    if (!finalizable[block]) continue;
    block_for_each_object(granule_start(index) + block * BLOCK_BYTES,
                          finalizable[block] & ~strong[block], count_as_live,
                          &the_pages.pages[index]);
    strong[block] |= finalizable[block];
    finalizable[block] = 0;
  }
}

void weak_process(generation *discovering) {
  reference_rules rules = {is_dying, .clear = clear};
  work_stack due = {0};
  race_point("weak: about to clear");
  COUNTER_ADD(weak_references_cleared, references_clear_weak(&discovering->discovered, &rules));
  references_find_finalizable(&due, &rules);

  // A mutator may have read a dead target just before it was cleared, or be about to judge a live
  // one. The handshake lets it finish while the marks can still be trusted.
  __atomic_store_n(&zmark_weak_in_doubt, false, __ATOMIC_RELEASE);
  handshake_run(do_nothing, NULL);

  COUNTER_ADD(finalizers_made_pending, references_make_pending(&due));
  work_stack_free(&due);
  if (atomic_exchange(&discovering->has_finalizable_marks, false))
    FOR_EACH_PAGE (index, discovering) merge_finalizable_marks(index);
}

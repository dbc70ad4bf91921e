#include "collectors/parallel_scavenge/compact.h"

#include "collectors/common/copy.h"
#include "collectors/parallel_scavenge/cards.h"
#include "collectors/parallel_scavenge/compaction_plan.h"
#include "collectors/parallel_scavenge/workers.h"

GC_INLINE void update_slots(gc_slot *slot, const gc_slot *end) {
  for (; slot < end; slot++)
    if (slot->bits) slot->bits = slot_encode(plan_new_address(slot_decode(slot->bits)));
}

// Returns the object's size.
GC_INLINE size_t update_object(char *start) {
  gc_object *object = (gc_object *)start;
  uint64_t header = object->header;
  update_slots(gc_slots(object), gc_slots(object) + gc_header_slots(header));
  return gc_header_bytes(header);
}

static void slide_large(size_t index) {
  const region_move *move = &the_plan.moves[index];
  char *to = region_start(region_index((char *)move->base[0]));
  gc_object *object = gc_large_object_at(memmove(to, region_start(index), move->live_bytes));
  update_slots(gc_slots(object), gc_slots(object) + gc_slot_count(object));
}

static void slide_small(size_t index) {
  const region_move *move = &the_plan.moves[index];
  char *from = region_start(index), *end = region_start(index + 1);
  for (size_t rank = 0; rank < move->live_bytes;) {
    from = next_live(from, end);
    size_t bytes = update_object(from);
    copy_words((char *)move->base[rank >= move->split] + rank, from, bytes);
    from += bytes;
    rank += bytes;
  }
}

static void slide_chain(size_t chain, unsigned worker) {
  (void)worker;
  for (size_t i = the_plan.chain_starts[chain]; i < the_plan.chain_starts[chain + 1]; i++) {
    size_t index = the_plan.moving[i];
    (role_is_large(region_role_at(index)) ? slide_large : slide_small)(index);
  }
}

static bool stays(size_t index) {
  if (region_role_at(index) == REGION_FREE) return false;
  const region_move *move = &the_plan.moves[the_space.regions[index].run_first];
  return move->live_bytes > 0 && !move->base[0];
}

// Region by region even in a large array, so that workers share it.
static void update_staying_region(size_t index, unsigned worker) {
  (void)worker;
  if (!stays(index)) return;
  char *start = region_start(index), *end = region_start(index + 1);
  if (role_is_large(region_role_at(index))) {
    gc_object *object = region_large_object(index);
    gc_slot *first = gc_slots(object), *last = first + gc_slot_count(object);
    update_slots(first > (gc_slot *)start ? first : (gc_slot *)start,
                 last < (gc_slot *)end ? last : (gc_slot *)end);
    return;
  }
  for (char *object = next_live(start, end); object < end; object = next_live(object, end))
    object += update_object(object);
}

static void update_root(gc_object **root, unsigned worker) {
  (void)worker;
  *root = plan_new_address(*root);
}

static void update_handle(gc_handle *handle, unsigned worker) {
  (void)worker;
  update_slots(handle_slot(handle), handle_slot(handle) + 1);
}

static void keep_region(size_t index) {
  region *kept = &the_space.regions[index];
  space_make_old(index);
  kept->has_holes = the_plan.moves[index].live_bytes < (size_t)(kept->top - region_start(index));
  if (kept->has_holes) kept->indexed_top = region_start(index);
}

static void rebuild_spaces(void) {
  for (size_t i = 0; i < the_space.region_count; i++) {
    if (region_role_at(i) == REGION_FREE || region_role_at(i) == REGION_LARGE_TAIL) continue;
    if (stays(i))
      keep_region(i);
    else
      space_release(i);
  }
  for (size_t i = 0; i < the_plan.destination_count; i++) {
    const destination *filled = &the_plan.destinations[i];
    space_take_at(filled->first, filled->bytes, filled->is_large ? REGION_OLD_LARGE : REGION_OLD);
  }
  the_space.young_count = 0;
  cards_clean_all();
}

void compact_run(void) {
  if (the_plan.moving_count > 0) {
    job sliding = {"slide", slide_chain, .count = the_plan.chain_count};
    job updating = {"update", update_staying_region, the_space.region_count, update_root,
                    .visit_handle = update_handle};
    task_list list = {0};
    workers_add_job(&list, &sliding);
    workers_add_job(&list, &updating);
    workers_run("compact", &list);
  }
  rebuild_spaces();
}

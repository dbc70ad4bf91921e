// The default policy. The pacer times its cycles, and this file chooses what becomes of each page.
#include "collectors/zmark/policy/costs.h"
#include "collectors/zmark/policy/old_trigger.h"
#include "collectors/zmark/policy/pacer.h"

#include <math.h>

// Relocating anything turns every pointer into the generation stale. The next marking and the
// mutators then look each one up in a forwarding, which is one more cache miss beside the two that
// marking takes for an object and its mark.
static const double REMAP_SHARE_OF_MARKING = 0.5;

// In units of marking a young byte.
static double relative_cost(cost_kind kind) {
  return cost_ns_per_byte(kind) / cost_ns_per_byte(COST_OF_YOUNG_MARKING);
}

static pace note_allocation(size_t bytes, const allocator_status *status) {
  return pacer_note_allocation(bytes, status, false);
}

static unsigned take_advice(unsigned advised) {
  return advised;
}

// Promotion by cost. A young byte is marked in every cycle until it dies, so staying young costs
// its lifetime in cycles. Promoting it costs the promotion, one scan, and its share of the old
// cycle that will free it. That cycle marks all the live bytes, and comes when about half of the
// free memory is old garbage. The old cycle counts twice, because it starts only when the garbage
// has wasted as much of the young cycles' work as the old cycle will take.
static double price_of_promotion(double kept_bytes) {
  allocator_status status = allocator_report();
  double free_bytes = fmax((double)(status.used_bytes + status.available_bytes) - kept_bytes, 1);
  double share_of_old_cycle = kept_bytes / (free_bytes / 2);
  return relative_cost(COST_OF_PROMOTION) + SCAN_SHARE_OF_MARKING + 2 * share_of_old_cycle;
}

// An object that has survived only once may just have been in use at mark start, so it waits for a
// second cycle. But if most of all new objects survive, the program is building something to keep.
static double choose_tenuring_age(young_survival found) {
  double old_bytes = (double)pages_count_bytes(AGE_OLD);
  double price = price_of_promotion((double)found.all_bytes + old_bytes);
  if (pacer_survivor_lifetime(found, old_bytes) <= price) return INFINITY;
  return pacer_has_found_most_alive(found) ? 1 : 2;
}

// A sparse page waits for relocation. Promoted, it would hold its empty space until an old cycle.
static bool is_due_for_promotion(const page *young, double tenuring_age) {
  return young->survived_cycles >= tenuring_age && young->live_bytes >= granule_bytes() / 2;
}

static size_t bytes_freed_by(const density_census *census, size_t class_count) {
  size_t bytes = 0;
  for (size_t i = 0; i < class_count; i++)
    bytes += census->regions[i] * census->region_bytes - census->live_bytes[i];
  return bytes;
}

static size_t choose_class_count(generation_id id, const density_census *census,
                                 size_t live_bytes) {
  double live = (double)live_bytes;
  cost_kind marking = id == YOUNG ? COST_OF_YOUNG_MARKING : COST_OF_OLD_CYCLE;
  compaction_costs costs = {.spent = live,
                            .fixed = REMAP_SHARE_OF_MARKING * live,
                            .per_byte =
                                cost_ns_per_byte(COST_OF_RELOCATION) / cost_ns_per_byte(marking)};
  size_t available_bytes = allocator_report().available_bytes;
  size_t count = density_choose(census, available_bytes, costs);
  if (count > 0) return count;
  // Cheap cycles can put off remapping until sparse pages fill the heap, and the mutators would
  // then stall. So remapping is accepted whenever relocation doubles the free memory.
  costs.fixed = 0;
  count = density_choose(census, available_bytes, costs);
  return bytes_freed_by(census, count) > available_bytes ? count : 0;
}

static bool never(void) {
  return false;
}

const zmark_policy measured_policy = {
    .note_allocation = note_allocation,
    .wants_young = pacer_wants_young,
    .wants_major = old_trigger_is_due,
    .choose_workers = take_advice,
    .choose_tenuring_age = choose_tenuring_age,
    .is_due_for_promotion = is_due_for_promotion,
    .choose_class_count = choose_class_count,
    .forces_compaction_in_place = never,
    .forces_uncommit = never,
};

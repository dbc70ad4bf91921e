// The pacer, the measured costs and the old trigger, for made-up cycles.
#include "collectors/zmark/policy/costs.h"
#include "collectors/zmark/policy/old_trigger.h"
#include "collectors/zmark/policy/pacer.h"
#include "tests/zmark/fixture.h"

enum { MIB = 1 << 20 };

static void open_heap(void) {
  SCRIPTED_HEAP("heap=256M", "pretouch=off");
}

TestSuite(pacing, .init = open_heap, .fini = story_end);

Test(pacing, a_cost_follows_large_samples_and_all_but_ignores_small_ones) {
  for (int i = 0; i < 20; i++) costs_note_work(COST_OF_PROMOTION, 100.0 * MIB, 300.0 * MIB);
  cr_assert_float_eq(cost_ns_per_byte(COST_OF_PROMOTION), 3, 0.01);
  costs_note_work(COST_OF_PROMOTION, 1000, 1e6);
  cr_assert_float_eq(cost_ns_per_byte(COST_OF_PROMOTION), 3, 0.01);
}

// A cycle has begun, and predicts a marking of 200 MiB that takes minutes. So the test's own speed
// makes no difference.
static allocator_status begin_a_slow_cycle(void) {
  for (int i = 0; i < 20; i++) costs_note_work(COST_OF_YOUNG_MARKING, 1e9, 1e12);
  allocator_status status = {.used_bytes = 200 * MIB, .allocated_bytes = 200 * MIB};
  cr_assert(pacer_note_allocation(MIB, &status, true).should_start_cycle);
  return status;
}

Test(pacing, a_mutator_is_delayed_only_if_memory_would_not_last) {
  allocator_status status = begin_a_slow_cycle();
  status.available_bytes = SIZE_MAX / 2;
  cr_assert_eq(pacer_note_allocation(MIB, &status, false).delay_ns, 0);
  status.available_bytes = MIB;
  cr_assert_geq(pacer_note_allocation(MIB, &status, false).delay_ns, MIN_DELAY_NS);
}

Test(pacing, the_end_of_a_cycle_waives_the_delays_that_are_left) {
  allocator_status status = begin_a_slow_cycle();
  pace advice = pacer_note_allocation(MIB, &status, false);
  cr_assert(advice.delay_ns > 0 && advice.waivers == pacer_waivers());
  pacer_end_young(0);
  cr_assert_neq(advice.waivers, pacer_waivers());
}

Test(pacing, the_child_of_a_fork_learns_no_cost_from_the_marking_of_its_parent) {
  pacer_begin_young();
  pacer_reset_after_fork();
  double before = cost_ns_per_byte(COST_OF_YOUNG_MARKING);
  pacer_end_young_marking((young_outcome){.live_bytes = 100 * MIB});
  cr_assert_eq(cost_ns_per_byte(COST_OF_YOUNG_MARKING), before);
}

// How many young cycles pass before an old one is due. Each costs a tenth of an old cycle, reclaims
// 10 MiB, and keeps this much more than the one before.
static int cycles_until_due(size_t growth_bytes) {
  enum { OLD_BYTES = 100 * MIB };
  root.holder = lone_object(0, 0);
  make_all_old();
  old_trigger_reset();
  old_trigger_note_young_cycle(
      (young_cycle_totals){.live_bytes = OLD_BYTES, .promoted_bytes = OLD_BYTES});
  old_trigger_note_snapshot();
  young_cycle_totals cycle = {.work_ns = cost_ns_per_byte(COST_OF_OLD_CYCLE) * OLD_BYTES / 10,
                              .reclaimed_bytes = 10 * MIB};
  int cycles = 0;
  for (; !old_trigger_is_due() && cycles < 1000; cycles++) {
    cycle.live_bytes += growth_bytes;
    old_trigger_note_young_cycle(cycle);
  }
  return cycles;
}

Test(pacing, with_no_growth_old_cycles_take_a_32nd_of_the_young_cycles_work) {
  int cycles = cycles_until_due(0);
  cr_assert(cycles >= 320 && cycles <= 324, "%d cycles", cycles);
}

Test(pacing, growth_of_the_young_survivors_brings_an_old_cycle_although_nothing_is_promoted) {
  int cycles = cycles_until_due(MIB);
  cr_assert(cycles > 10 && cycles < 32, "%d cycles", cycles);
}

// The measured policy's choice of a tenuring age, for made-up young cycles.
#include "collectors/zmark/policy/pacer.h"
#include "tests/support/test_heap.h"

#include <criterion/criterion.h>
#include <math.h>

enum { MIB = 1 << 20 };

static void open_heap(void) {
  TEST_HEAP("heap=256M", "pretouch=off");
}

TestSuite(promotion, .init = open_heap, .fini = test_heap_close);

// In each cycle this share of the survivors dies, and as many new ones arrive.
static bool promotes(size_t live_bytes, double dying_share) {
  young_survival found = {.all_bytes = live_bytes,
                          .repeat_bytes = (size_t)((double)live_bytes * (1 - dying_share))};
  double tenuring_age = 0;
  for (int cycle = 0; cycle < 8; cycle++) {
    tenuring_age = measured_policy.choose_tenuring_age(found);
    pacer_end_young_marking((young_outcome){.live_bytes = live_bytes});
  }
  return isfinite(tenuring_age);
}

Test(promotion, survivors_are_promoted_although_a_few_die_in_every_cycle) {
  cr_assert(promotes(128 * MIB, 0.05));
}

Test(promotion, objects_that_die_in_middle_age_stay_young) {
  cr_assert_not(promotes(128 * MIB, 0.3));
}

Test(promotion, a_tight_heap_promotes_less_because_its_old_cycles_come_sooner) {
  cr_assert(promotes(64 * MIB, 0.1));
  cr_assert_not(promotes(224 * MIB, 0.1));
}

Test(promotion, a_sparse_page_is_never_promoted) {
  page sparse = {.live_bytes = granule_bytes() / 8, .survived_cycles = 100};
  cr_assert_not(measured_policy.is_due_for_promotion(&sparse, 2));
  sparse.live_bytes = granule_bytes();
  cr_assert(measured_policy.is_due_for_promotion(&sparse, 2));
}

// Beside 64 MiB of constant data: of 32 MiB of new objects this many bytes have survived.
static double tenuring_age_with_new_survivors(size_t new_bytes) {
  promotes(64 * MIB, 0);
  size_t granules = granules_for(32 * MIB);
  allocator_release(allocator_take_or_stall(granules, &(stall){0}, &(allocator_status){0}),
                    granules);
  pacer_begin_young();
  return measured_policy.choose_tenuring_age(
      (young_survival){.all_bytes = 64 * MIB + new_bytes, .repeat_bytes = 64 * MIB});
}

Test(promotion, a_first_survival_is_enough_only_while_most_new_objects_survive) {
  cr_assert_eq(tenuring_age_with_new_survivors(30 * MIB), 1);
  cr_assert_eq(tenuring_age_with_new_survivors(4 * MIB), 2);
}

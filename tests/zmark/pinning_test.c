// Pins that come before, during and after selection, and objects that are allocated pinned.
#include "collectors/zmark/heap/page_allocator.h"
#include "tests/zmark/fixture.h"

VERIFIED_SUITE(pinning);

Test(pinning, a_page_stays_until_its_last_pin_has_gone) {
  const gc_object *address = root.target = lone_object(0, 1);
  gc_pin *first = gc_pin_object(root.target), *second = gc_pin_object(root.target);
  run_young(PAGES_MOVE);
  gc_unpin(first);
  run_young(PAGES_MOVE);
  cr_assert_eq(root.target, address);
  gc_unpin(second);
  run_young(PAGES_MOVE);
  cr_assert_neq(root.target, address);
}

Test(pinning, a_pin_after_selection_takes_only_its_own_page_out_of_the_relocation_set) {
  const gc_object *address = root.target = lone_object(0, 1);
  const gc_object *other_address = root.other = lone_object(0, 2);
  held_cycle *young = young_until(PAGES_MOVE, "young relocate start");
  cr_assert_not_null(forwarding_in(&relocation_sets[YOUNG], address));
  gc_pin_object(root.target);
  finish(young);
  cr_assert_eq(root.target, address);
  cr_assert_neq(root.other, other_address);
  cr_assert_eq(the_counters.pages_relocated, 1);
  run_young(PAGES_MOVE);
  cr_assert(is_intact(root.target, 1));
}

Test(pinning, an_old_page_that_a_late_pin_keeps_also_keeps_its_remembered_slots) {
  const gc_object *address = root.holder = lone_object(1, 0);
  make_all_old();
  held_cycle *major = major_until(PAGES_STAY, PAGES_MOVE, "old relocate start");
  attach_child(&root.holder, 0, 1);
  gc_pin_object(root.holder);
  finish(major);
  cr_assert_eq(root.holder, address);
  run_young(PAGES_MOVE);
  cr_assert(is_intact(gc_load(root.holder, 0), 1));
}

Test(pinning, a_pin_after_relocate_start_holds_the_new_address) {
  root.holder = large_object(1);
  attach_child(&root.holder, 0, 1);
  held_cycle *young = young_until(PAGES_MOVE, "young relocate");
  gc_object *address = gc_load(root.holder, 0);
  gc_pin_object(address);
  finish(young);
  run_young(PAGES_MOVE);
  cr_assert_eq(gc_load(root.holder, 0), address);
}

static gc_object *allocate_pinned(uint64_t number) {
  gc_object *object = gc_allocate_pinned(0, sizeof number, 0);
  *(uint64_t *)gc_data(object) = number;
  return object;
}

Test(pinning, small_pinned_objects_share_a_page_that_never_moves_but_can_die) {
  const gc_object *address = root.target = allocate_pinned(1);
  cr_assert_eq(granule_of(allocate_pinned(2)), granule_of(address));
  make_all_old();
  run_major(PAGES_MOVE, PAGES_MOVE);
  cr_assert_eq(root.target, address);
  cr_assert(is_intact(root.target, 1));
  root.target = NULL;
  run_major(PAGES_MOVE, PAGES_MOVE);
  cr_assert_eq(allocator_report().used_bytes, 0);
}

Test(pinning, an_object_that_is_allocated_pinned_during_marking_is_live_for_that_cycle) {
  allocate_pinned(1);
  held_cycle *young = young_until(PAGES_STAY, "young mark round");
  root.target = allocate_pinned(2);
  finish(young);
  cr_assert(is_intact(root.target, 2));
}

// One mutator's long zeroing or copying must not keep the others stopped.
#include "collectors/zmark/heap/page_allocator.h"
#include "collectors/zmark/heap/suspendible_sets.h"
#include "collectors/zmark/policy/policy.h"
#include "runtime/threads/threads.h"
#include "tests/zmark/fixture.h"

#include <string.h>

VERIFIED_SUITE(long_operations);

enum { LONG_SLOTS = 300000 };

static atomic_bool is_collected;
static test_thread collecting;

static void collect(void *unused) {
  (void)unused;
  gc_collect();
  is_collected = true;
}

static bool is_asked_to_stop(void) {
  return __atomic_load_n(&gc_current_mutator()->must_poll, __ATOMIC_RELAXED);
}

static uint64_t pauses_before;

static void check_that_it_stopped(void) {
  cr_assert_gt(test_event_count(GC_EVENT_PAUSE), pauses_before);
  while (!is_collected) gc_poll(); // A whole cycle passes over the half-zeroed memory.
}

static void request_a_pause(void) {
  pauses_before = test_event_count(GC_EVENT_PAUSE);
  test_thread_start(&collecting, collect, NULL);
  SPIN_UNTIL(is_asked_to_stop());
  on_reaching("allocate: zeroing", check_that_it_stopped);
}

Test(long_operations, a_pause_passes_while_a_large_object_is_zeroed) {
  gc_object *dirty = gc_allocate(0, 6 << 20, 0);
  memset(gc_data(dirty), 0xff, 6 << 20);
  gc_collect();

  on_reaching("allocate: zeroing", request_a_pause);
  root.holder = gc_allocate(LONG_SLOTS, 0, 0);
  cr_assert(is_collected);
  test_thread_join(&collecting);
  gc_collect();
  size_t filled = 0;
  for (size_t i = 0; i < LONG_SLOTS; i++) filled += gc_load(root.holder, i) != NULL;
  cr_assert_eq(filled, 0);
  cr_assert_eq(gc_heap_statistics().live_bytes, object_bytes(root.holder));
}

static void pass_a_safepoint(void *has_passed) {
  gc_poll_slow();
  *(atomic_bool *)has_passed = true;
}

// It would hang if the pause had stopped anybody to wait for this thread.
static void run_another_mutator_while_a_pause_waits(void) {
  static atomic_bool has_passed;
  test_thread_start(&collecting, collect, NULL);
  SPIN_UNTIL(heap_readers.is_requested);
  test_thread other;
  test_thread_start(&other, pass_a_safepoint, &has_passed);
  pthread_join(other.thread, NULL);
  cr_assert(has_passed && !is_asked_to_stop());
}

Test(long_operations, a_pause_waits_for_a_long_copy_before_it_stops_anybody) {
  root.holder = gc_allocate(LONG_SLOTS + 1, 0, 0);
  attach_child(&root.holder, LONG_SLOTS - 1, 42);
  on_reaching("copy: holding pauses off", run_another_mutator_while_a_pause_waits);
  gc_array_copy(root.holder, 1, root.holder, 0, LONG_SLOTS);
  cr_assert(is_asked_to_stop());
  test_thread_join(&collecting);
  cr_assert_eq(test_number(gc_load(root.holder, LONG_SLOTS)), 42);
}

static atomic_bool is_served;
static gate *cycle;

static void allocate_one(void *unused) {
  (void)unused;
  is_served = test_object(0, 1) != NULL;
}

static void serve_the_stall(void) {
  cr_assert_not(is_served);
  return_pages(8);
  release(cycle);
}

Test(long_operations, a_mutator_that_made_a_long_copy_waits_for_the_stall_of_another) {
  root.holder = gc_allocate(LONG_SLOTS + 1, 0, 0);
  hoard_free_pages();
  cycle = hold_at("young mark round");
  test_thread stalled;
  test_thread_start(&stalled, allocate_one, NULL);
  await(cycle);

  gc_array_copy(root.holder, 1, root.holder, 0, LONG_SLOTS);
  on_reaching("copy: giving way", serve_the_stall);
  gc_poll_slow();
  cr_assert_eq(allocator_report().oldest_stall, 0);
  test_thread_join(&stalled);
  cr_assert(is_served);
}

static test_thread greedy;

static void allocate_too_much(void *unused) {
  (void)unused;
  is_served = gc_allocate(0, 7 << 20, 0) != NULL;
}

// The caller has taken a page that it has not yet received.
static pace delay_beside_a_hopeless_stall(size_t bytes, const allocator_status *status) {
  (void)bytes;
  test_thread_start(&greedy, allocate_too_much, NULL);
  SPIN_UNTIL(allocator_report().stalls_begun > status->stalls_begun);
  return (pace){.delay_ns = 1};
}

// It would hang if the copier waited for the stall while it held the page.
Test(long_operations, a_stall_is_refused_although_a_mutator_that_made_a_long_copy_is_paced) {
  root.holder = gc_allocate(LONG_SLOTS + 1, 0, 0);
  static zmark_policy delaying;
  delaying = *the_policy;
  delaying.note_allocation = delay_beside_a_hopeless_stall;
  the_policy = &delaying;
  gc_array_copy(root.holder, 1, root.holder, 0, LONG_SLOTS);
  cr_assert_not_null(gc_allocate(0, granule_bytes(), 0));
  test_thread_join(&greedy);
  cr_assert_not(is_served);
}

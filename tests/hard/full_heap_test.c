// Requests at the edge of what a heap can give.
#include "tests/hard/hard.h"

#include <sched.h>

static void only_if_bounded(void) {
  only_if_tracing();
  ONLY_WITH(GC_BOUNDED_HEAP);
}

TestSuite(full_heap, .init = only_if_bounded);

// Failing takes a few collections of each kind, or five with a poor yield.
enum { MAX_CYCLES_TO_FAIL = 40 };

static unsigned refusals;

static void count_refusal(size_t requested_bytes, void *context) {
  (void)requested_bytes, (void)context;
  refusals++;
}

static void assert_fails_once(size_t slots, size_t data_bytes, uint64_t most_cycles) {
  gc_thread_on_full_heap(count_refusal, NULL);
  refusals = 0;
  uint64_t cycles = test_event_count(GC_EVENT_CYCLE);
  cr_assert_null(gc_allocate(slots, data_bytes, 0));
  cr_assert_eq(refusals, 1);
  cr_assert_leq(test_event_count(GC_EVENT_CYCLE) - cycles, most_cycles);
  cr_assert_not_null(gc_allocate(1, 8, 0));
}

enum { WAITING_THREADS = 200 };
static atomic_uint threads_ready, threads_refused;

// The first to ask stops the others at their polls, so all of them wait for its collection.
static void ask_once_all_are_ready(void *unused) {
  (void)unused;
  threads_ready++;
  for (; threads_ready < WAITING_THREADS; sched_yield()) gc_poll();
  threads_refused += !gc_allocate(0, 5 * MIB, 0);
}

Test(full_heap, one_refusal_answers_all_the_waiting_threads) {
  NOT_WITH(GC_OUTSIDE_MEMORY); // A library collects by its own rules.
  TEST_HEAP("heap=8M");
  cr_assert_not_null(gc_handle_get(gc_handle_new(gc_allocate(0, 5 * MIB, 0))));
  test_thread threads[WAITING_THREADS];
  for (size_t i = 0; i < WAITING_THREADS; i++)
    test_thread_start(&threads[i], ask_once_all_are_ready, NULL);
  for (size_t i = 0; i < WAITING_THREADS; i++) test_thread_join(&threads[i]);
  cr_assert_eq(threads_refused, WAITING_THREADS);
  cr_assert_leq(test_event_count(GC_EVENT_CYCLE), MAX_CYCLES_TO_FAIL);
  test_heap_close();
}

// Each collection frees half of what is left, so without a rule the end would never come.
Test(full_heap, live_data_that_grows_without_end_is_refused_after_few_collections) {
  TEST_HEAP("heap=32M");
  gc_handle *list = gc_handle_new(NULL);
  uint64_t count = 0;
  while (list_grow(list, 48, count)) {
    count++;
    if (!gc_allocate(1, 48, 0)) break;
  }
  cr_assert_gt(count * 64, promised_bytes((test_collector_has(GC_CONSERVATIVE) ? 24 : 31) * MIB));
  cr_assert_leq(test_event_count(GC_EVENT_CYCLE), 200);
  cr_assert_eq(list_sum(list), sum_below(count));
  test_heap_close();
}

// Fills 90% of the heap, and then drops every eighth object, which leaves gaps everywhere.
static uint64_t fragment(gc_handle *list, size_t heap_bytes, size_t data_bytes) {
  gc_handle *dropped = gc_handle_new(NULL);
  uint64_t kept = 0;
  for (size_t i = 0; i < heap_bytes / 10 * 9 / (data_bytes + 16); i++)
    if (!(i % 8 ? list_grow(list, data_bytes, kept++) : list_grow(dropped, data_bytes, 0)))
      cr_assert_fail("the heap is full");
  gc_collect();
  gc_handle_free(dropped);
  return kept;
}

static void request_among(size_t data_bytes) {
  TEST_HEAP("heap=64M");
  gc_handle *list = gc_handle_new(NULL);
  // Of 64 promised MiB, 13.6 MiB is then free, and 6.4 MiB of that is in one piece.
  size_t promised = promised_bytes(64 * MIB);
  uint64_t kept = fragment(list, promised, data_bytes);
  assert_fails_once(0, 14 * MIB + (64 * MIB - promised), MAX_CYCLES_TO_FAIL);
  size_t fitting = joins_free_memory() ? 12 * MIB : 2 * MIB;
  for (int round = 0; round < 3; round++)
    cr_assert_not_null(gc_allocate(0, fitting, 0), "round %d", round);
  cr_assert_eq(list_sum(list), sum_below(kept));
  test_heap_close();
}

Test(full_heap, a_large_object_among_small_ones_succeeds_if_it_can_fit_and_else_fails_once) {
  request_among(128 - 16);
}

Test(full_heap, a_large_object_among_large_ones_succeeds_if_it_can_fit_and_else_fails_once) {
  request_among((256 << 10) - 16);
}

// Every third run of 2 KiB dies. Small objects can use such holes, so nothing seems to be wasted,
// but the large object needs nearly all of them joined together.
Test(full_heap, a_large_object_gets_the_memory_of_holes_that_small_ones_could_use) {
  ONLY_WITH(GC_MOVES_OBJECTS);
  enum { CELL_BYTES = 128, CELLS_IN_RUN = 16 };
  TEST_HEAP("heap=32M");
  gc_handle *list = gc_handle_new(NULL), *dropped = gc_handle_new(NULL);
  uint64_t kept = 0;
  for (size_t i = 0; i < 30 * MIB / CELL_BYTES; i++)
    cr_assert(i / CELLS_IN_RUN % 3 ? list_grow(list, CELL_BYTES - 16, kept++)
                                   : list_grow(dropped, CELL_BYTES - 16, 0));
  gc_handle_free(dropped);
  cr_assert_not_null(gc_allocate(0, promised_bytes(10 * MIB), 0));
  cr_assert_eq(list_sum(list), sum_below(kept));
  test_heap_close();
}

// One object in a hundred survives, so that survivors lie all over the heap. Objects of other sizes
// then need the memory between them.
Test(full_heap, scattered_survivors_of_one_size_leave_room_for_other_sizes) {
  NOT_WITH(GC_OUTSIDE_MEMORY); // A library keeps each of its blocks for one size.
  TEST_HEAP("heap=8M", "verify=on");
  gc_handle *list = gc_handle_new(NULL);
  uint64_t kept = 0;
  for (size_t i = 0; i < 16 * MIB / 32; i++)
    cr_assert(i % 100 ? gc_allocate(1, 16, 0) != NULL : list_grow(list, 16, kept++));
  const size_t data_bytes[] = {56, 8, 200, 1000, 16};
  for (size_t size = 0; size < sizeof data_bytes / sizeof *data_bytes; size++)
    for (size_t i = 0; i < 10 * MIB / (data_bytes[size] + 16); i++)
      cr_assert(i % 500 ? gc_allocate(1, data_bytes[size], 0) != NULL
                        : list_grow(list, data_bytes[size], kept++));
  cr_assert_eq(list_sum(list), sum_below(kept));
  test_heap_close();
}

Test(full_heap, an_object_larger_than_the_heap_fails_once_without_a_collection) {
  TEST_HEAP("heap=8M");
  size_t heap_bytes = gc_heap_statistics().heap_bytes;
  assert_fails_once(0, heap_bytes, 0);
  assert_fails_once(heap_bytes / GC_SLOT_BYTES, 0, 0);
  assert_fails_once(heap_bytes / 2 / GC_SLOT_BYTES, heap_bytes / 2, 0);
  test_heap_close();
}

Test(full_heap, a_size_that_overflows_fails_once_without_a_collection) {
  TEST_HEAP("heap=8M");
  cr_assert_not_null(gc_allocate(0, 8, 0)); // The fast path has a buffer to be fooled by.
  const size_t lengths[] = {GC_MAX_SLOTS,     GC_MAX_SLOTS + 1, GC_MAX_DATA,      GC_MAX_DATA + 1,
                            SIZE_MAX / 8 + 1, SIZE_MAX / 4 + 1, SIZE_MAX / 2 + 1, SIZE_MAX - 15,
                            SIZE_MAX - 7,     SIZE_MAX};
  for (size_t i = 0; i < sizeof lengths / sizeof *lengths; i++) {
    assert_fails_once(lengths[i], 0, 0);
    assert_fails_once(0, lengths[i], 0);
    assert_fails_once(lengths[i], lengths[i], 0);
    assert_fails_once(1, lengths[i], 0);
  }
  test_heap_close();
}

static void keep_a_large_object(void *failures) {
  gc_object *large = gc_allocate(0, 40 * MIB, 0);
  *(atomic_uint *)failures += !large;
  gc_handle_new(large);
}

// At this price of memory the headroom is the least allowed.
Test(full_heap, a_growable_heap_with_little_headroom_grows_for_large_requests) {
  ONLY_WITH(GC_RESIZABLE_HEAP);
  enum { CELLS = 400000, THREADS = 4, IDLE_CYCLES = 8 };
  TEST_HEAP("memory_price=1000000");
  gc_handle *list = gc_handle_new(NULL);
  for (uint64_t i = 0; i < CELLS; i++) list_grow(list, 48, i);
  // A concurrent collector also keeps room for what is allocated during one cycle, which is more on
  // a busy machine. Each cycle without allocation halves its estimate of the allocation rate.
  for (int i = 0; i < IDLE_CYCLES; i++) gc_collect();
  cr_assert_lt(gc_heap_statistics().capacity_bytes, 64 * MIB);

  atomic_uint failures = 0;
  test_thread threads[THREADS];
  for (size_t i = 0; i < THREADS; i++)
    test_thread_start(&threads[i], keep_a_large_object, &failures);
  for (size_t i = 0; i < THREADS; i++) test_thread_join(&threads[i]);
  cr_assert_eq(failures, 0);
  cr_assert_not_null(gc_allocate(0, 150 * MIB, 0));
  cr_assert_gt(gc_heap_statistics().peak_capacity_bytes, (THREADS * 40 + 150) * MIB);
  cr_assert_eq(list_sum(list), sum_below(CELLS));
  test_heap_close();
}

// Fills what is free up to 90% of the heap, and keeps only some of the new objects.
static void scatter(gc_handle *list, size_t data_bytes, size_t kept_one_in) {
  gc_handle *dropped = gc_handle_new(NULL);
  size_t room = promised_bytes(256 * MIB) / 10 * 9 - gc_heap_statistics().live_bytes;
  for (size_t i = 0; i < room / (data_bytes + 16); i++)
    cr_assert(list_grow(i % kept_one_in ? dropped : list, data_bytes, 0));
  gc_handle_free(dropped);
  gc_collect();
}

Test(full_heap, scattered_large_objects_leave_room_for_a_huge_one) {
  NOT_WITH(GC_OUTSIDE_MEMORY);
  TEST_HEAP("heap=256M", "pretouch=off");
  gc_handle *list = gc_handle_new(NULL);
  scatter(list, (256 << 10) - 16, 16);
  scatter(list, 4 * MIB - 16, 12);
  cr_assert_lt(gc_heap_statistics().live_bytes, 36 * MIB);
  // A collector that fragments has only the part of the heap that `scatter` never filled.
  cr_assert_not_null(gc_allocate(0, (test_collector_has(GC_FRAGMENTS) ? 16 : 215) * MIB, 0));
  test_heap_close();
}

enum { WEAK_ENTRIES = 8192 };
static atomic_bool cache_is_complete;

static void keep_reading(void *cache) {
  while (!cache_is_complete) {
    for (size_t i = 0; i < WEAK_ENTRIES; i++) {
      gc_object *entry = gc_load(gc_handle_get(cache), i);
      if (entry) gc_weak_get(entry);
    }
    gc_poll();
  }
}

Test(full_heap, weakly_reachable_data_never_fills_it_however_often_it_is_read) {
  ONLY_WITH(GC_WEAK_REFERENCES);
  TEST_HEAP("heap=64M");
  gc_handle *cache = gc_handle_new(gc_allocate(WEAK_ENTRIES, 0, 0)), *list = gc_handle_new(NULL);
  for (uint64_t i = 0; i < 8 * MIB / 64; i++) list_grow(list, 48, i);
  test_thread reader;
  test_thread_start(&reader, keep_reading, cache);
  for (size_t i = 0; i < WEAK_ENTRIES; i++) {
    gc_object *value = gc_allocate(0, 64 << 10, 0), *entry = value ? gc_weak_new(value, 0) : NULL;
    if (!entry) cr_assert_fail("entry %zu was refused", i);
    gc_store(gc_handle_get(cache), i, entry);
  }
  cache_is_complete = true;
  test_thread_join(&reader);
  test_heap_close();
}

// The holes between the survivors are too small for the later objects, which wear out the few free
// blocks. Each collection then frees little, although the heap is nearly empty.
Test(full_heap, a_poor_yield_that_evacuation_can_cure_is_no_full_heap) {
  ONLY_WITH(GC_MOVES_OBJECTS);
  TEST_HEAP("heap=64M");
  gc_handle *list = gc_handle_new(NULL), *dropped = gc_handle_new(NULL);
  for (size_t i = 0; i < 62 * MIB / 256; i++)
    if (!list_grow(i % 16 ? dropped : list, 256 - 16, 0)) break;
  gc_handle_free(dropped);
  for (int i = 0; i < 20000; i++)
    if (!gc_allocate(0, 8000, 0)) cr_assert_fail("object %d was refused", i);
  test_heap_close();
}

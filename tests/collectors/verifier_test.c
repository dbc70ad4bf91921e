#include "tests/support/test_heap.h"

#include <criterion/criterion.h>

static gc_handle *make_old_holder(void) {
  TEST_HEAP("heap=16M", "verify=on");
  gc_handle *holder = gc_handle_new(gc_allocate(1, 0, 0));
  // Enough cycles for any policy to have promoted it.
  for (int i = 0; i < 6; i++) {
    test_make_garbage(1 << 20);
    gc_collect();
  }
  return holder;
}

Test(verifier, accepts_a_store_through_the_barrier) {
  gc_handle *holder = make_old_holder();
  gc_object *young = test_object(0, 7);
  gc_store(gc_handle_get(holder), 0, young);
  gc_collect();
  cr_assert_eq(test_number(gc_load(gc_handle_get(holder), 0)), 7);
  test_heap_close();
}

Test(verifier, catches_a_missing_barrier, .exit_code = GC_CORRUPT) {
  gc_handle *holder = make_old_holder();
  test_expect_fatal("missing barrier");
  gc_object *young = test_object(0, 7);
  gc_initialize(gc_handle_get(holder), 0, young);
  gc_collect();
}

Test(verifier, catches_a_dangling_reference, .exit_code = GC_CORRUPT) {
  gc_handle *holder = make_old_holder();
  test_make_garbage(1 << 20);
  gc_object *unrooted = test_object(0, 7);
  gc_collect();
  test_expect_fatal("dangling reference");
  gc_store(gc_handle_get(holder), 0, unrooted);
  gc_collect();
}

Test(verifier, catches_a_reference_into_the_middle_of_an_object, .exit_code = GC_CORRUPT) {
  TEST_HEAP("heap=16M", "verify=on");
  gc_object *object = gc_allocate(1, 64, 0);
  gc_store(object, 0, gc_data(object));
  gc_handle_new(object);
  test_expect_fatal("overlaps another object");
  gc_collect();
}

#include "tests/collectors/applicable.h"

static void open_heap(void) {
  TEST_HEAP("heap=8M", "verify=on");
}

TestSuite(weak, .init = open_heap, .fini = test_heap_close);
TestSuite(finalizer, .init = open_heap, .fini = test_heap_close);

static gc_handle *weak_to(gc_handle *target) {
  return gc_handle_new(gc_weak_new(gc_handle_get(target), 0));
}

static gc_object *target_of(gc_handle *weak) {
  return gc_weak_get(gc_handle_get(weak));
}

Test(weak, follows_a_live_target_and_is_cleared_by_the_first_full_collection_after_it_dies) {
  ONLY_WITH(GC_WEAK_REFERENCES);
  for (size_t garbage = 0; garbage < 64 << 20; garbage = 4 * garbage + (1 << 20)) {
    gc_handle *target = gc_handle_new(test_object(0, garbage)), *weak = weak_to(target);
    test_make_garbage(garbage);
    gc_collect();
    cr_assert_eq(target_of(weak), gc_handle_get(target));
    cr_assert_eq(test_number(target_of(weak)), garbage);
    gc_handle_free(target);
    gc_collect();
    cr_assert_null(target_of(weak));
  }
}

Test(weak, targets_never_fill_the_heap) {
  ONLY_WITH(GC_WEAK_REFERENCES);
  enum { COUNT = 4000 };
  gc_handle *table = gc_handle_new(gc_allocate(COUNT, 0, 0));
  for (size_t i = 0; i < COUNT; i++) {
    gc_object *target = gc_allocate(0, 8000, 0);
    cr_assert_not_null(target);
    gc_object *weak = gc_weak_new(target, 0);
    cr_assert_not_null(weak);
    gc_store(gc_handle_get(table), i, weak);
  }
}

static void resurrect(gc_object *object, void *handle) {
  gc_handle_set(handle, object);
}

// Leaves a finalizable object that holds a child, with a weak reference to the child in its second
// slot, and nothing else that refers to any of them.
static gc_handle *drop_family(gc_handle *revived) {
  gc_handle *parent = gc_handle_new(test_object(2, 1)), *child = gc_handle_new(test_object(0, 2));
  gc_handle *to_child = weak_to(child), *to_parent = weak_to(parent);
  gc_store(gc_handle_get(parent), 0, gc_handle_get(child));
  gc_store(gc_handle_get(parent), 1, gc_handle_get(to_child));
  cr_assert(gc_finalizer_attach(gc_handle_get(parent), resurrect, revived));
  gc_collect();
  cr_assert_eq(gc_finalizers_run(), 0);
  gc_handle_free(parent);
  gc_handle_free(child);
  gc_handle_free(to_child);
  return to_parent;
}

Test(finalizer, runs_once_on_request_with_all_it_reaches_intact_and_may_resurrect) {
  ONLY_WITH(GC_WEAK_REFERENCES);
  gc_handle *revived = gc_handle_new(NULL);
  drop_family(revived);
  gc_collect();
  test_make_garbage(32 << 20);
  gc_collect();
  cr_assert_null(gc_handle_get(revived));
  cr_assert_eq(gc_finalizers_run(), 1);

  gc_collect();
  cr_assert_eq(test_number(gc_handle_get(revived)), 1);
  cr_assert_eq(test_number(gc_load(gc_handle_get(revived), 0)), 2);
  gc_handle_set(revived, NULL);
  gc_collect();
  cr_assert_eq(gc_finalizers_run(), 0);
}

Test(finalizer, finds_weak_references_to_all_that_only_it_reaches_cleared) {
  ONLY_WITH(GC_WEAK_REFERENCES);
  gc_handle *revived = gc_handle_new(NULL), *to_parent = drop_family(revived);
  gc_collect();
  cr_assert_eq(gc_finalizers_run(), 1);
  cr_assert_null(target_of(to_parent));
  cr_assert_null(gc_weak_get(gc_load(gc_handle_get(revived), 1)));
}

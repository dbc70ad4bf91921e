#include "tests/support/test_heap.h"

#include <criterion/criterion.h>

static void note_own_value(void *found) {
  *(void **)found = gc_tls_get(GC_TLS_EMBEDDER);
  gc_tls_set(GC_TLS_EMBEDDER, found);
}

Test(keys, an_embedders_value_is_its_threads_own_and_lasts_as_long_as_the_heap) {
  TEST_HEAP("heap=8M");
  void *found = &found;
  test_thread other;
  gc_tls_set(GC_TLS_EMBEDDER, &other);
  test_thread_start(&other, note_own_value, &found);
  test_thread_join(&other);
  cr_expect_null(found);
  cr_expect_eq(gc_tls_get(GC_TLS_EMBEDDER), &other);
  test_heap_close();
  cr_expect_null(gc_tls_get(GC_TLS_EMBEDDER));
  cr_expect_eq(gc_tls_offset(GC_TLS_MUTATOR), GC_TLS_NO_OFFSET);
}

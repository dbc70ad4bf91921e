#include "runtime/threads/threads.h"
#include "tests/collectors/applicable.h"

#include <semaphore.h>
#include <stdatomic.h>

static sem_t is_blocked, may_go_on;
static atomic_bool must_stop;

static void block_with_a_root(void *found) {
  struct {
    gc_frame frame;
    gc_object *own;
  } roots = {.own = test_object(0, 42)};
  GC_ENTER(roots);
  gc_blocking_begin();
  sem_post(&is_blocked);
  sem_wait(&may_go_on);
  gc_blocking_end();
  *(uint64_t *)found = test_number(roots.own);
  GC_LEAVE(roots);
}

static void start_blocked_thread(test_thread *blocked, uint64_t *found) {
  sem_init(&is_blocked, 0, 0);
  sem_init(&may_go_on, 0, 0);
  test_thread_start(blocked, block_with_a_root, found);
  gc_blocking_begin();
  sem_wait(&is_blocked);
  gc_blocking_end();
}

Test(threads, a_blocked_thread_holds_up_nothing_and_keeps_its_roots) {
  TEST_HEAP("heap=4M", "verify=on");
  test_thread blocked;
  uint64_t found = 0;
  start_blocked_thread(&blocked, &found);
  test_make_garbage(20 << 20);
  gc_collect();
  sem_post(&may_go_on);
  test_thread_join(&blocked);
  cr_assert_eq(found, 42);
  test_heap_close();
}

static void poll_until_told(void *unused) {
  (void)unused;
  sem_post(&is_blocked);
  while (!must_stop) gc_poll();
}

typedef struct visits {
  unsigned on_the_thread, on_its_behalf;
} visits;

static void count_visit(mutator *visited, void *context) {
  visits *counts = context;
  ++*(visited == mutator_current() ? &counts->on_the_thread : &counts->on_its_behalf);
}

// It would hang if visits were made one at a time.
static void meet_the_other_visit(mutator *visited, void *barrier) {
  (void)visited;
  pthread_barrier_wait(barrier);
}

Test(threads, running_threads_answer_a_handshake_at_the_same_time) {
  TEST_HEAP("heap=4M");
  sem_init(&is_blocked, 0, 0);
  test_thread polling[2];
  for (size_t i = 0; i < 2; i++) test_thread_start(&polling[i], poll_until_told, NULL);
  gc_thread_detach();
  for (size_t i = 0; i < 2; i++) sem_wait(&is_blocked);

  pthread_barrier_t both;
  pthread_barrier_init(&both, NULL, 2);
  handshake_run(meet_the_other_visit, &both);

  cr_assert(gc_thread_attach(&(gc_error){0}));
  must_stop = true;
  for (size_t i = 0; i < 2; i++) test_thread_join(&polling[i]);
  test_heap_close();
}

Test(threads, a_handshake_visits_running_and_blocked_threads_once_each) {
  TEST_HEAP("heap=4M");
  test_thread blocked, polling;
  uint64_t found;
  start_blocked_thread(&blocked, &found);
  test_thread_start(&polling, poll_until_told, NULL);
  gc_thread_detach();
  sem_wait(&is_blocked);

  visits counts = {0};
  handshake_run(count_visit, &counts);
  cr_assert_eq(counts.on_the_thread, 1);
  cr_assert_eq(counts.on_its_behalf, 1);

  cr_assert(gc_thread_attach(&(gc_error){0}));
  must_stop = true;
  sem_post(&may_go_on);
  test_thread_join(&blocked);
  test_thread_join(&polling);
  test_heap_close();
}

static void churn(void *failures) {
  for (size_t i = 0; i < 20000; i++) *(atomic_uint *)failures += !gc_allocate(0, 120, 0);
}

Test(threads, many_mutators_with_little_live_do_not_fill_the_heap) {
  NOT_WITH(GC_NEVER_COLLECTS);
  enum { COUNT = 256 };
  TEST_HEAP("heap=8M");
  static test_thread threads[COUNT];
  atomic_uint failures = 0;
  gc_blocking_begin();
  for (size_t i = 0; i < COUNT; i++) test_thread_start(&threads[i], churn, &failures);
  gc_blocking_end();
  for (size_t i = 0; i < COUNT; i++) test_thread_join(&threads[i]);
  cr_assert_eq(failures, 0);
  test_heap_close();
}

static void *end_attached(void *is_blocking) {
  gc_error error;
  if (!gc_thread_attach(&error)) return NULL;
  gc_object *object = gc_allocate(1, 0, 0);
  if (is_blocking) gc_blocking_begin();
  return object;
}

Test(threads, that_end_attached_hold_up_no_collection) {
  TEST_HEAP("heap=16M");
  for (uintptr_t is_blocking = 0; is_blocking < 2; is_blocking++) {
    pthread_t thread;
    void *allocated;
    gc_blocking_begin();
    cr_assert_eq(pthread_create(&thread, NULL, end_attached, (void *)is_blocking), 0);
    pthread_join(thread, &allocated);
    gc_blocking_end();
    cr_assert_not_null(allocated);
    cr_assert_eq(threads_count(), 1);
    gc_collect();
  }
  test_heap_close();
}

#include <gclab/startup.h>

#include <criterion/criterion.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

static char calls[16];

#define RECORDER(letter)                                                                           \
  static void call_##letter(void) {                                                                \
    calls[strlen(calls)] = #letter[0];                                                             \
  }
RECORDER(a)
RECORDER(b)
RECORDER(x)
RECORDER(y)
RECORDER(p)
RECORDER(q)

static void register_p(void) {
  gc_atexit(call_p);
}

Test(startup, callbacks_run_newest_first_and_terminators_last_in_reverse) {
  gc_callback *const initializers[] = {call_a, register_p, call_b};
  gc_callback *const terminators[] = {call_x, call_y};
  gc_begin(&(gc_environment){
      .initializers = initializers, initializers + 3, .terminators = terminators, terminators + 2});
  cr_expect_str_eq(calls, "ab");
  gc_atexit(register_p);
  gc_atexit(call_q);
  gc_end();
  cr_expect_str_eq(calls, "abqppyx");
  gc_end();
  cr_expect_str_eq(calls, "abqppyx");
}

Test(startup, terminators_run_last_and_once_whatever_came_before_the_begin_phase) {
  gc_callback *const terminators[] = {call_x, register_p};
  gc_environment environment = {.terminators = terminators, .terminators_end = terminators + 2};
  gc_atexit(call_q);
  gc_begin(&environment);
  gc_begin(&environment);
  gc_end();
  cr_expect_str_eq(calls, "qxp");
}

Test(startup, the_block_is_a_copy_of_what_the_loader_gave) {
  int client;
  gc_environment environment = {.clock_hz = 1410000000, .host_client = &client};
  gc_begin(&environment);
  environment.clock_hz = 0;
  cr_expect_eq(gc_published_environment()->clock_hz, 1410000000);
  cr_expect_eq(gc_published_environment()->host_client, &client);
}

static atomic_uint count;

static void count_call(void) {
  count++;
}

Test(startup, a_full_table_refuses_callbacks_and_loses_none) {
  gc_begin(&(gc_environment){0});
  unsigned accepted = 0;
  while (accepted < 1000 && gc_atexit(count_call)) accepted++;
  cr_expect(accepted >= 32 && accepted < 1000);
  gc_end();
  cr_expect_eq(count, accepted);
}

Test(startup, getenv_reads_only_the_published_block_and_whole_names) {
  static char *const variables[] = {"LONGER=1", "LONG=2=3", "EMPTY=", "BARE", NULL};
  setenv("OUTSIDE", "1", 1);
  gc_begin(&(gc_environment){.variables = variables});
  cr_expect_str_eq(gc_getenv("LONG"), "2=3");
  cr_expect_str_eq(gc_getenv("EMPTY"), "");
  cr_expect_null(gc_getenv("LON"));
  cr_expect_null(gc_getenv("BARE"));
  cr_expect_null(gc_getenv("OUTSIDE"));
}

static bool has_begun, has_ended;

static void note_begin(void) {
  has_begun = true;
}
GC_INITIALIZER(note_begin);

static void note_end(void) {
  has_ended = true;
}
GC_TERMINATOR(note_end);

Test(startup, the_host_finds_the_linkers_arrays_and_its_environment) {
  setenv("OUTSIDE", "1", 1);
  gc_host_begin();
  cr_expect(has_begun && !has_ended);
  cr_expect_str_eq(gc_getenv("OUTSIDE"), "1");
  cr_expect_eq(gc_published_environment()->clock_hz, 1000000000);
  gc_end();
  cr_expect(has_ended);
}

static unsigned meet_and_flag(unsigned thread, void *barrier) {
  pthread_barrier_wait(barrier);
  count++;
  return thread == 3 ? 4 : thread == 255 ? 1 : 0;
}

Test(startup, threads_run_together_and_their_results_are_ored, .timeout = 60) {
  pthread_barrier_t barrier;
  pthread_barrier_init(&barrier, NULL, 256);
  gc_begin(&(gc_environment){0});
  cr_assert(gc_host_start(256, meet_and_flag, &barrier, &(gc_error){0}));
  cr_expect_eq(count, 256);
  cr_expect_eq(gc_end(), 5);
}

static unsigned use_deep_stack(unsigned thread, void *context) {
  (void)thread, (void)context;
  volatile char frames[32 << 20];
  for (size_t i = sizeof frames; i > 0; i -= 4096) frames[i - 1] = 1;
  return frames[4095];
}

Test(startup, a_mutator_has_room_for_deep_recursion) {
  gc_begin(&(gc_environment){0});
  cr_assert(gc_host_start(1, use_deep_stack, NULL, &(gc_error){0}));
  cr_expect_eq(gc_end(), 1);
}

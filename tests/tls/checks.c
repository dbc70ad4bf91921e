#include "checks.h"

#include "tls/emit.h"

#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition) check(condition, #condition, __LINE__)

enum { REGISTERS = 32, LEAST_CALLER_SAVED = 9 };

static bool expects_offsets, expects_emitter;
static pthread_barrier_t meeting;

static void check(bool holds, const char *condition, int line) {
  if (holds) return;
  fprintf(stderr, "%s:%d: failed: %s\n", __FILE__, line, condition);
  exit(1);
}

static void check_reads(gc_tls_key key, const void *value) {
  CHECK(gc_tls_get(key) == value);
  CHECK(gc_tls_getter(key) == value);
  CHECK(*gc_tls_address(key) == value);
  if (expects_offsets) CHECK(GC_TLS_AT(gc_tls_offset(key)) == gc_tls_address(key));
}

static void check_writes(gc_tls_key key) {
  char values[3];
  gc_tls_set(key, &values[0]);
  check_reads(key, &values[0]);
  gc_tls_setter(key, &values[1]);
  check_reads(key, &values[1]);
  *gc_tls_address(key) = (void *)&values[2];
  check_reads(key, &values[2]);
  gc_tls_set(key, NULL);
}

// Does a loader's job for code that was emitted ahead of time.
static void link_callee(gc_tls_code *code, uintptr_t callee) {
  CHECK(memcmp(code->bytes + code->callee_at, &(uintptr_t){0}, sizeof callee) == 0);
  memcpy(code->bytes + code->callee_at, &callee, sizeof callee);
}

// False if no routine can use the register.
static bool check_emitted_with(gc_tls_key key, unsigned reg, gc_tls_target target) {
  gc_tls_code get = gc_tls_emit_get(key, reg, target), set = gc_tls_emit_set(key, reg, target);
  if (!get.length) return false;
  CHECK(get.is_call == (target == GC_TLS_ANY_PROCESS || !expects_offsets));
  CHECK(set.is_call == get.is_call);
  if (target == GC_TLS_ANY_PROCESS) {
    link_callee(&get, (uintptr_t)gc_tls_getter);
    link_callee(&set, (uintptr_t)gc_tls_setter);
  }
  gc_tls_routine getter = gc_tls_routine_new(&get, reg, 2);
  if (!getter.run) return false;
  gc_tls_routine setter = gc_tls_routine_new(&set, reg, 1);
  char value;
  void *left_in_register = setter.run(&value);
  CHECK(set.is_call || left_in_register == &value);
  check_reads(key, &value);
  CHECK(getter.run(NULL) == &value);
  gc_tls_set(key, NULL);
  CHECK(getter.run(&value) == NULL);
  gc_tls_routine_free(getter);
  gc_tls_routine_free(setter);
  return true;
}

static void check_emitted(gc_tls_key key, gc_tls_target target) {
  unsigned usable = 0;
  for (unsigned reg = 0; reg < REGISTERS; reg++) usable += check_emitted_with(key, reg, target);
  CHECK(expects_emitter ? usable >= LEAST_CALLER_SAVED : usable == 0);
  CHECK(gc_tls_emit_get(key, REGISTERS - 1, target).length == 0);
  CHECK(gc_tls_emit_set(key, REGISTERS, target).length == 0);
}

// Two threads run this at once. `shared_getter` is one emitted routine for both.
static void *check_thread(void *shared_getter) {
  const gc_tls_routine *getter = shared_getter;
  pthread_barrier_wait(&meeting);
  CHECK(gc_tls_reserve());
  char own[GC_TLS_KEY_COUNT];
  for (gc_tls_key key = 0; key < GC_TLS_KEY_COUNT; key++) {
    check_reads(key, NULL);
    check_writes(key);
    if (expects_emitter) check_emitted(key, GC_TLS_ANY_PROCESS);
    check_emitted(key, GC_TLS_THIS_PROCESS);
    gc_tls_set(key, &own[key]);
  }
  pthread_barrier_wait(&meeting);
  for (gc_tls_key key = 0; key < GC_TLS_KEY_COUNT; key++) check_reads(key, &own[key]);
  if (expects_emitter) CHECK(getter->run(NULL) == &own[GC_TLS_EMBEDDER]);
  return NULL;
}

static bool has_offset(gc_tls_key key) {
  return gc_tls_offset(key) != GC_TLS_NO_OFFSET;
}

static void check_two_threads(void) {
  // The other thread is older than the keys, and is not the one that the probe looked at.
  gc_tls_routine getter;
  pthread_t other;
  pthread_barrier_init(&meeting, NULL, 2);
  CHECK(pthread_create(&other, NULL, check_thread, &getter) == 0);
  CHECK(gc_tls_set_up(GC_TLS_COLLECTOR_KEYS) && gc_tls_set_up(GC_TLS_RUNTIME_KEYS));
  for (gc_tls_key key = 0; key < GC_TLS_KEY_COUNT; key++) CHECK(has_offset(key) == expects_offsets);
  gc_tls_code get = gc_tls_emit_get(GC_TLS_EMBEDDER, 0, GC_TLS_THIS_PROCESS);
  getter = gc_tls_routine_new(&get, 0, 1);
  check_thread(&getter);
  pthread_join(other, NULL);
  pthread_barrier_destroy(&meeting);
  gc_tls_routine_free(getter);
  gc_tls_free(GC_TLS_RUNTIME_KEYS);
  gc_tls_free(GC_TLS_COLLECTOR_KEYS);
}

static void check_groups_are_separate(void) {
  char mutator, embedder;
  CHECK(!has_offset(GC_TLS_MUTATOR) && !gc_tls_get(GC_TLS_MUTATOR));
  CHECK(gc_tls_set_up(GC_TLS_COLLECTOR_KEYS));
  CHECK(has_offset(GC_TLS_STRESS_SEED) == expects_offsets && !has_offset(GC_TLS_EMBEDDER));
  gc_tls_set(GC_TLS_MUTATOR, &mutator);

  CHECK(gc_tls_set_up(GC_TLS_RUNTIME_KEYS));
  gc_tls_set(GC_TLS_EMBEDDER, &embedder);
  CHECK(gc_tls_set_up(GC_TLS_RUNTIME_KEYS));
  check_reads(GC_TLS_EMBEDDER, &embedder);
  gc_tls_free(GC_TLS_RUNTIME_KEYS);
  CHECK(!has_offset(GC_TLS_EMBEDDER) && !gc_tls_get(GC_TLS_EMBEDDER));
  check_reads(GC_TLS_MUTATOR, &mutator);

  gc_tls_free(GC_TLS_COLLECTOR_KEYS);
  gc_tls_free(GC_TLS_COLLECTOR_KEYS);
  CHECK(!has_offset(GC_TLS_MUTATOR) && !gc_tls_get(GC_TLS_MUTATOR));
}

// With one system key left, the collector's two cannot be made, and must leave it for the runtime.
static void check_running_out_of_keys(void) {
#ifdef GC_TLS_PTHREAD
  pthread_key_t taken[PTHREAD_KEYS_MAX];
  size_t count = 0;
  while (count < PTHREAD_KEYS_MAX && pthread_key_create(&taken[count], NULL) == 0) count++;
  CHECK(count > 0 && pthread_key_delete(taken[--count]) == 0);
  CHECK(!gc_tls_set_up(GC_TLS_COLLECTOR_KEYS));
  CHECK(!gc_tls_address(GC_TLS_MUTATOR));
  CHECK(gc_tls_set_up(GC_TLS_RUNTIME_KEYS));
  gc_tls_free(GC_TLS_RUNTIME_KEYS);
  while (count) pthread_key_delete(taken[--count]);
#endif
}

void tls_checks_run(const char *expected) {
  expects_offsets = strcmp(expected, "offsets") == 0;
  expects_emitter = strcmp(expected, "no-platform") != 0;
  check_groups_are_separate();
  check_two_threads();
  check_running_out_of_keys();
  check_two_threads(); // On keys that have been used and freed.
}

#include "tests/zmark/gates.h"

#include "runtime/race.h"

#include <gclab/heap.h>

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_GATES = 32 };

struct gate {
  const char *pattern;
  void (*step)(void); // If set, the gate is for the test's own thread.
  const char *reached;
  bool is_forbidden, is_released;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static gate gates[MAX_GATES];
static size_t gate_count;
static __thread bool is_test_thread;

static _Noreturn void fail(const char *what, const char *point) {
  (void)fprintf(stderr, "%s: %s\n", what, point);
  abort();
}

static bool matches(const char *pattern, const char *point) {
  size_t length = strcspn(pattern, "*");
  return strncmp(pattern, point, length) == 0 && (pattern[length] || !point[length]);
}

static gate *find_gate(const char *point) {
  for (gate *each = gates; each < gates + gate_count; each++) {
    if (each->reached || !matches(each->pattern, point)) continue;
    if (each->is_forbidden) fail("reached a forbidden point", point);
    if ((each->step != NULL) == is_test_thread) return each;
  }
  return NULL;
}

static void pass(const char *point) {
  pthread_mutex_lock(&lock);
  gate *found = find_gate(point);
  void (*step)(void) = found ? found->step : NULL;
  if (found) {
    found->reached = point;
    pthread_cond_broadcast(&changed);
    while (!step && !found->is_released) pthread_cond_wait(&changed, &lock);
  }
  pthread_mutex_unlock(&lock);
  if (step) step();
}

void gates_begin(void) {
  is_test_thread = true;
  gate_count = 0;
  race_current_hook = pass;
}

static gate *add(gate added) {
  pthread_mutex_lock(&lock);
  if (gate_count == MAX_GATES) fail("too many gates", added.pattern);
  gate *place = &gates[gate_count++];
  *place = added;
  pthread_mutex_unlock(&lock);
  return place;
}

gate *hold_at(const char *point) {
  return add((gate){.pattern = point});
}

void on_reaching(const char *point, void (*step)(void)) {
  add((gate){point, .step = step});
}

void forbid(const char *point) {
  add((gate){point, .is_forbidden = true});
}

const char *await_without_safepoint(gate *closed) {
  pthread_mutex_lock(&lock);
  while (!closed->reached) pthread_cond_wait(&changed, &lock);
  pthread_mutex_unlock(&lock);
  return closed->reached;
}

const char *await(gate *closed) {
  gc_blocking_begin();
  const char *point = await_without_safepoint(closed);
  gc_blocking_end();
  return point;
}

void release(gate *closed) {
  pthread_mutex_lock(&lock);
  closed->is_released = true;
  pthread_cond_broadcast(&changed);
  pthread_mutex_unlock(&lock);
}

void require_reached(gate *closed) {
  pthread_mutex_lock(&lock);
  if (!closed->reached) fail("never reached", closed->pattern);
  pthread_mutex_unlock(&lock);
}

gate *advance(gate *closed, const char *point) {
  gate *next = hold_at(point);
  release(closed);
  await(next);
  return next;
}

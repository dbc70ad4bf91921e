#include "tests/support/test_heap.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static gc_options *options;
static const char *expected_fault;
static _Atomic uint64_t event_counts[GC_EVENT_CYCLE + 1];

static void die(const gc_error *error, void *context) {
  (void)context;
  if (expected_fault && strstr(error->message, expected_fault)) _exit((int)error->status);
  (void)fprintf(stderr, "%s\n", error->message);
  abort();
}

void test_expect_fatal(const char *fault) {
  expected_fault = fault;
}

static void count_event(const gc_event *event, void *context) {
  (void)context;
  event_counts[event->kind]++;
}

const gc_collector_info *test_collector(void) {
  static bool has_begun;
  if (!has_begun) gc_host_begin();
  has_begun = true;
  return gc_collector_at(0);
}

static bool scale_heap(gc_error *error) {
  uint64_t bytes = gc_options_number(options, "heap");
  if (bytes == 0) return true; // Automatic.
  if (test_collector_has(GC_RESERVES_HALF)) bytes *= 2;
  if (test_collector_has(GC_NEVER_COLLECTS)) {
    bytes *= NEVER_COLLECTED_SCALE;
    gc_options_default_to(options, "pretouch", false);
  }
  return gc_options_set(options, "heap", gc_size_format(bytes).text, error);
}

void test_heap_open(const char *const settings[]) {
  for (size_t kind = 0; kind <= GC_EVENT_CYCLE; kind++) event_counts[kind] = 0;

  const gc_collector_info *collector = test_collector();
  gc_error error = {0};
  options = gc_options_new();
  bool is_ready = gc_options_declare(options, gc_heap_options, &error) &&
                  gc_options_declare(options, collector->options, &error);
  for (; is_ready && *settings; settings++) {
    char *name = strndup(*settings, strcspn(*settings, "="));
    is_ready = gc_options_set(options, name, *settings + strlen(name) + 1, &error);
    free(name);
  }
  is_ready = is_ready && scale_heap(&error);
  gc_heap_config config = {collector->name, options, count_event, .on_fatal = die};
  if (!is_ready || !gc_heap_create(&config, &error) || !gc_thread_attach(&error)) die(&error, NULL);
}

void test_heap_close(void) {
  gc_thread_detach();
  gc_heap_destroy();
  gc_options_free(options);
}

uint64_t test_counter(const char *name) {
  gc_counter counters[GC_MAX_COUNTERS];
  for (size_t i = gc_heap_counters(counters); i-- > 0;)
    if (strcmp(counters[i].name, name) == 0) return counters[i].value;
  (void)fprintf(stderr, "there is no counter named %s\n", name);
  abort();
}

uint64_t test_event_count(gc_event_kind kind) {
  return event_counts[kind];
}

static void *run_attached(void *argument) {
  const test_thread *self = argument;
  gc_error error;
  if (!gc_thread_attach(&error)) die(&error, NULL);
  self->run(self->argument);
  gc_thread_detach();
  return NULL;
}

void test_thread_start(test_thread *started, void (*run)(void *), void *argument) {
  *started = (test_thread){.run = run, .argument = argument};
  if (pthread_create(&started->thread, NULL, run_attached, started) != 0) abort();
}

void test_thread_join(test_thread *joined) {
  gc_blocking_begin();
  pthread_join(joined->thread, NULL);
  gc_blocking_end();
}

#include "timeline.h"

#include "support.h"

#include <stdlib.h>
#include <sys/param.h>

enum { MMU_WIDTH_NS = 10 * 1000 * 1000 };

static void set_bound(timeline *events, uint64_t *bound, uint64_t ns) {
  pthread_mutex_lock(&events->lock);
  *bound = ns;
  pthread_mutex_unlock(&events->lock);
}

void timeline_open(timeline *events, uint64_t start_ns) {
  set_bound(events, &events->window.start, start_ns);
}

void timeline_close(timeline *events, uint64_t end_ns) {
  set_bound(events, &events->window.end, end_ns);
}

static uint64_t length(interval span) {
  return span.end - span.start;
}

static void add_locked(timeline *events, const gc_event *event) {
  interval whole = {event->start_ns, event->end_ns}, part = interval_clip(whole, events->window);
  if (event->kind == GC_EVENT_CYCLE) {
    events->cycles += whole.end > events->window.start && whole.end <= events->window.end;
  } else if (event->kind == GC_EVENT_PAUSE && length(part)) {
    events->pauses = memory_grow(events->pauses, events->pause_count, sizeof *events->pauses);
    events->pauses[events->pause_count++] = part;
    events->pause_cpu_ns +=
        (uint64_t)((unsigned __int128)event->cpu_ns * length(part) / length(whole));
  } else if (event->kind == GC_EVENT_STALL && length(part)) {
    events->stalls = memory_grow(events->stalls, events->stall_count, sizeof *events->stalls);
    events->stalls[events->stall_count++] = (timeline_stall){part, event->thread};
  }
}

void timeline_add(timeline *events, const gc_event *event) {
  if (event->kind == GC_EVENT_TASK || event->kind == GC_EVENT_STEP) return; // Within pauses.
  pthread_mutex_lock(&events->lock);
  add_locked(events, event);
  pthread_mutex_unlock(&events->lock);
}

static int by_length(const void *left, const void *right) {
  uint64_t a = length(*(const interval *)left), b = length(*(const interval *)right);
  return (a > b) - (a < b);
}

static int by_thread(const void *left, const void *right) {
  const timeline_stall *a = left, *b = right;
  return (a->thread > b->thread) - (a->thread < b->thread);
}

// Leaves the pauses merged.
static void summarize_pauses(timeline *events, timeline_metrics *metrics) {
  size_t count = events->pause_count;
  if (!count) return;
  qsort(events->pauses, count, sizeof *events->pauses, by_length);
  metrics->pauses = count;
  metrics->median_pause_ns = length(events->pauses[(count - 1) / 2]);
  metrics->max_pause_ns = length(events->pauses[count - 1]);

  events->pause_count = count = intervals_merge(events->pauses, count);
  metrics->pause_ns = intervals_overlap(events->pauses, count, events->window);
  metrics->mmu_10ms = intervals_mmu(events->pauses, count, events->window, MMU_WIDTH_NS);
}

// A mutator is stopped by every pause, and by its own stalls.
static void summarize_mutator(const timeline *events, const timeline_stall *stalls, size_t count,
                              timeline_metrics *metrics) {
  interval *stopped = memory_zeroed(count + events->pause_count, sizeof *stopped);
  for (size_t i = 0; i < count; i++) stopped[i] = stalls[i].span;
  count = intervals_merge(stopped, count); // One stall may be reported within another.
  for (size_t i = 0; i < count; i++) {
    uint64_t paused = intervals_overlap(events->pauses, events->pause_count, stopped[i]);
    metrics->stall_ns += length(stopped[i]) - paused;
    metrics->max_stall_ns = MAX(metrics->max_stall_ns, length(stopped[i]) - paused);
  }

  for (size_t i = 0; i < events->pause_count; i++) stopped[count++] = events->pauses[i];
  count = intervals_merge(stopped, count);
  double mmu = intervals_mmu(stopped, count, events->window, MMU_WIDTH_NS);
  metrics->mmu_10ms = MIN(metrics->mmu_10ms, mmu);
  free(stopped);
}

timeline_metrics timeline_summarize(timeline *events) {
  timeline_metrics metrics = {.wall_ns = length(events->window),
                              .cycles = events->cycles,
                              .pause_cpu_ns = events->pause_cpu_ns,
                              .mmu_10ms = 1};
  summarize_pauses(events, &metrics);

  timeline_stall *stalls = events->stalls;
  if (stalls) qsort(stalls, events->stall_count, sizeof *stalls, by_thread);
  for (size_t first = 0, next = 0; stalls && first < events->stall_count; first = next) {
    while (next < events->stall_count && stalls[next].thread == stalls[first].thread) next++;
    summarize_mutator(events, stalls + first, next - first, &metrics);
  }
  return metrics;
}

void timeline_release(timeline *events) {
  free(events->pauses);
  free(events->stalls);
}

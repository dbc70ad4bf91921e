// HotSpot's unified log, with its default decorations. The shape of the events picks the wording.
// A cycle within a pause reads as Parallel's does:
//
//   [0.093s][info][gc] GC(0) Pause Young (Allocation Failure) 64M->9M(256M) 7.712ms
//
// and any other as ZGC's:
//
//   [0.105s][info][gc] GC(1) Minor Collection (Allocation Rate)
//   [0.105s][info][gc,phases] GC(1) y: Pause Mark Start 0.011ms
//   [0.131s][info][gc,phases] GC(1) y: Concurrent Mark 25.902ms
//   [0.140s][info][gc] Allocation Stall (Thread-0) 3.120ms
//   [0.152s][info][gc] GC(1) Minor Collection (Allocation Rate) 200M(78%)->96M(38%) 0.047s
#include "event_log.h"

#include "hotspot.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct log_line {
  uint64_t ns;
  size_t order; // Among lines of one time.
  char *text;
} log_line;

typedef struct numbered_cycle {
  const gc_event *event;
  size_t number;
} numbered_cycle;

typedef struct log_writer {
  const event_log *log;
  log_line *lines;
  size_t line_count, cycle_count;
  numbered_cycle *latest; // The last concurrent cycle of each group.
  size_t group_count;
} log_writer;

// Takes `text`.
static void add_line(log_writer *self, uint64_t ns, char *text) {
  self->lines = memory_grow(self->lines, self->line_count, sizeof *self->lines);
  self->lines[self->line_count] = (log_line){ns, self->line_count, text};
  self->line_count++;
}

static double milliseconds(uint64_t start_ns, uint64_t end_ns) {
  return (double)(end_ns - start_ns) / 1e6;
}

static bool is_young(const gc_event *cycle) {
  return !strcmp(cycle->name, "young");
}

// "young and old mark start" is "Mark Start": HotSpot gives the generation as a prefix.
static gc_short_text title_of(const char *name) {
  static const char *const generations[] = {"young ", "old "};
  for (size_t i = 0; i < COUNT_OF(generations); i++) {
    const char *found = strstr(name, generations[i]);
    if (found) name = found + strlen(generations[i]);
  }
  gc_short_text title;
  snprintf(title.text, sizeof title.text, "%s", name);
  for (char *c = title.text; *c; c++)
    if (c == title.text || c[-1] == ' ') *c = (char)toupper((unsigned char)*c);
  return title;
}

static bool same_group(const gc_event *one, const gc_event *other) {
  return !strcmp(one->group ? one->group : "", other->group ? other->group : "");
}

static numbered_cycle *latest_of_group(log_writer *self, const gc_event *member) {
  for (size_t i = 0; i < self->group_count; i++)
    if (same_group(self->latest[i].event, member)) return &self->latest[i];
  return NULL;
}

// A pause or a phase that belongs to no completed cycle has no number.
static void add_part(log_writer *self, const gc_event *part) {
  const numbered_cycle *cycle = latest_of_group(self, part);
  char owner[48] = "";
  if (cycle && part->end_ns <= cycle->event->end_ns) {
    bool is_old = part->group && !strcmp(part->group, "old");
    snprintf(owner, sizeof owner, "GC(%zu) %c: ", cycle->number,
             is_old                   ? 'O'
             : is_young(cycle->event) ? 'y'
                                      : 'Y');
  }
  add_line(self, part->end_ns,
           text_format("[gc,phases] %s%s %s %.3fms", owner,
                       part->kind == GC_EVENT_PAUSE ? "Pause" : "Concurrent",
                       title_of(part->name).text, milliseconds(part->start_ns, part->end_ns)));
}

static gc_short_text occupancy(const gc_event *cycle, uint64_t bytes) {
  gc_short_text out;
  snprintf(out.text, sizeof out.text, "%" PRIu64 "M(%.0f%%)", bytes >> 20,
           100.0 * (double)bytes / (double)cycle->capacity);
  return out;
}

static void add_concurrent_cycle(log_writer *self, const gc_event *cycle) {
  numbered_cycle *latest = latest_of_group(self, cycle);
  if (!latest) {
    self->latest = memory_grow(self->latest, self->group_count, sizeof *self->latest);
    latest = &self->latest[self->group_count++];
  }
  *latest = (numbered_cycle){cycle, self->cycle_count++};
  char *title = text_format("[gc] GC(%zu) %s Collection (%s)", latest->number,
                            is_young(cycle) ? "Minor" : "Major",
                            cycle->is_forced ? "System.gc()" : "Allocation Rate");
  add_line(self, cycle->start_ns, title);
  add_line(self, cycle->end_ns,
           text_format("%s %s->%s %.3fs", title, occupancy(cycle, cycle->used_before).text,
                       occupancy(cycle, cycle->used_after).text,
                       milliseconds(cycle->start_ns, cycle->end_ns) / 1000));
}

static void add_stopped_cycle(log_writer *self, const gc_event *cycle, interval share) {
  add_line(self, share.end,
           text_format("[gc] GC(%zu) Pause %s (%s) %" PRIu64 "M->%" PRIu64 "M(%" PRIu64 "M) %.3fms",
                       self->cycle_count++, is_young(cycle) ? "Young" : "Full",
                       cycle->is_forced ? "System.gc()" : "Allocation Failure",
                       cycle->used_before >> 20, cycle->used_after >> 20, cycle->capacity >> 20,
                       milliseconds(share.start, share.end)));
}

// The cycles within a pause share all its time, so that a tool's total is the record's.
static void add_pause(log_writer *self, const gc_event *pause) {
  const gc_event *end = self->log->events + self->log->count, *last = NULL;
  uint64_t start_ns = pause->start_ns;
  for (const gc_event *next = pause + 1; next < end && next->start_ns < pause->end_ns; next++) {
    if (next->kind != GC_EVENT_CYCLE || next->end_ns > pause->end_ns) continue;
    if (last) add_stopped_cycle(self, last, (interval){start_ns, last->end_ns});
    if (last) start_ns = last->end_ns;
    last = next;
  }
  if (last)
    add_stopped_cycle(self, last, (interval){start_ns, pause->end_ns});
  else
    add_part(self, pause);
}

// HotSpot does not count the wait for a forced collection as a stall.
static void add_stall(log_writer *self, const gc_event *stall) {
  if (strstr(stall->name, "forced")) return;
  add_line(self, stall->end_ns,
           text_format("[gc] %s Stall (Thread-%u) %.3fms",
                       strstr(stall->name, "relocation") ? "Relocation" : "Allocation",
                       stall->thread, milliseconds(stall->start_ns, stall->end_ns)));
}

static int by_time(const void *left, const void *right) {
  const log_line *a = left, *b = right;
  if (a->ns != b->ns) return a->ns < b->ns ? -1 : 1;
  return (a->order > b->order) - (a->order < b->order);
}

void gc_log_write(const event_log *log, FILE *out) {
  log_writer self = {.log = log};
  add_line(&self, log->origin_ns,
           text_format("[gc] Using %s", hotspot_log_name(log->config->collector)));
  uint64_t paused_until_ns = 0;
  for (const gc_event *event = log->events; event < log->events + log->count; event++) {
    if (event->kind == GC_EVENT_PAUSE) {
      add_pause(&self, event);
      paused_until_ns = event->end_ns;
    } else if (event->kind == GC_EVENT_CYCLE && event->end_ns > paused_until_ns) {
      add_concurrent_cycle(&self, event);
    } else if (event->kind == GC_EVENT_PHASE) {
      add_part(&self, event);
    } else if (event->kind == GC_EVENT_STALL) {
      add_stall(&self, event);
    }
  }

  qsort(self.lines, self.line_count, sizeof *self.lines, by_time);
  for (size_t i = 0; i < self.line_count; i++) {
    fprintf(out, "[%.3fs][info]%s\n", milliseconds(log->origin_ns, self.lines[i].ns) / 1000,
            self.lines[i].text);
    free(self.lines[i].text);
  }
  free(self.lines);
  free(self.latest);
}

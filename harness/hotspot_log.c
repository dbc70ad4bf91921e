// Turns HotSpot's log into our events, so that the same code derives a peer's metrics. Each line is
// stamped, on our clock, with the time at which its subject ended:
//
//   [8211493027ns] Safepoint "ZMarkStartYoung", Time since last: 7 ns, ..., Total: 51200 ns
//   [8213105511ns] Allocation Stall (Thread-3) 12.345ms
//   [8219000340ns] GC(7) Pause Young (Allocation Failure) 96M->20M(245M) 11.207ms
#include "hotspot.h"

#include <stdlib.h>
#include <string.h>

typedef struct log_reader {
  timeline *events;
  uint64_t *cycle_ends; // By the number in "GC(7)": the time of its last line, or 0.
  size_t cycle_count;
} log_reader;

// What follows the first `marker` in `text`, or null.
static const char *after(const char *text, const char *marker) {
  const char *found = strstr(text, marker);
  return found ? found + strlen(marker) : NULL;
}

static void add_event(const log_reader *reader, gc_event_kind kind, uint64_t end_ns,
                      uint64_t length_ns, uint32_t thread) {
  timeline_add(reader->events, &(gc_event){.kind = kind,
                                           .thread = thread,
                                           .start_ns = end_ns - length_ns,
                                           .end_ns = end_ns});
}

static void note_cycle(log_reader *reader, size_t number, uint64_t ns) {
  while (reader->cycle_count <= number) {
    reader->cycle_ends = memory_grow(reader->cycle_ends, reader->cycle_count, sizeof(uint64_t));
    reader->cycle_ends[reader->cycle_count++] = 0;
  }
  reader->cycle_ends[number] = ns;
}

static void read_line(log_reader *reader, const char *line) {
  if (*line != '[') return;
  uint64_t ns = strtoull(line + 1, NULL, 10);
  const char *rest;
  if (after(line, "] Safepoint \"") && (rest = after(line, "Total: "))) {
    add_event(reader, GC_EVENT_PAUSE, ns, strtoull(rest, NULL, 10), 0);
  } else if ((rest = after(line, " Stall (Thread-")) && after(rest, ") ")) {
    add_event(reader, GC_EVENT_STALL, ns, (uint64_t)(strtod(after(rest, ") "), NULL) * 1e6 + 0.5),
              (uint32_t)strtoul(rest, NULL, 10));
  } else if ((rest = after(line, "] GC("))) {
    note_cycle(reader, strtoul(rest, NULL, 10), ns);
  }
}

void hotspot_read_log(char *log, timeline *events) {
  log_reader reader = {.events = events};
  while (log) read_line(&reader, strsep(&log, "\n"));
  for (size_t i = 0; i < reader.cycle_count; i++)
    add_event(&reader, GC_EVENT_CYCLE, reader.cycle_ends[i], 0, 0);
  free(reader.cycle_ends);
}

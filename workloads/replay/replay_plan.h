// What `replay` prepares: the tour of a dump and, with a GC log, how long its new objects live.
//
// A log gives three figures for the average young collection: the bytes in eden, in the survivor
// space afterwards, and promoted. So allocation is divided into classes, by how long it lives:
//
//   replacements   copies of the dump's objects, which live long enough to be promoted
//   long-lived     the same, for any promotion that so small a dump cannot supply
//   medium-lived   objects that live for one eden's worth of allocation, so they survive once
//   short-lived    objects that die at once
#ifndef WORKLOADS_REPLAY_PLAN_H
#define WORKLOADS_REPLAY_PLAN_H

#include "workloads/hprof/tour.h"
#include "workloads/registry.h"
#include "workloads/replay/gc_log.h"

enum { REPLAY_SHAPES = 256 };

// A class of objects that are not the dump's own.
typedef struct lifetime_class {
  double share;          // Of the allocated bytes.
  double lifetime_bytes; // How much is allocated while one lives.
} lifetime_class;

enum { LONG_LIVED, MEDIUM_LIVED, SURVIVING_CLASSES };

typedef struct replay_plan {
  tour *tour;
  uint64_t skipped_per_visited; // On average, after each run of replaced objects.

  young_totals program;                     // It has no collections if there is no log.
  double replaced_share, short_lived_share; // Of the allocated bytes.
  lifetime_class surviving[SURVIVING_CLASSES];
  // The shapes of the other objects: a sample of the dump's small ones. Each has at least one slot.
  struct replay_shape {
    uint32_t slots, data_bytes, bytes;
  } shapes[REPLAY_SHAPES];
} replay_plan;

// These are the hooks of a workload_info.
bool replay_plan_check(const gc_options *options, gc_error *error);
void *replay_plan_make(const gc_options *options, gc_error *error);
uint64_t replay_plan_default_ops(const void *prepared, const gc_options *options);
void replay_plan_report(const void *prepared, workload_report *figures);
void replay_plan_free(void *prepared);

#endif

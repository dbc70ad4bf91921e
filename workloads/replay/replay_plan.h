// What `replay` prepares: the tour of a dump and, with a GC log, how long its new objects live.
//
// A log gives three figures for the average young collection: the bytes in eden, in the survivor
// space afterwards, and promoted. So allocation is divided into three classes:
//
//   long-lived     copies that replace the dump's objects. They outlive any tenuring age.
//   medium-lived   objects that live for one eden's worth of allocation, so they survive once.
//   short-lived    objects that die at once.
#ifndef WORKLOADS_REPLAY_PLAN_H
#define WORKLOADS_REPLAY_PLAN_H

#include "workloads/hprof/tour.h"
#include "workloads/registry.h"
#include "workloads/replay/gc_log.h"

enum { REPLAY_SHAPES = 256 };

typedef struct replay_plan {
  tour *tour;
  uint64_t skipped_per_visited; // On average, after each run of replaced objects.

  young_totals program;            // It has no collections if there is no log.
  double long_share, medium_share; // Of the allocated bytes.
  double eden_bytes;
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

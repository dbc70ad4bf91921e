// An experiment with its names resolved and its values checked. It takes memory in proportion to
// the experiment's text, however many runs that asks for.
#ifndef HARNESS_EXPERIMENT_LINEUP_H
#define HARNESS_EXPERIMENT_LINEUP_H

#include "harness/experiment/grid.h"

// A workload, a case of one, or a member of a suite.
typedef struct lineup_workload {
  const workload_info *info;
  const char *name;
  json_t *section;       // Null if it has none.
  unsigned time_limit_s; // Of one run.
  grid cells;
} lineup_workload;

// A collector or a preset of one.
typedef struct lineup_entrant {
  const gc_collector_info *collector;
  const char *name;
  json_t *preset;     // Its section, or null.
  const json_t *item; // Where it is named.
  grid contenders;
} lineup_entrant;

// It borrows from the experiment.
typedef struct lineup {
  lineup_workload *workloads;
  lineup_entrant *entrants; // The first is the baseline. One may come twice.
  size_t workload_count, entrant_count;
  lineup_entrant reference; // Whose minimum heap is multiplied; no collector if none is.
  gc_options *options;      // experiment_options
} lineup;

// Release `field` even on failure.
bool lineup_make(lineup *field, experiment *question, gc_error *error);
void lineup_release(lineup *field);

// Part of lineup_make: refuses a value that a run would, and options that clash or reach no run.
bool lineup_check(const lineup *field, const experiment *question, gc_error *error);

#endif

// What to compare: the question, before it is expanded into runs.
#ifndef HARNESS_EXPERIMENT_H
#define HARNESS_EXPERIMENT_H

#include "catalog.h"
#include "support.h"

typedef struct experiment {
  const workload_info **workloads;
  const gc_collector_info **collectors; // The first is the baseline. One may come twice.
  size_t workload_count, collector_count;
  json_t *axes; // From each run option's name to the texts of its values.
  uint64_t invocations;
  unsigned time_limit_s; // Of one run.
} experiment;

// Start from {0}. Lists are separated by commas; spaces around an item do not count.
bool experiment_add_workloads(experiment *question, const char *list, gc_error *error);
bool experiment_add_collectors(experiment *question, const char *list, gc_error *error);
void experiment_set_axis(experiment *question, const char *option, const char *list);

// If none were added, adds the core workloads, and the collectors that are shown by default.
void experiment_add_defaults(experiment *question);

void experiment_release(experiment *question);

#endif

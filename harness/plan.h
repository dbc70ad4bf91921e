// An experiment expanded into checked runs, in the order in which they are made.
//
// A cell is a workload with one value on each axis that does not belong to a collector. A contender
// is a collector with one value on each of its own axes. An entry is a contender in a cell.
#ifndef HARNESS_PLAN_H
#define HARNESS_PLAN_H

#include "config.h"
#include "experiment.h"

enum { PLAN_MAX_RUNS = 1000000 };

typedef struct plan_contender {
  const gc_collector_info *collector;
  json_t *settings;
  char *label; // The collector's name, and whatever tells it from the others of that name.
} plan_contender;

typedef struct plan_cell {
  const workload_info *workload;
  json_t *settings;
  char *label; // The workload's name, and its place on each axis that has several values.
} plan_cell;

typedef struct plan {
  const experiment *question;
  plan_contender *contenders;
  plan_cell *cells;
  size_t contender_count, cell_count;
} plan;

typedef struct plan_run {
  const plan_cell *cell;
  const plan_contender *contender;
  size_t invocation; // From 0.
} plan_run;

// Fails on anything that a run would refuse as bad input. Release `runs` even on failure.
bool plan_make(plan *runs, const experiment *question, gc_error *error);
void plan_release(plan *runs);

size_t plan_run_count(const plan *runs);

// Each invocation passes over all the cells. A cell's contenders run back to back, and take turns
// to go first, so that drift in the machine falls on all of them alike.
plan_run plan_run_at(const plan *runs, size_t index);

// The run's options, less those that its collector lacks. Release `config` even on failure.
bool plan_configure(plan_run run, run_config *config, gc_error *error);

// What a results folder keeps of the plan.
json_t *plan_to_json(const plan *runs);

#endif

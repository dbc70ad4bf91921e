// Writing a results folder: plan.json, then one line of runs.jsonl for each run.
#ifndef HARNESS_RESULTS_H
#define HARNESS_RESULTS_H

#include "plan.h"

typedef struct results {
  char *folder;
  int runs_file;
} results;

// Makes the folder, and refuses one that holds runs already. A null `folder` makes a new one under
// results/, named after the time. Close `out` even on failure.
bool results_create(results *out, const char *folder, const plan *runs, gc_error *error);

// The record is on disk when this returns.
bool results_append(const results *out, const json_t *record, gc_error *error);

void results_close(results *out);

#endif

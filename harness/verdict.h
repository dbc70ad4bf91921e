// Judges the records of a plan: whether every run finished, and whether all did the same work.
#ifndef HARNESS_VERDICT_H
#define HARNESS_VERDICT_H

#include "config.h"

// Start from {0}.
typedef struct verdict {
  json_t *first_answers; // From each piece of work to the first record that finished it.
  unsigned status_flags;
  size_t failures;
  gc_error worst; // The first failure of the worst kind; GC_OK if there was none.
} verdict;

// `record` has its "cell" and "contender". Fails if the run did, or if its checksum differs from an
// earlier one for the same work; the record is then marked as corrupt.
bool verdict_add(verdict *so_far, const workload_info *info, json_t *record, gc_error *error);
void verdict_release(verdict *so_far);

#endif

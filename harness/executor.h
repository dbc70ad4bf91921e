// Makes the runs of a plan, each in a fresh process, one at a time.
#ifndef HARNESS_EXECUTOR_H
#define HARNESS_EXECUTOR_H

#include "results.h"
#include "verdict.h"

// Checks that the machine has what the plan's peers need.
bool executor_prepare(const plan *runs, gc_error *error);

// A run that fails is recorded as what it was, and the rest go on. This fails only if the system
// refuses a process or the folder, or a run refuses its options.
bool executor_run(const plan *runs, const results *out, verdict *outcome, gc_error *error);

#endif

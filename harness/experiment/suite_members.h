// The members of a suite: an experiment's programs, each paired with its input.
#ifndef HARNESS_EXPERIMENT_SUITE_MEMBERS_H
#define HARNESS_EXPERIMENT_SUITE_MEMBERS_H

#include "harness/experiment/experiment.h"

// Returns an object from each member's name to its section, or null on failure. That section is a
// copy of `section`, which may be null, with one program and at most one input. Names begin with
// `name`.
json_t *suite_members(const workload_suite *suite, const char *name, json_t *section,
                      const json_t *general, gc_error *error);

#endif

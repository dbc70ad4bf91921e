// The files of a workload that has a workload_suite.
#ifndef HARNESS_RUN_SUITE_H
#define HARNESS_RUN_SUITE_H

#include "harness/base/support.h"
#include "workloads/registry.h"

// Whether the name ends with the suffix, in any letter case.
bool suite_has_suffix(const char *name, const char *suffix);

bool suite_is_folder(const char *path);

// For one run: refuses a folder, and gives the input its default.
bool suite_complete(const workload_suite *suite, gc_options *options, gc_error *error);

#endif

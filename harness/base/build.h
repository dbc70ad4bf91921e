// The build of this program, as a results folder records it.
#ifndef HARNESS_BASE_BUILD_H
#define HARNESS_BASE_BUILD_H

#include "harness/base/support.h"

// The "build" of plan.json. `jdk` may be null.
json_t *build_describe(const char *jdk);

// The variant that this variant's workloads were compiled for. It has the same fast paths.
const char *build_workloads_variant(const char *variant);

#endif

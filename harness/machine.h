// The machine and the build, as a results folder records them.
#ifndef HARNESS_MACHINE_H
#define HARNESS_MACHINE_H

#include "support.h"

// What changes from run to run: "started", "host" and the one-minute "load".
json_t *machine_moment(void);

// A line of machines.jsonl.
json_t *machine_describe(void);

// The "build" of plan.json. `jdk` may be null.
json_t *build_describe(const char *jdk);

#endif

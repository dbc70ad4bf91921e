// Compiles the C that a workload generates, with one variant's fast paths inlined, and loads it.
// The compiler is the one that built this program. What it makes is kept in the user's cache.
#ifndef HARNESS_RUN_GENERATED_CODE_H
#define HARNESS_RUN_GENERATED_CODE_H

#include "harness/base/support.h"

// Both return the address of the code's `workload_code`. The code stays loaded.

// Null unless the cache has it.
const void *generated_code_find(const char *source, const char *variant);

const void *generated_code_compile(const char *source, const char *variant, gc_error *error);

#endif

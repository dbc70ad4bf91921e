// `trees` on the fallback of thread-local storage: every allocation, frame and poll calls the
// getter to find its mutator. The difference between the two is what the fast path is worth.
#ifndef GC_TLS_CALL
#define GC_TLS_CALL
#endif
#include "workloads/workload.h"

// The same code, without its registration.
#pragma push_macro("WORKLOAD")
#undef WORKLOAD
#define WORKLOAD(...)
#include "workloads/trees.c" // NOLINT(bugprone-suspicious-include)
#pragma pop_macro("WORKLOAD")

WORKLOAD(.name = "trees_tls_call", .summary = "trees, with a call for each thread-local access",
         .standard_size = 21, .standard_ops = 1000000, .min_size = 1, .max_size = 30,
         .hints_deaths = true);

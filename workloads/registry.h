// The workloads, as the harness sees them. Each is compiled once per collector variant.
#ifndef WORKLOADS_REGISTRY_H
#define WORKLOADS_REGISTRY_H

#include <gclab/heap.h>

// The part of a mutator's instance that all workloads share.
typedef struct workload_state {
  uint64_t random;   // The generator's state.
  uint64_t checksum; // Everything folded so far.
  uint64_t size;
  const gc_options *options;
  void *prepared;   // What the workload's `prepare` made. All mutators have the same one.
  gc_error failure; // Set by a workload that found its data damaged or was refused memory.
  unsigned mutator; // From 0.

  // For a workload that starts threads of its own.
  gc_allocation_totals allocated_elsewhere; // By them, in the operations.
  size_t refused_bytes; // What one asked of a full heap. `failure` then has GC_OUT_OF_MEMORY.
} workload_state;

// Takes a workload's own figures into the record, under the workload's name. Dots in a path nest.
typedef struct workload_report {
  void (*add)(struct workload_report *self, const char *path, double value);
  // A caution for whoever reads the results. The record and the summary both give it.
  void (*note)(struct workload_report *self, const char *text);
  // A number from the rest of the record, such as "counters.bytes_copied". NaN if it has none.
  double (*measured)(struct workload_report *self, const char *path);
} workload_report;

// For a workload that runs a file, with a second file as its input. In an experiment the two
// options' lists pair up, and a folder stands for all its files with the first suffix. By default
// the second file is the one beside the first that differs only in its suffix.
typedef struct workload_suite {
  const char *option, *suffix, *input_option, *input_suffix;
} workload_suite;

typedef struct workload_info {
  const char *name;
  const char *summary;
  uint64_t standard_size, standard_ops;
  uint64_t standard_heap; // Bytes for a run that names no heap. 0 means GC_DEFAULT_HEAP_BYTES.
  uint64_t min_size, max_size;
  bool is_core;             // It has a Java twin, so outside peers also run it.
  bool is_default;          // It is compared when an experiment names no workloads.
  unsigned needs;           // Collector abilities, such as GC_WEAK_REFERENCES.
  bool hints_deaths;        // It calls gc_hint_dead on every object that it drops.
  bool is_executable;       // It has no phases: the harness runs a program of the user's.
  bool uses_integers;       // It needs the heap's option `integers`.
  const gc_option *options; // Its own, or null.

  // Each of these may be null. A text option that none of them names may be a file that is read.
  const char *stack_option;  // Gives the size of each mutator's stack.
  const char *output_option; // Names a file that the workload writes.
  const workload_suite *suite;

  // Each of these may be null. None may touch the heap.
  // A quick refusal of options that cannot work. A sweep calls it before any run.
  bool (*check)(const gc_options *options, gc_error *error);
  // Work that is done once, before the heap exists, such as reading a file. Null is failure.
  void *(*prepare)(const gc_options *options, gc_error *error);
  // Replaces `standard_ops`, unless it gives zero.
  uint64_t (*default_ops)(const void *prepared, const gc_options *options);
  void (*report)(const void *prepared, workload_report *report); // After a run that succeeded.
  void (*release)(void *prepared);

  // For a workload whose `prepare` generates C. The harness compiles that for the heap's variant
  // and loads it. It then gives `adopt_code` the address of the symbol `workload_code`. The C may
  // include the public headers, and those in a folder workloads/NAME/inline.
  const char *(*generated_source)(const void *prepared);
  void (*adopt_code)(void *prepared, const void *code);

  // Ends an instance however its run went, on its own attached thread. It must not allocate. May be
  // null.
  void (*tear_down)(workload_state *state);
} workload_info;

// The phases run on an attached thread that has no frames, and may end in its full-heap handler.
// After each call, `failure` says whether the instance can go on.
typedef struct workload {
  const workload_info *info;
  const char *variant;
  size_t state_bytes;
  void (*set_up)(workload_state *state);
  void (*operate)(workload_state *state, uint64_t first, uint64_t count); // Numbered from 1.
  void (*finish)(workload_state *state);
  struct workload *next;
} workload;

void workload_register(workload *compiled);

// The workloads in order of name, each once; null past the last.
const workload_info *workload_at(size_t index);

uint64_t workload_standard_heap(const workload_info *info);

// The copy of a workload that was compiled for a collector variant.
const workload *workload_find(const char *name, const char *variant);

// An instance to release with free(), or null if memory ran out.
workload_state *workload_state_new(const workload *compiled, uint64_t size, uint64_t seed,
                                   const gc_options *options, void *prepared);

#endif

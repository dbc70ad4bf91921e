// The heap's capacity: how much of its address range objects may occupy now. It is all of it,
// unless the option `heap` is `auto`.
#ifndef RUNTIME_SIZING_H
#define RUNTIME_SIZING_H

#include <gclab/options.h>

// The most that an automatic heap may grow to, on this machine and in this container.
size_t sizing_limit_bytes(void);

void sizing_reset(const gc_options *options);

size_t sizing_capacity(void);
size_t sizing_peak_capacity(void);

// What a collection found. Only those that free the memory that mutators wait for should report.
typedef struct sizing_sample {
  size_t retained_bytes; // Still in use, with any request that is waiting.
  size_t consumed_bytes; // Taken into use since the last sample.
  uint64_t collection_ns;
  uint64_t interval_ns; // Since the last sample, this collection included.
  bool is_concurrent;
} sizing_sample;

// Chooses and returns the capacity until the next sample. Calls must not overlap.
size_t sizing_choose(sizing_sample sample);

#endif

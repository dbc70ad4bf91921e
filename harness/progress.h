// Progress on standard error: a bar on a terminal, and otherwise one plain line for each run.
#ifndef HARNESS_PROGRESS_H
#define HARNESS_PROGRESS_H

#include <gclab/base.h>

typedef struct progress {
  size_t done, total;
  uint64_t start_ns;
  bool has_terminal;
} progress;

progress progress_start(size_t total);
void progress_begin_run(const progress *meter, const char *name);

// A failed run's line stays on a terminal too.
void progress_end_run(progress *meter, const char *name, const char *outcome, bool failed);

#endif

// A Scheme program that is ready to run, and one mutator's instance of it.
#ifndef SCHEME_INSTANCE_H
#define SCHEME_INSTANCE_H

#include "workloads/registry.h"
#include "workloads/scheme/compiler/compiler.h"
#include "workloads/scheme/text/whole_file.h"

// All mutators share it.
typedef struct scheme_program {
  const char *path;
  compiled_program compiled;
  const struct compiled_code *code; // Once the harness has built and loaded the C.
  whole_file input;
  const char *output_path; // May be null.
} scheme_program;

// These act on the calling thread's instance, and report a failure in `state`. The program is
// `state->prepared`.
void scheme_instance_begin(workload_state *state);

// Runs the program from its start, with new constants and global variables.
void scheme_instance_run(void);

// For the first mutator, once all have finished: puts the files that the program wrote on disk.
void scheme_instance_save_files(void);

// However the run went. It does nothing if no instance has begun.
void scheme_instance_end(void);

#endif

// Statistics and charts are the job of the Python package in scripts/.
#ifndef HARNESS_ANALYSIS_H
#define HARNESS_ANALYSIS_H

#include <gclab/base.h>

// Checks for a Python with the libraries, so that a lack is known before the runs and not after.
bool analysis_prepare(gc_error *error);

// Runs one of the package's commands on a results folder, and prints what it printed.
bool analysis_run(const char *action, const char *folder, gc_error *error);

#endif

#include "harness/run/suite.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool suite_has_suffix(const char *name, const char *suffix) {
  return strlen(name) > strlen(suffix) &&
         strcasecmp(name + strlen(name) - strlen(suffix), suffix) == 0;
}

bool suite_is_folder(const char *path) {
  struct stat status;
  return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool suite_complete(const workload_suite *suite, gc_options *options, gc_error *error) {
  const char *path = gc_options_text(options, suite->option);
  if (path && suite_is_folder(path))
    return gc_fail(error, GC_BAD_INPUT,
                   "'%.300s' is a folder; name one file, or use compare or sweep to run them all",
                   path);
  if (!path || !suite_has_suffix(path, suite->suffix) ||
      gc_options_given(options, suite->input_option))
    return true;
  char *input =
      text_format("%.*s%s", (int)(strlen(path) - strlen(suite->suffix)), path, suite->input_suffix);
  bool ok = access(input, F_OK) != 0 || gc_options_set(options, suite->input_option, input, error);
  free(input);
  return ok;
}

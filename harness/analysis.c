#include "analysis.h"

#include "process.h"

#include <stdio.h>
#include <stdlib.h>

static bool run_python(const char *const *words, size_t count, gc_error *error) {
  command_line line = {0};
  char *python = process_path_beside("scripts/python");
  command_line_add(&line, "%s", python);
  free(python);
  for (size_t i = 0; i < count; i++) command_line_add(&line, "%s", words[i]);

  process_result result;
  bool ok = process_run(&line, 0, &result, error);
  fputs(result.output, stdout);
  if (ok && result.exit_code != 0) {
    *error = process_explain(&result, "Python");
    ok = false;
  }
  process_release(&result);
  return ok;
}

bool analysis_prepare(gc_error *error) {
  const char *words[] = {"-c", "import gclab"};
  return run_python(words, COUNT_OF(words), error);
}

bool analysis_run(const char *action, const char *folder, gc_error *error) {
  const char *words[] = {"-m", "gclab", action, "--", folder};
  return run_python(words, COUNT_OF(words), error);
}

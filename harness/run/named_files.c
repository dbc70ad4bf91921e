#include "harness/run/named_files.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

named_files named_files_new(void) {
  return (named_files){json_object()};
}

named_files named_files_copy(const named_files *files) {
  return (named_files){json_copy(files->roles)};
}

void named_files_release(named_files *files) {
  json_decref(files->roles);
}

// Returns the role that the file has already, or null.
static const char *add(named_files *files, const char *role, const char *path) {
  struct stat file;
  if (!path || stat(path, &file) != 0 || !S_ISREG(file.st_mode)) return NULL;
  gc_short_text key;
  snprintf(key.text, sizeof key.text, "%ju:%ju", (uintmax_t)file.st_dev, (uintmax_t)file.st_ino);
  const json_t *earlier = json_object_get(files->roles, key.text);
  if (earlier) return json_string_value(earlier);
  char *words = text_format("%s '%.180s'", role, path);
  json_object_set_new(files->roles, key.text, text_to_json(words));
  free(words);
  return NULL;
}

void named_files_add_input(named_files *files, const char *role, const char *path) {
  add(files, role, path);
}

bool named_files_add_output(named_files *files, const char *role, const char *path,
                            gc_error *error) {
  const char *earlier = add(files, role, path);
  return !earlier ||
         gc_fail(error, GC_BAD_INPUT,
                 "%s '%.180s' would overwrite %s, as they are one file; give each its own", role,
                 path, earlier);
}

void named_files_add_workload_inputs(named_files *files, const run_config *config) {
  const char *output = config->workload->output_option;
  for (const gc_option *option = config->workload->options; option && option->name; option++)
    if (option->type == GC_OPTION_TEXT && !(output && strcmp(option->name, output) == 0))
      add(files, "the workload's input", gc_options_text(config->options, option->name));
}

const char *named_files_workload_output(const run_config *config) {
  const char *output = config->workload->output_option;
  return output ? gc_options_text(config->options, output) : NULL;
}

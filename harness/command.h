// The subcommands of gclab, and the command line that each is given.
#ifndef HARNESS_COMMAND_H
#define HARNESS_COMMAND_H

#include "support.h"

typedef struct arguments {
  const char **words; // Those that are not options.
  size_t word_count;
  gc_options *options; // The command's own.
  json_t *settings;    // Run options: from each proper name to its text, which is not yet checked.
  bool wants_help;
} arguments;

typedef struct command {
  const char *name;
  const char *usage; // What follows the name.
  const char *summary;
  const char *details; // The rest of its help.
  const gc_option *options;
  bool takes_run_options;
  size_t max_words;
  bool (*execute)(const arguments *given, gc_error *error);
} command;

extern const command command_list, command_run, command_compare;

// Flushes standard output, prints the error if there is one, and returns the exit code.
int command_conclude(const gc_error *outcome);

// `argv` holds what follows the command's name and ends with a null. An option is `--name value`,
// `--name=value` or `--set name=value`; a flag may also be `--name` or `--no-name`. The last one
// wins. Release `parsed` even on failure.
bool arguments_parse(const command *chosen, char *const *argv, arguments *parsed, gc_error *error);
void arguments_release(arguments *parsed);

#endif

// gclab run: one workload under one collector.
#include "command.h"
#include "hotspot.h"
#include "measure.h"
#include "record.h"

#include <stdlib.h>
#include <unistd.h>

static const gc_option options[] = {
    {"collector", GC_OPTION_TEXT, NULL, 0, 0, NULL, NULL,
     "The collector or outside peer; required"},
    {"json", GC_OPTION_FLAG, NULL, 0, 0, "off", NULL, "Print the run's record as one JSON object"},
    {0},
};

// Prints the record, and fails as its run did.
static bool show(const json_t *record, const arguments *given, gc_error *error) {
  gc_status status = status_from_name(record_text(record, "status"));
  if (gc_options_number(given->options, "json")) {
    char *line = record_line(record);
    fputs(line, stdout);
    free(line);
  } else if (status == GC_OK) {
    record_print_summary(record, stdout);
  }
  return status == GC_OK || gc_fail(error, status, "%s", record_text(record, "message"));
}

// Other threads are still running, so no exit handler may.
static void show_and_exit(json_t *record, const void *given) {
  gc_error error = {0};
  show(record, given, &error);
  _exit(command_conclude(&error));
}

static bool run_configured(const run_config *config, const arguments *given, gc_error *error) {
  json_t *record = hotspot_is_peer(config->collector)
                       ? hotspot_run(config, error)
                       : measure_run(config, show_and_exit, given, error);
  bool ok = record && show(record, given, error);
  json_decref(record);
  return ok;
}

static bool execute(const arguments *given, gc_error *error) {
  if (!given->word_count)
    return gc_fail(error, GC_BAD_INPUT, "run needs a workload; `gclab list` names them");
  const workload_info *info = catalog_find_workload(given->words[0], error);
  if (!info) return false;
  const char *name = gc_options_text(given->options, "collector");
  if (!name)
    return gc_fail(error, GC_BAD_INPUT, "run needs a collector; add, for example, --collector %s",
                   catalog_collector_at(0)->name);
  const gc_collector_info *collector = catalog_find_collector(name, error);
  if (!collector) return false;

  run_config config;
  bool ok = config_init(&config, info, collector, error) &&
            config_apply(&config, given->settings, error) && run_configured(&config, given, error);
  config_release(&config);
  return ok;
}

const command command_run = {
    .name = "run",
    .usage = "WORKLOAD --collector NAME [OPTION]...",
    .summary = "Run one workload under one collector",
    .details =
        "It exits with 0 on success, 1 if the system refused something, 2 on bad input, 3 if "
        "the live data does not fit the heap, and 4 if the heap was found damaged.",
    .options = options,
    .takes_run_options = true,
    .max_words = 1,
    .execute = execute,
};

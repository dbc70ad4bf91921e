#include "executor.h"

#include "hotspot.h"
#include "process.h"
#include "progress.h"
#include "record.h"

#include <stdlib.h>

bool executor_prepare(const plan *runs, gc_error *error) {
  for (size_t i = 0; i < runs->contender_count; i++)
    if (hotspot_is_peer(runs->contenders[i].collector)) return hotspot_prepare(error);
  return true;
}

static command_line run_command(const run_config *config) {
  command_line line = {0};
  const char *words[] = {
      PROCESS_SELF, "run", config->workload->name, "--collector", config->collector->name,
      "--json"};
  for (size_t i = 0; i < COUNT_OF(words); i++) command_line_add(&line, "%s", words[i]);
  const gc_option *option;
  for (size_t i = 0; (option = gc_options_at(config->options, i)); i++) {
    if (!gc_options_given(config->options, option->name)) continue;
    gc_short_text number = gc_option_format(option, config_number(config, option->name));
    command_line_add(&line, "--%s=%s", option->name,
                     option->type == GC_OPTION_TEXT ? gc_options_text(config->options, option->name)
                                                    : number.text);
  }
  return line;
}

// A record counts only if the process then exited as the record says. Null if it refused to run.
static json_t *record_of(const process_result *result, const run_config *config, unsigned limit_s,
                         gc_error *error) {
  json_t *record = json_loads(result->output, 0, NULL);
  const char *status = record_text(record, "status");
  if (status && result->exit_code == (int)status_from_name(status)) return record;
  json_decref(record);

  gc_error reason = process_explain(result, "the run");
  if (result->exit_code == GC_BAD_INPUT) {
    gc_fail(error, GC_BAD_INPUT, "%s", reason.message);
    return NULL;
  }
  if (result->timed_out)
    gc_fail(&reason, GC_ERROR, "the run took over %u s; raise --time-limit", limit_s);
  record = record_new(config);
  record_set_failure(record, result->timed_out ? RECORD_TIMEOUT : RECORD_CRASH, reason.message);
  return record;
}

static json_t *run_in_process(plan_run run, unsigned limit_s, gc_error *error) {
  json_t *record = NULL;
  run_config config;
  if (plan_configure(run, &config, error)) {
    command_line line = run_command(&config);
    process_result result;
    if (process_run(&line, limit_s, &result, error))
      record = record_of(&result, &config, limit_s, error);
    process_release(&result);
  }
  config_release(&config);
  return record;
}

static void place_in_plan(json_t *record, plan_run run, size_t index) {
  record_set_count(record, "run", index);
  record_set_count(record, "invocation", run.invocation);
  json_object_set_new(record, "cell", json_string(run.cell->label));
  json_object_set_new(record, "contender", json_string(run.contender->label));
}

bool executor_run(const plan *runs, const results *out, verdict *outcome, gc_error *error) {
  progress meter = progress_start(plan_run_count(runs));
  bool ok = true;
  for (size_t index = 0; ok && index < meter.total; index++) {
    plan_run run = plan_run_at(runs, index);
    char *name = text_format("%s under %s", run.cell->label, run.contender->label);
    progress_begin_run(&meter, name);

    json_t *record = run_in_process(run, runs->question->time_limit_s, error);
    if (record) place_in_plan(record, run, index);
    gc_error failure = {.message = "not run"};
    bool passed = record && verdict_add(outcome, run.cell->workload, record, &failure);
    ok = record && results_append(out, record, error);

    char *elapsed = text_format("%.3f s", record_number(record, "wall_s"));
    progress_end_run(&meter, name, passed ? elapsed : failure.message, !passed);
    free(elapsed);
    free(name);
    json_decref(record);
  }
  return ok;
}

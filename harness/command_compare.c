// gclab compare: an experiment from the command line, its plan, the runs, and their analysis.
#include "analysis.h"
#include "command.h"
#include "executor.h"

static const gc_option options[] = {
    {"collectors", GC_OPTION_TEXT, NULL, 0, 0, NULL, NULL,
     "Collectors and outside peers, as A,B; the first is the baseline; by default gclab's "
     "headline collectors"},
    {"invocations", GC_OPTION_INTEGER, "runs", 1, PLAN_MAX_RUNS, "5", NULL,
     "Fresh processes for each collector and workload; an interval needs two"},
    {"time_limit", GC_OPTION_INTEGER, "seconds", 1, 1000000, "600", NULL,
     "End a run that takes longer, and record it as a time-out"},
    {"out", GC_OPTION_TEXT, NULL, 0, 0, NULL, NULL,
     "The folder for the runs and the chart; by default a new one under results/"},
    {0},
};

static bool read_experiment(const arguments *given, experiment *question, gc_error *error) {
  for (size_t i = 0; i < given->word_count; i++)
    if (!experiment_add_workloads(question, given->words[i], error)) return false;
  const char *collectors = gc_options_text(given->options, "collectors"), *name;
  if (collectors && !experiment_add_collectors(question, collectors, error)) return false;
  experiment_add_defaults(question);

  json_t *list;
  json_object_foreach (given->settings, name, list) {
    experiment_set_axis(question, name, json_string_value(list));
  }
  question->invocations = gc_options_number(given->options, "invocations");
  question->time_limit_s = (unsigned)gc_options_number(given->options, "time_limit");
  return true;
}

static bool run_and_analyze(const plan *runs, const char *folder, gc_error *error) {
  results out;
  verdict outcome = {0};
  bool ok = results_create(&out, folder, runs, error) &&
            executor_run(runs, &out, &outcome, error) && analysis_run("compare", out.folder, error);
  if (ok && outcome.failures)
    ok = gc_fail(error, outcome.worst.status, "%zu of %zu runs failed; %s", outcome.failures,
                 plan_run_count(runs), outcome.worst.message);
  verdict_release(&outcome);
  results_close(&out);
  return ok;
}

static bool execute(const arguments *given, gc_error *error) {
  experiment question = {0};
  plan runs = {0};
  bool ok = read_experiment(given, &question, error) && plan_make(&runs, &question, error) &&
            executor_prepare(&runs, error) && analysis_prepare(error) &&
            run_and_analyze(&runs, gc_options_text(given->options, "out"), error);
  plan_release(&runs);
  experiment_release(&question);
  return ok;
}

const command command_compare = {
    .name = "compare",
    .usage = "[WORKLOAD]... [OPTION]...",
    .summary = "Compare collectors in fresh, interleaved processes",
    .details = "It prints a table and draws a chart, by default for the core workloads. Any run "
               "option may be a list, such as --heap 256M,512M, and applies to the collectors that "
               "have it. It fails if a run does or if checksums differ.",
    .options = options,
    .takes_run_options = true,
    .max_words = SIZE_MAX,
    .execute = execute,
};

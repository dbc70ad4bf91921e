#include "plan.h"

#include "record.h"

#include <stdlib.h>

static bool too_many_runs(gc_error *error) {
  return gc_fail(error, GC_BAD_INPUT,
                 "that is over %d runs; give shorter lists or fewer invocations", PLAN_MAX_RUNS);
}

// In their usual spelling, each once. A bad value is kept for config_apply to refuse.
static json_t *distinct_values(const gc_option *option, const json_t *texts) {
  json_t *set = json_object();
  for (size_t i = 0; i < json_array_size(texts); i++) {
    const char *text = json_string_value(json_array_get(texts, i));
    uint64_t value;
    bool has_spelling =
        option->type != GC_OPTION_TEXT && gc_option_parse(option, text, &value, &(gc_error){0});
    json_object_set_new(set, has_spelling ? gc_option_format(option, value).text : text,
                        json_null());
  }
  return set;
}

// A point is {"settings": {NAME: TEXT}, "label": TEXT}.
static json_t *cross(const json_t *points, const char *name, json_t *values) {
  json_t *crossed = json_array(), *point, *unused;
  size_t i;
  const char *text;
  json_array_foreach (points, i, point) {
    json_object_foreach (values, text, unused) {
      json_t *next = json_deep_copy(point);
      json_object_set_new(json_object_get(next, "settings"), name, json_string(text));
      if (json_object_size(values) > 1)
        json_object_set_new(next, "label",
                            json_sprintf("%s %s=%s", record_text(point, "label"), name, text));
      json_array_append_new(crossed, next);
    }
  }
  return crossed;
}

// Every combination of values on the axes that the tables have; null if there are too many.
static json_t *expand(const char *label, const gc_option *const *tables, size_t table_count,
                      const json_t *axes) {
  json_t *points = json_pack("[{s:{}, s:s}]", "settings", "label", label);
  for (size_t i = 0; i < table_count; i++) {
    for (const gc_option *option = tables[i]; points && option && option->name; option++) {
      const json_t *texts = json_object_get(axes, option->name);
      if (!texts) continue;
      json_t *values = distinct_values(option, texts), *earlier = points;
      bool fits = json_array_size(earlier) * json_object_size(values) <= PLAN_MAX_RUNS;
      points = fits ? cross(earlier, option->name, values) : NULL;
      json_decref(earlier);
      json_decref(values);
    }
  }
  return points;
}

static bool add_cells(plan *runs, const workload_info *info, gc_error *error) {
  const gc_option *tables[] = {gc_heap_options, catalog_run_options, info->options};
  json_t *points = expand(info->name, tables, COUNT_OF(tables), runs->question->axes), *point;
  if (!points) return too_many_runs(error);
  size_t i;
  json_array_foreach (points, i, point) {
    runs->cells = memory_grow(runs->cells, runs->cell_count, sizeof *runs->cells);
    runs->cells[runs->cell_count++] =
        (plan_cell){info, json_incref(json_object_get(point, "settings")),
                    text_format("%s", record_text(point, "label"))};
  }
  json_decref(points);
  return true;
}

// Naming a collector twice compares it with itself, which shows the machine's noise.
static bool add_contenders(plan *runs, size_t index, gc_error *error) {
  const gc_collector_info *collector = runs->question->collectors[index];
  unsigned copy = 1;
  for (size_t i = 0; i < index; i++) copy += runs->question->collectors[i] == collector;
  char *name =
      copy > 1 ? text_format("%s#%u", collector->name, copy) : text_format("%s", collector->name);
  json_t *points = expand(name, &collector->options, 1, runs->question->axes), *point;
  free(name);
  if (!points) return too_many_runs(error);
  size_t i;
  json_array_foreach (points, i, point) {
    runs->contenders =
        memory_grow(runs->contenders, runs->contender_count, sizeof *runs->contenders);
    runs->contenders[runs->contender_count++] =
        (plan_contender){collector, json_incref(json_object_get(point, "settings")),
                         text_format("%s", record_text(point, "label"))};
  }
  json_decref(points);
  return true;
}

bool plan_configure(plan_run run, run_config *config, gc_error *error) {
  if (!config_init(config, run.cell->workload, run.contender->collector, error)) return false;
  json_t *settings = json_copy(run.contender->settings), *text;
  const char *name;
  json_object_foreach (run.cell->settings, name, text) {
    if (gc_options_find(config->options, name)) json_object_set(settings, name, text);
  }
  bool ok = config_apply(config, settings, error);
  json_decref(settings);
  return ok;
}

// Also strikes from `unused` each option that the run has.
static bool check_run(plan_run run, json_t *unused, gc_error *error) {
  run_config config;
  bool ok = plan_configure(run, &config, error);
  const gc_option *option;
  for (size_t i = 0; (option = gc_options_at(config.options, i)); i++)
    json_object_del(unused, option->name);
  config_release(&config);
  return ok;
}

static bool check_runs(const plan *runs, gc_error *error) {
  json_t *unused = json_copy(runs->question->axes);
  bool ok = true;
  for (size_t i = 0; ok && i < runs->cell_count * runs->contender_count; i++)
    ok = check_run(plan_run_at(runs, i), unused, error);
  if (ok && json_object_size(unused)) {
    const char *name = json_object_iter_key(json_object_iter(unused));
    ok = gc_fail(error, GC_BAD_INPUT,
                 "nothing compared has the option '%s', which belongs to %s; drop it", name,
                 catalog_option_owner(name));
  }
  json_decref(unused);
  return ok;
}

bool plan_make(plan *runs, const experiment *question, gc_error *error) {
  *runs = (plan){.question = question};
  for (size_t i = 0; i < question->workload_count; i++)
    if (!add_cells(runs, question->workloads[i], error)) return false;
  for (size_t i = 0; i < question->collector_count; i++)
    if (!add_contenders(runs, i, error)) return false;
  if (runs->cell_count * runs->contender_count > PLAN_MAX_RUNS / question->invocations)
    return too_many_runs(error);
  return check_runs(runs, error);
}

void plan_release(plan *runs) {
  for (size_t i = 0; i < runs->cell_count; i++) {
    json_decref(runs->cells[i].settings);
    free(runs->cells[i].label);
  }
  for (size_t i = 0; i < runs->contender_count; i++) {
    json_decref(runs->contenders[i].settings);
    free(runs->contenders[i].label);
  }
  free(runs->cells);
  free(runs->contenders);
}

size_t plan_run_count(const plan *runs) {
  return runs->cell_count * runs->contender_count * runs->question->invocations;
}

plan_run plan_run_at(const plan *runs, size_t index) {
  size_t place = index % runs->contender_count, group = index / runs->contender_count;
  size_t cell = group % runs->cell_count, invocation = group / runs->cell_count;
  return (plan_run){&runs->cells[cell],
                    &runs->contenders[(place + cell + invocation) % runs->contender_count],
                    invocation};
}

json_t *plan_to_json(const plan *runs) {
  json_t *cells = json_array(), *contenders = json_array();
  for (const plan_cell *cell = runs->cells; cell < runs->cells + runs->cell_count; cell++)
    json_array_append_new(cells, json_pack("{s:s, s:s, s:O}", "label", cell->label, "workload",
                                           cell->workload->name, "settings", cell->settings));
  for (size_t i = 0; i < runs->contender_count; i++) {
    const plan_contender *contender = &runs->contenders[i];
    json_array_append_new(contenders,
                          json_pack("{s:s, s:s, s:s?, s:O}", "label", contender->label, "collector",
                                    contender->collector->name, "model",
                                    contender->collector->model, "settings", contender->settings));
  }
  return json_pack("{s:i, s:s, s:I, s:I, s:o, s:o}", "format", RECORD_FORMAT, "gclab",
                   GCLAB_VERSION, "invocations", (json_int_t)runs->question->invocations,
                   "time_limit_s", (json_int_t)runs->question->time_limit_s, "cells", cells,
                   "contenders", contenders);
}

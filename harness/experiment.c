#include "experiment.h"

#include <stdlib.h>
#include <string.h>

// An empty item stays, so that it is refused as a name or a value.
static json_t *split(const char *list) {
  json_t *items = json_array();
  char *copy = text_format("%s", list);
  for (char *rest = copy, *item; (item = strsep(&rest, ","));) {
    item += strspn(item, " \t");
    for (char *end = item + strlen(item); end > item && strchr(" \t", end[-1]);) *--end = '\0';
    json_array_append_new(items, text_to_json(item));
  }
  free(copy);
  return items;
}

static bool add_workload(experiment *question, const char *name, gc_error *error) {
  const workload_info *info = catalog_find_workload(name, error);
  if (!info) return false;
  for (size_t i = 0; i < question->workload_count; i++)
    if (question->workloads[i] == info) return true;
  question->workloads = memory_grow(question->workloads, question->workload_count, sizeof(void *));
  question->workloads[question->workload_count++] = info;
  return true;
}

static bool add_collector(experiment *question, const char *name, gc_error *error) {
  const gc_collector_info *info = catalog_find_collector(name, error);
  if (!info) return false;
  question->collectors =
      memory_grow(question->collectors, question->collector_count, sizeof(void *));
  question->collectors[question->collector_count++] = info;
  return true;
}

static bool add_each(experiment *question, const char *list,
                     bool add(experiment *, const char *, gc_error *), gc_error *error) {
  json_t *names = split(list);
  bool ok = true;
  for (size_t i = 0; ok && i < json_array_size(names); i++)
    ok = add(question, json_string_value(json_array_get(names, i)), error);
  json_decref(names);
  return ok;
}

bool experiment_add_workloads(experiment *question, const char *list, gc_error *error) {
  return add_each(question, list, add_workload, error);
}

bool experiment_add_collectors(experiment *question, const char *list, gc_error *error) {
  return add_each(question, list, add_collector, error);
}

void experiment_set_axis(experiment *question, const char *option, const char *list) {
  if (!question->axes) question->axes = json_object();
  json_object_set_new(question->axes, option, split(list));
}

void experiment_add_defaults(experiment *question) {
  gc_error unused;
  if (!question->workload_count)
    for (size_t i = 0; workload_at(i); i++)
      if (workload_at(i)->is_core) add_workload(question, workload_at(i)->name, &unused);
  if (!question->collector_count)
    for (size_t i = 0; gc_collector_at(i); i++)
      if (gc_collector_at(i)->abilities & GC_SHOWN_BY_DEFAULT)
        add_collector(question, gc_collector_at(i)->name, &unused);
}

void experiment_release(experiment *question) {
  free(question->workloads);
  free(question->collectors);
  json_decref(question->axes);
}

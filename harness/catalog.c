#include "catalog.h"

#include "hotspot.h"

const gc_option catalog_run_options[] = {
    {"mutators", GC_OPTION_INTEGER, "threads", 1, 256, "1", NULL,
     "Threads that each run their own instance of the workload"},
    {"size", GC_OPTION_INTEGER, NULL, 1, INT64_MAX, NULL, NULL,
     "Scales the live set; `gclab list` gives each workload's default and range"},
    {"ops", GC_OPTION_INTEGER, "operations", 0, INT64_MAX, NULL, NULL,
     "Timed operations for each mutator; `gclab list` gives each workload's default"},
    {"rate", GC_OPTION_INTEGER, "operations/s", 1, 1000000000, NULL, NULL,
     "Start each mutator's operations on this schedule and measure latency; by default they run "
     "back to back"},
    {0},
};

const gc_collector_info *catalog_collector_at(size_t index) {
  size_t ours = 0;
  while (gc_collector_at(ours)) ours++;
  return index < ours ? gc_collector_at(index) : hotspot_at(index - ours);
}

const gc_collector_info *catalog_find_collector(const char *name, gc_error *error) {
  gc_nearest nearest = {.input = name};
  const gc_collector_info *collector;
  for (size_t i = 0; (collector = catalog_collector_at(i)); i++)
    if (gc_nearest_offer(&nearest, collector->name)) return collector;
  gc_nearest_fail(&nearest, "collector", error);
  return NULL;
}

const workload_info *catalog_find_workload(const char *name, gc_error *error) {
  gc_nearest nearest = {.input = name};
  const workload_info *info;
  for (size_t i = 0; (info = workload_at(i)); i++)
    if (gc_nearest_offer(&nearest, info->name)) return info;
  gc_nearest_fail(&nearest, "workload", error);
  return NULL;
}

const gc_option *catalog_search_table(const gc_option *table, gc_nearest *nearest) {
  for (const gc_option *option = table; option && option->name; option++)
    if (gc_nearest_offer(nearest, option->name)) return option;
  return NULL;
}

static const gc_option *find_option(gc_nearest *nearest, const char **owner) {
  const gc_option *option = catalog_search_table(gc_heap_options, nearest);
  if (!option) option = catalog_search_table(catalog_run_options, nearest);
  *owner = "gclab's own collectors";
  for (size_t i = 0; !option && gc_collector_at(i); i++) {
    option = catalog_search_table(gc_collector_at(i)->options, nearest);
    *owner = gc_collector_at(i)->name;
  }
  for (size_t i = 0; !option && workload_at(i); i++) {
    option = catalog_search_table(workload_at(i)->options, nearest);
    *owner = workload_at(i)->name;
  }
  return option;
}

const gc_option *catalog_find_option(gc_nearest *nearest) {
  const char *owner;
  return find_option(nearest, &owner);
}

const char *catalog_option_owner(const char *name) {
  const char *owner;
  return find_option(&(gc_nearest){.input = name}, &owner) ? owner : NULL;
}

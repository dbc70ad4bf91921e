#include "verdict.h"

#include "record.h"

#include <stdlib.h>
#include <string.h>

// All that a checksum may depend on. Heaps and collectors must not matter.
static char *describe_work(const workload_info *info, const json_t *options) {
  static const char *const parameters[] = {"size", "ops", "seed", "mutators"};
  json_t *work = json_pack("[s]", info->name);
  for (size_t i = 0; i < COUNT_OF(parameters); i++)
    json_array_append(work, json_object_get(options, parameters[i]));
  for (const gc_option *option = info->options; option && option->name; option++)
    json_array_append(work, json_object_get(options, option->name));
  char *text = record_line(work);
  json_decref(work);
  return text;
}

static bool check(verdict *so_far, const workload_info *info, json_t *record, gc_error *error) {
  const char *status = record_text(record, "status");
  if (status_from_name(status) != GC_OK)
    return gc_fail(error, status_from_name(status), "%s: %s", status,
                   record_text(record, "message"));

  if (!so_far->first_answers) so_far->first_answers = json_object();
  char *work = describe_work(info, json_object_get(record, "options"));
  const json_t *first = json_object_get(so_far->first_answers, work);
  if (!first) json_object_set(so_far->first_answers, work, record);
  free(work);
  const char *checksum = record_text(record, "checksum");
  if (!first || !strcmp(checksum, record_text(first, "checksum"))) return true;
  gc_fail(error, GC_CORRUPT, "checksum %s differs from the %s of %s; try --verify", checksum,
          record_text(first, "checksum"), record_text(first, "contender"));
  record_set_failure(record, status_name(GC_CORRUPT), error->message);
  return false;
}

bool verdict_add(verdict *so_far, const workload_info *info, json_t *record, gc_error *error) {
  if (check(so_far, info, record, error)) return true;
  so_far->failures++;
  so_far->status_flags |= status_flag(error->status);
  if (status_from_flags(so_far->status_flags) != so_far->worst.status)
    gc_fail(&so_far->worst, error->status, "%s under %s: %s", record_text(record, "cell"),
            record_text(record, "contender"), error->message);
  return false;
}

void verdict_release(verdict *so_far) {
  json_decref(so_far->first_answers);
}

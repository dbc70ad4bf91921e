#include "results.h"

#include "record.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static bool cannot_write(const results *out, gc_error *error) {
  return gc_fail(error, GC_ERROR, "cannot write results in '%.300s': %s; choose another --out",
                 out->folder, strerror(errno));
}

static char *dated_folder(void) {
  char date[32] = "";
  time_t now = time(NULL);
  strftime(date, sizeof date, "%Y-%m-%d-%H%M%S", localtime(&now));
  char *folder = text_format("results/%s", date);
  for (unsigned copy = 2; access(folder, F_OK) == 0; copy++) {
    free(folder);
    folder = text_format("results/%s-%u", date, copy);
  }
  return folder;
}

// Makes each folder on the way to a file.
static bool make_parents(char *path) {
  for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
    *slash = '\0';
    bool exists = mkdir(path, 0777) == 0 || errno == EEXIST;
    *slash = '/';
    if (!exists) return false;
  }
  return true;
}

static bool write_plan(const results *out, const plan *runs, gc_error *error) {
  char *path = text_format("%s/plan.json", out->folder);
  json_t *description = plan_to_json(runs);
  bool ok = json_dump_file(description, path, JSON_INDENT(2)) == 0 || cannot_write(out, error);
  json_decref(description);
  free(path);
  return ok;
}

bool results_create(results *out, const char *folder, const plan *runs, gc_error *error) {
  *out = (results){folder ? text_format("%s", folder) : dated_folder(), -1};
  if (!*out->folder) return gc_fail(error, GC_BAD_INPUT, "--out is empty; name a folder");
  char *path = text_format("%s/runs.jsonl", out->folder);
  if (make_parents(path))
    out->runs_file = open(path, O_WRONLY | O_APPEND | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  bool ok;
  if (out->runs_file >= 0)
    ok = write_plan(out, runs, error);
  else if (errno == EEXIST)
    ok = gc_fail(error, GC_BAD_INPUT, "'%.300s' holds results already; choose another --out",
                 out->folder);
  else
    ok = cannot_write(out, error);
  free(path);
  return ok;
}

bool results_append(const results *out, const json_t *record, gc_error *error) {
  char *line = record_line(record);
  bool ok = (dprintf(out->runs_file, "%s", line) >= 0 && fdatasync(out->runs_file) == 0) ||
            cannot_write(out, error);
  free(line);
  return ok;
}

void results_close(results *out) {
  if (out->runs_file >= 0) close(out->runs_file);
  free(out->folder);
}

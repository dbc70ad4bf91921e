#include "runtime/cgroup.h"

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static FILE *open_in(const char *folder, const char *name) {
  char path[2 * PATH_MAX];
  (void)snprintf(path, sizeof path, "%s/%s", folder, name);
  return fopen(path, "re");
}

// The number at `position` in a file of one line; not positive if it is missing or means no limit.
static long long read_number(const char *folder, const char *name, int position) {
  char text[64] = "";
  FILE *file = open_in(folder, name);
  if (!file) return 0;
  char *rest = fgets(text, sizeof text, file);
  (void)fclose(file);
  long long number = 0;
  for (int i = 0; rest && i <= position; i++) number = strtoll(rest, &rest, 10);
  return number;
}

static unsigned quota_in(const char *folder, bool is_version_2) {
  long long quota = read_number(folder, is_version_2 ? "cpu.max" : "cpu.cfs_quota_us", 0);
  long long period = is_version_2 ? read_number(folder, "cpu.max", 1)
                                  : read_number(folder, "cpu.cfs_period_us", 0);
  return quota > 0 && period > 0 ? (unsigned)((quota + period - 1) / period) : UINT_MAX;
}

static unsigned tightest_quota(const char *root, char *group, bool is_version_2) {
  unsigned tightest = UINT_MAX;
  for (;;) {
    char folder[PATH_MAX];
    (void)snprintf(folder, sizeof folder, "%s/sys/fs/cgroup%s%s", root, is_version_2 ? "" : "/cpu",
                   group);
    unsigned quota = quota_in(folder, is_version_2);
    if (quota < tightest) tightest = quota;
    char *last_part = strrchr(group, '/');
    if (!last_part) return tightest;
    *last_part = '\0';
  }
}

static bool lists_cpu(char *controllers) {
  for (const char *name; (name = strsep(&controllers, ","));)
    if (strcmp(name, "cpu") == 0) return true;
  return false;
}

unsigned cgroup_cpu_quota(const char *root) {
  unsigned tightest = UINT_MAX;
  FILE *groups = open_in(root, "proc/self/cgroup");
  if (!groups) return tightest;
  // Each line is ID:CONTROLLERS:PATH, and version 2 names no controllers.
  for (char line[PATH_MAX / 2]; fgets(line, sizeof line, groups);) {
    char *rest = line;
    strsep(&rest, ":");
    char *controllers = strsep(&rest, ":");
    char *group = strsep(&rest, "\n");
    if (!group) continue;
    bool is_version_2 = *controllers == '\0';
    if (!is_version_2 && !lists_cpu(controllers)) continue;
    unsigned quota = tightest_quota(root, group, is_version_2);
    if (quota < tightest) tightest = quota;
  }
  (void)fclose(groups);
  return tightest;
}

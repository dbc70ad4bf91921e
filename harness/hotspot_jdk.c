// Finding a JDK, and compiling the twin with it.
#include "hotspot.h"
#include "process.h"

#include <errno.h>
#include <fcntl.h>
#include <gclab/startup.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

// The first with generational ZGC alone and with compact object headers as a product feature.
#define OLDEST_JDK 25
#define HOW_TO_GET_A_JDK                                                                           \
  "run `micromamba create -p DIR -c conda-forge openjdk=" GC_QUOTE(                                \
      OLDEST_JDK) "`, or unpack one "                                                              \
                  "from https://jdk.java.net into DIR, and set JAVA_HOME=DIR"

char *hotspot_tool(const char *name) {
  const char *home = gc_getenv("JAVA_HOME");
  return home && *home ? text_format("%s/bin/%s", home, name) : text_format("%s", name);
}

// Beside the command or, where an installed one cannot write there, in the user's cache.
char *hotspot_class_path(void) {
  char *folder = process_path_beside(""), *path;
  const char *cache = gc_getenv("XDG_CACHE_HOME"), *home = gc_getenv("HOME");
  bool has_cache = cache && *cache == '/';
  if (access(folder, W_OK) == 0 || !(has_cache || home))
    path = text_format("%stwin", folder);
  else
    path = text_format("%s%s/gclab/twin-%s", has_cache ? cache : home, has_cache ? "" : "/.cache",
                       text_digest(folder, strlen(folder)).text);
  free(folder);
  return path;
}

static bool check_version(gc_short_text *full_version, gc_error *error) {
  char *java = hotspot_tool("java");
  command_line line = {0};
  command_line_add(&line, "%s", java);
  command_line_add(&line, "-fullversion"); // Answers without starting a virtual machine.
  process_result result;
  bool ok = process_run(&line, 0, &result, error);
  const char *found = strstr(result.errors, "version \"");
  const char *version = found ? strchr(found, '"') + 1 : "";
  snprintf(full_version->text, sizeof full_version->text, "%.*s", (int)strcspn(version, "\""),
           version);
  if (ok && strtol(version, NULL, 10) < OLDEST_JDK)
    ok = gc_fail(
        error, GC_BAD_INPUT,
        "HotSpot's collectors need JDK %d or later, but '%.200s' %s%.*s; " HOW_TO_GET_A_JDK,
        OLDEST_JDK, java, found ? "is " : "does not run", (int)strcspn(version, "\"+"), version);
  process_release(&result);
  free(java);
  return ok;
}

static bool is_up_to_date(int source, const char *classes) {
  char *path = text_format("%s/Twin.class", classes);
  struct stat written, compiled;
  bool is_fresh = fstat(source, &written) == 0 && stat(path, &compiled) == 0 &&
                  compiled.st_mtime > written.st_mtime;
  free(path);
  return is_fresh;
}

static bool compile(const char *source, const char *classes, gc_error *error) {
  char *javac = hotspot_tool("javac");
  const char *words[] = {javac, "--release", GC_QUOTE(OLDEST_JDK), "-d", classes, source};
  command_line line = {0};
  for (size_t i = 0; i < COUNT_OF(words); i++) command_line_add(&line, "%s", words[i]);
  process_result result;
  bool ok = process_run(&line, 0, &result, error);
  if (ok && result.exit_code != 0)
    ok = gc_fail(error, GC_ERROR, "cannot compile %s: %s", source,
                 process_explain(&result, "javac").message);
  process_release(&result);
  free(javac);
  return ok;
}

// Compiling within the measured process would leave javac in its heap, its JIT and its footprint.
static bool compile_if_stale(gc_error *error) {
  char *path = process_path_beside("scripts/hotspot/Twin.java"), *classes = hotspot_class_path();
  int source = open(path, O_RDONLY | O_CLOEXEC);
  bool ok = source >= 0 || gc_fail(error, GC_ERROR,
                                   "cannot read %s: %s; run gclab where make built or installed it",
                                   path, strerror(errno));
  if (source >= 0) {
    flock(source, LOCK_EX); // Another gclab may be compiling.
    ok = is_up_to_date(source, classes) || compile(path, classes, error);
    close(source);
  }
  free(classes);
  free(path);
  return ok;
}

bool hotspot_prepare(gc_short_text *version, gc_error *error) {
  return check_version(version, error) && compile_if_stale(error);
}

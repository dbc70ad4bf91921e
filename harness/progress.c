#include "progress.h"

#include <gclab/events.h>
#include <gclab/startup.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define ERASE_LINE "\r\033[K"

progress progress_start(size_t total) {
  const char *terminal = gc_getenv("TERM");
  bool is_dumb = terminal && !strcmp(terminal, "dumb");
  return (progress){0, total, gc_now_ns(), isatty(STDERR_FILENO) && !is_dumb};
}

static int terminal_columns(void) {
  struct winsize size;
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col : 80;
}

void progress_begin_run(const progress *meter, const char *name) {
  if (!meter->has_terminal) return;
  char bar[] = "------------------------", left[64] = "", line[256];
  memset(bar, '#', strlen(bar) * meter->done / meter->total);
  if (meter->done) {
    size_t each_ms = (gc_now_ns() - meter->start_ns) / 1000000 / meter->done;
    size_t seconds = each_ms * (meter->total - meter->done) / 1000;
    snprintf(left, sizeof left, ", %zu:%02zu left", seconds / 60, seconds % 60);
  }
  snprintf(line, sizeof line, "[%s] %zu/%zu%s  %s", bar, meter->done, meter->total, left, name);
  fprintf(stderr, ERASE_LINE "%.*s", terminal_columns() - 1, line); // A wrapped line would stay.
}

void progress_end_run(progress *meter, const char *name, const char *outcome, bool failed) {
  meter->done++;
  if (meter->has_terminal) fputs(ERASE_LINE, stderr);
  if (failed || !meter->has_terminal)
    fprintf(stderr, "[%zu/%zu] %s: %s\n", meter->done, meter->total, name, outcome);
}

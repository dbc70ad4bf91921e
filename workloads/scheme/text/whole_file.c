#include "workloads/scheme/text/whole_file.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static bool cannot_read(const char *path, const char *reason, gc_error *error) {
  return gc_fail(error, GC_BAD_INPUT, "cannot read '%.300s': %s", path, reason);
}

bool whole_file_read(const char *path, whole_file *file, gc_error *error) {
  struct stat status;
  if (stat(path, &status) != 0) return cannot_read(path, strerror(errno), error);
  if (!S_ISREG(status.st_mode)) return cannot_read(path, "it is not a regular file", error);
  if (status.st_size > WHOLE_FILE_MOST_BYTES)
    return cannot_read(path, "it is over the limit of 500 MiB", error);
  FILE *stream = fopen(path, "rbe");
  if (!stream) return cannot_read(path, strerror(errno), error);
  size_t length = (size_t)status.st_size;
  char *bytes = malloc(length + 1);
  bool ok = bytes && fread(bytes, 1, length, stream) == length;
  fclose(stream);
  if (ok) {
    *file = (whole_file){bytes, length};
    return true;
  }
  bool lacks_memory = !bytes;
  free(bytes);
  return lacks_memory ? gc_fail(error, GC_ERROR, "the system has no memory for '%.300s'", path)
                      : cannot_read(path, "it ended early", error);
}

void whole_file_clean_text(whole_file *file) {
  static const char mark[] = "\xEF\xBB\xBF";
  char *bytes = file->bytes;
  bool has_mark = file->length >= strlen(mark) && memcmp(bytes, mark, strlen(mark)) == 0;
  size_t kept = 0;
  for (size_t i = has_mark ? strlen(mark) : 0; i < file->length; i++)
    if (bytes[i] != '\r' || i + 1 == file->length || bytes[i + 1] != '\n') bytes[kept++] = bytes[i];
  file->length = kept;
}

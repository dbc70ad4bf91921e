// Reading a whole file into memory.
#ifndef SCHEME_WHOLE_FILE_H
#define SCHEME_WHOLE_FILE_H

#include <gclab/base.h>

// A position in a file must be a fixnum.
enum { WHOLE_FILE_MOST_BYTES = 500 << 20 };

typedef struct whole_file {
  char *bytes; // Release them with free().
  size_t length;
} whole_file;

// It must be a regular file, since each run of a sweep reads it again.
bool whole_file_read(const char *path, whole_file *file, gc_error *error);

// Removes a byte-order mark, and the carriage return of each CRLF.
void whole_file_clean_text(whole_file *file);

#endif

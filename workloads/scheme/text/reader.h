// The reader: from text to data. It reads programs for the compiler, and input for `read`.
#ifndef SCHEME_READER_H
#define SCHEME_READER_H

#include "workloads/scheme/text/arena.h"
#include "workloads/scheme/text/datum.h"

#include <stdbool.h>

enum { READER_MOST_DEPTH = 10000 }; // Of lists inside lists.

typedef struct reader {
  const char *next, *end;
  arena *memory;
  void (*on_error)(uint32_t line, const char *message); // It must not return.
  uint32_t line;
  unsigned depth;
  bool folds_case; // After #!fold-case.
} reader;

// The next datum, or null at the end of the text.
datum *reader_next(reader *source);

// Whether the text reads back as a symbol of the same name, with no vertical bars around it.
bool reader_is_plain_symbol(const char *text, size_t length);

#endif

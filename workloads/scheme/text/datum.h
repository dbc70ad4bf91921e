// A datum: Scheme data outside the collected heap. The reader makes them, the compiler takes them
// as source code, and the runtime turns them into heap objects for `quote` and `read`.
#ifndef SCHEME_DATUM_H
#define SCHEME_DATUM_H

#include <stddef.h>
#include <stdint.h>

typedef enum datum_kind {
  DATUM_EMPTY_LIST,
  DATUM_PAIR,
  DATUM_VECTOR,
  DATUM_BYTEVECTOR,
  DATUM_SYMBOL,
  DATUM_STRING,
  DATUM_NUMBER,
  DATUM_CHARACTER,
  DATUM_BOOLEAN,
} datum_kind;

typedef struct datum {
  datum_kind kind;
  uint32_t line; // Where it begins, from 1.
  union {
    struct { // A pair.
      struct datum *first, *rest;
    };
    struct datum *items; // A vector: the list of its elements.
    struct {             // A symbol, a string or a number in UTF-8, or a bytevector.
      const char *text;
      size_t length;
      struct identifier *identifier; // For the compiler: which name a symbol is.
    };
    uint32_t code; // A character's code point, or 1 for true and 0 for false.
  };
} datum;

// Goes through the pairs of a list, which need not be a proper one.
#define FOR_EACH_PAIR(pair, list)                                                                  \
  for (datum *pair = (list); pair->kind == DATUM_PAIR; pair = pair->rest)

// How many pairs the list has.
static inline size_t datum_length(const datum *list) {
  size_t length = 0;
  for (; list->kind == DATUM_PAIR; list = list->rest) length++;
  return length;
}

#endif

// Unicode characters, and their names in Scheme.
#ifndef SCHEME_CHARACTERS_H
#define SCHEME_CHARACTERS_H

#include <gclab/base.h>

enum { UTF8_MOST_BYTES = 4 };

// Makes the C library decode, classify and convert by Unicode on the calling thread. The functions
// below need that.
bool characters_use_unicode(gc_error *error);

static inline bool character_is_valid(int64_t code) {
  return code >= 0 && code <= 0x10FFFF && (code < 0xD800 || code > 0xDFFF);
}

// Decodes the character at `*next`, which is before `end`, and moves past it. A byte that begins no
// character gives U+FFFD.
uint32_t character_decode(const char **next, const char *end);

// Returns how many bytes it wrote.
size_t character_encode(uint32_t code, char bytes[UTF8_MOST_BYTES]);

// The name after #\ for such characters as the space; otherwise null.
const char *character_name(uint32_t code);
bool character_from_name(const char *name, uint32_t *code);

// The letter that follows a backslash for such characters as the newline; otherwise zero.
char character_escape(uint32_t code);
bool character_from_escape(char letter, uint32_t *code);

#endif

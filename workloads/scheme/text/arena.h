// An arena: memory that is taken in small pieces and freed all at once.
#ifndef SCHEME_ARENA_H
#define SCHEME_ARENA_H

#include <stddef.h>

// Set the first two fields, and leave the others zero.
typedef struct arena {
  size_t limit_bytes;
  void (*on_exhaustion)(void); // The limit is reached, or the system refused. It must not return.
  struct arena_block *blocks;
  char *next, *end;
  size_t taken_bytes;
} arena;

// Zeroed memory.
void *arena_take(arena *memory, size_t bytes) __attribute__((returns_nonnull));

// A copy of the bytes, with a terminating zero.
char *arena_copy_text(arena *memory, const char *text, size_t length);

// Frees everything. The arena can be used again.
void arena_clear(arena *memory);

#endif

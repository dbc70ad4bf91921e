#include "workloads/scheme/text/arena.h"

#include <gclab/base.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

typedef struct arena_block {
  struct arena_block *previous;
} arena_block;

// Blocks grow with the arena, so that reading one small datum stays cheap.
static void add_block(arena *memory, size_t least_bytes) {
  enum { FIRST_BYTES = 512, MOST_BYTES = 1 << 20 };
  size_t bytes = MAX(least_bytes, MIN(memory->taken_bytes + FIRST_BYTES, (size_t)MOST_BYTES));
  bool is_allowed = bytes <= memory->limit_bytes - memory->taken_bytes;
  arena_block *block = is_allowed ? calloc(1, sizeof *block + bytes) : NULL;
  if (!block) {
    memory->on_exhaustion();
    __builtin_unreachable();
  }
  block->previous = memory->blocks;
  memory->blocks = block;
  memory->taken_bytes += bytes;
  memory->next = (char *)(block + 1);
  memory->end = memory->next + bytes;
}

void *arena_take(arena *memory, size_t bytes) {
  bytes = gc_align_up(bytes, sizeof(void *));
  if (!memory->next || bytes > (size_t)(memory->end - memory->next)) add_block(memory, bytes);
  char *taken = memory->next;
  memory->next += bytes;
  return taken;
}

char *arena_copy_text(arena *memory, const char *text, size_t length) {
  return memcpy(arena_take(memory, length + 1), text, length);
}

void arena_clear(arena *memory) {
  for (arena_block *block; (block = memory->blocks); free(block)) memory->blocks = block->previous;
  *memory = (arena){.limit_bytes = memory->limit_bytes, .on_exhaustion = memory->on_exhaustion};
}

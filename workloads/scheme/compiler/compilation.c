#include "workloads/scheme/compiler/compilation.h"

#include <stdarg.h>

compilation the_compilation;

void *compilation_take(size_t bytes) {
  return arena_take(the_compilation.memory, bytes);
}

// The array is full whenever its count is zero or a power of two.
void *compilation_grow(void *items, size_t count) {
  if (count & (count - 1)) return items;
  void *larger = compilation_take((count ? 2 * count : 1) * sizeof(void *));
  return count ? memcpy(larger, items, count * sizeof(void *)) : larger;
}

void compilation_fail(uint32_t line, const char *format, ...) {
  char message[sizeof(gc_error){0}.message], place[16] = "";
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);
  if (line) snprintf(place, sizeof place, ":%u", line);
  gc_fail(the_compilation.error, GC_BAD_INPUT, "%.250s%s: %s", the_compilation.path, place,
          message);
  longjmp(the_compilation.on_error, 1);
}

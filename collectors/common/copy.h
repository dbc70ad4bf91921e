// Copying objects. Most are a few words, for which a call to memmove costs more than the copy.
#ifndef COMMON_COPY_H
#define COMMON_COPY_H

#include <gclab/base.h>

#include <string.h>

// `bytes` is a positive multiple of 8. If the ranges overlap, `to` is the lower.
GC_INLINE void copy_words(char *to, const char *from, size_t bytes) {
  enum { STEP = 16, CALL_ABOVE = 256 };
  if (GC_UNLIKELY(bytes < STEP || bytes > CALL_ABOVE)) {
    memmove(to, from, bytes);
    return;
  }
  // The last step may overlap the one before. It is read first, as the others may overwrite it.
  char last[STEP], step[STEP];
  memcpy(last, from + bytes - STEP, STEP);
  for (size_t offset = 0; offset + STEP < bytes; offset += STEP) {
    memcpy(step, from + offset, STEP);
    memcpy(to + offset, step, STEP);
    __asm__(""); // Keeps the compiler from turning this loop back into a call.
  }
  memcpy(to + bytes - STEP, last, STEP);
}

#endif

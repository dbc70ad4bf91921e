// Colored pointers. A slot holds an address and, below it, what is known about that address:
//
//   | 63 … 16 | 15 … 11 | 10 |  9  8 | 7 | 6 |  5   4  | 3   2 |  1   0  |
//   | address |         |  F | M old |   | U | M young | R old | R young |
//
//   R  Remap: the address is right as of that generation's latest relocation.
//   M  Mark: that generation's present marking has seen the slot, or has no need to.
//   F  Finalizable: it was seen only on a path that keeps nothing strongly alive.
//   U  Unremembered: the slot is in an old page, and a store to it must enter the remembered set.
//
// Exactly one bit of each pair is set. A phase change swaps which one is good, and so turns every
// pointer in the heap bad at once. Barriers test for bad bits, so an all-zero slot, the null of a
// new object, is always good.
#ifndef ZMARK_COLORS_H
#define ZMARK_COLORS_H

#include <gclab/object.h>

typedef uint64_t colored_pointer;

enum {
  COLOR_REMAP_YOUNG = 3 << 0,
  COLOR_REMAP_OLD = 3 << 2,
  COLOR_MARK_YOUNG = 3 << 4,
  COLOR_UNREMEMBERED = 1 << 6,
  COLOR_MARK_OLD = 3 << 8,
  COLOR_FINALIZABLE = 1 << 10,
  COLOR_REMAP = COLOR_REMAP_YOUNG | COLOR_REMAP_OLD,
  COLOR_ALL = 0x77f,
  COLOR_ADDRESS_SHIFT = 16,
};

// The colors that young and old marking look after lie in different bytes.
typedef enum color_byte { YOUNG_BYTE, OLD_BYTE } color_byte;

// Changed only in pauses, with the collector's own threads suspended too.
typedef struct zmark_palette {
  uint64_t good;      // What a store writes.
  uint64_t load_bad;  // The stale remap bits.
  uint64_t store_bad; // The stale mark bits, F and U.
} zmark_palette;

GC_EXPORT extern zmark_palette zmark_colors;

GC_INLINE gc_object *color_strip(colored_pointer pointer) {
  return (gc_object *)(pointer >> COLOR_ADDRESS_SHIFT);
}

GC_INLINE colored_pointer color_with(const gc_object *object, uint64_t colors) {
  return (uintptr_t)object << COLOR_ADDRESS_SHIFT | colors;
}

// The colors of `pointer`, with those in `improved` made good.
GC_INLINE uint64_t colors_improved(colored_pointer pointer, uint64_t improved) {
  return (pointer & COLOR_ALL & ~improved) | (zmark_colors.good & improved);
}

static inline void colors_set_good(uint64_t good) {
  uint64_t bad = COLOR_ALL & ~good;
  zmark_colors = (zmark_palette){good, bad & COLOR_REMAP, bad & ~(uint64_t)COLOR_REMAP};
}

static inline void colors_reset(void) {
  colors_set_good(0x115); // The lower bit of each pair.
}

static inline void colors_flip(uint64_t pairs) {
  colors_set_good(zmark_colors.good ^ pairs);
}

#endif

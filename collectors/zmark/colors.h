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
// A store sets exactly one bit of each pair. A phase change swaps which one is good, and so turns
// every pointer in the heap bad at once. Barriers test for bad bits, so a pair with neither bit is
// always good. The all-zero null of a new object relies on that. So does a pointer to an old object
// that a load has healed, which has no young remap bit.
#ifndef ZMARK_COLORS_H
#define ZMARK_COLORS_H

#include <gclab/object.h>

typedef uint64_t zmark_pointer;

enum {
  ZMARK_REMAP_YOUNG = 3 << 0,
  ZMARK_REMAP_OLD = 3 << 2,
  ZMARK_MARK_YOUNG = 3 << 4,
  ZMARK_UNREMEMBERED = 1 << 6,
  ZMARK_MARK_OLD = 3 << 8,
  ZMARK_FINALIZABLE = 1 << 10,
  ZMARK_REMAP = ZMARK_REMAP_YOUNG | ZMARK_REMAP_OLD,
  ZMARK_ALL_COLORS = 0x77f,
  ZMARK_ADDRESS_SHIFT = 16,
};

// Changed only in pauses, with the collector's own threads suspended too.
typedef struct zmark_palette {
  uint64_t good;      // What a store writes.
  uint64_t load_bad;  // The stale remap bits.
  uint64_t store_bad; // The stale mark bits, F and U.
} zmark_palette;

GC_EXPORT extern zmark_palette zmark_colors;

GC_INLINE gc_object *zmark_address(zmark_pointer pointer) {
  return (gc_object *)(pointer >> ZMARK_ADDRESS_SHIFT);
}

GC_INLINE zmark_pointer zmark_colored(const gc_object *object, uint64_t colors) {
  return (uintptr_t)object << ZMARK_ADDRESS_SHIFT | colors;
}

#endif

// The remembered set: a bit for each slot of an old page that may point to a young object.
//
// There are two bitmaps, which young mark start swaps. The marking then empties the *previous* one,
// while it and the write barrier fill the *current* one. A slot's bit goes through these states:
//
//             a store, or promotion            young mark start
//     clear ------------------------> current ------------------> previous
//       ^                              |   ^                         |
//       |             old relocation   |   |  the target is          | young marking
//       |                              v   |  still young            v
//       |                      forwarding  +--------------------- scanned
//       |                              |                           ^ |
//       |                              +------ young marking ------+ |
//       +------------------------------------------------------------+
//                          the target is old, or there is none
//
// When an old page is relocated its bits do not move with the objects. They go to the page's
// forwarding, where the next young marking finds them and forwards each slot itself. So it makes no
// difference whether an object moves before, during or after young mark start.
// marking/remembered_scan.c does the scan.
#ifndef ZMARK_REMEMBERED_H
#define ZMARK_REMEMBERED_H

#include "collectors/zmark/heap/pages.h"
#include "runtime/platform/cpu.h"

bool remembered_create(gc_error *error);
void remembered_destroy(void);

void remembered_add(const gc_slot *slot);
void remembered_prefetch(const gc_slot *slot); // Ahead of adding it.
bool remembered_holds(const gc_slot *slot);    // In the current bitmap.

// Remembers every slot of the marked objects of a page that is about to become old.
void remembered_add_page(size_t index);

// For a dead old page, between young cycles.
void remembered_forget_page(size_t index);

// In the pause that starts young marking.
void remembered_swap(void);

// Clears a granule's current bits, and gives a copy of them from table_new, or null if it had none.
uint64_t *remembered_take_current(size_t granule);

// A granule's previous bits, which the caller must clear, or null if it has none. No granule from
// the count on has any.
uint64_t *remembered_take_previous(size_t granule);
size_t remembered_previous_granule_count(void);

// For a loop over a granule's bits that has reached `block`, whose first word is at `slots`.
GC_INLINE void prefetch_slots_ahead(const uint64_t *bits, size_t block, const gc_slot *slots) {
  enum { BLOCKS_AHEAD = 4, SLOTS_PER_LINE = CACHE_LINE / sizeof(gc_slot) };
  uint64_t which = block + BLOCKS_AHEAD < blocks_per_granule() ? bits[block + BLOCKS_AHEAD] : 0;
  for (slots += (size_t)BLOCKS_AHEAD * WORD_BITS; which;
       which >>= SLOTS_PER_LINE, slots += SLOTS_PER_LINE)
    if (which % (1 << SLOTS_PER_LINE)) __builtin_prefetch(slots, 1);
}

#endif

// The remembered set: a bit for each slot of an old page that may point to a young object.
//
// There are two bitmaps. Young mark start swaps them: the marking then empties the previous one,
// while it and the store barrier fill the current one.
//
// When an old page is relocated its bits do not move with the objects. They go to the page's
// forwarding, where the next young marking finds them and forwards each slot itself. So it makes no
// difference whether an object moves before, during or after young mark start.
#ifndef ZMARK_REMEMBERED_H
#define ZMARK_REMEMBERED_H

#include "collectors/zmark/forwarding.h"

bool remembered_create(gc_error *error);
void remembered_destroy(void);

void remembered_add(const gc_slot *slot);

// In the pause that starts young marking.
void remembered_swap(void);

// In the pause that starts old relocation: no more bits will be set in the relocation set's pages.
void remembered_freeze(void);

// Moves an old page's bits to its forwarding, once. It must precede any reuse of the page, and the
// next swap.
void remembered_take_from_page(forwarding *from);

// For a dead old page, between young cycles.
void remembered_forget_page(size_t index);

// Remembers every slot of the marked objects of a page that is about to become old.
void remembered_add_page(size_t index);

// The previous set comes in parts that workers can share. Visiting a part empties it.
size_t remembered_part_count(void);
// Bit n of `which` stands for first[n].
typedef void slot_visitor(gc_slot *first, uint64_t which, void *context);
bool remembered_scan_part(size_t part, slot_visitor *visit,
                          void *context); // False if it was empty.

// In the pause that ends young marking.
void remembered_scan_done(void);

// For the verifier: false only if the next young marking is certain to miss the slot.
bool remembered_may_hold(const gc_slot *slot);

#endif

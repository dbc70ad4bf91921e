// Weak references, ephemerons and finalizers, beside running mutators. The shared reference
// processor does the bookkeeping.
//
// While a discovering marking runs, a weak load revives its target by marking it. From mark end
// until the dead references are cleared, resurrection is blocked: a weak load of an object that has
// no strong mark gives null.
//
// So a thread that keeps loading weak references keeps their targets alive through every marking.
// Before the heap counts as full, one marking therefore *holds* the mutators: each stalls at its
// safepoint from mark start to mark end, and no target can be revived.
#ifndef ZMARK_WEAK_H
#define ZMARK_WEAK_H

#include "collectors/zmark/marking/local_marks.h"
#include "runtime/threads/threads.h"

void weak_reset(void);

// In the pause that starts a discovering marking.
void weak_begin(generation *discovering);

// For the weak load barrier, which has read `target` from the slot. Returns what the program gets.
gc_object *weak_revive_or_hide(gc_slot *slot, gc_object *target, local_marks *marks);

// Whether a weak load may have revived an object since the latest discovering marking began.
bool weak_has_revived(void);

// Makes the next discovering marking hold the mutators.
void weak_hold_mutators_for_next_marking(void);
void weak_wait_while_mutators_are_held(struct mutator *self);

// Lets the forking thread run on, since no marking will end until that thread allocates.
void weak_reset_after_fork(void);

// After its workers have terminated. Marks the values of the ephemerons whose keys have strong
// marks, and says whether there were any. If so, marking must run again.
bool weak_resolve_ephemerons(generation *discovering);

// After its mark end: clear, unblock, handshake, enqueue. Then it merges the finalizable marks with
// the strong ones, since relocation must keep both. The caller must not have joined.
void weak_process(generation *discovering);

#endif

// The reference processor: weak references, ephemerons and finalizers, for every collector.
//
// A trace of the whole heap does not follow the slots of a weak object. It *discovers* the object
// and gives it to the processor. When the trace has run out of work, the collector calls, in this
// order:
//
//   1. references_resolve_ephemerons   keeps the value of each ephemeron whose key is strongly
//                                      reachable, which can make more keys reachable
//   2. references_find_some_due        and then keeps all that their objects reach
//   3. references_settle_part          clears every weak object whose target or key has died
//   4. references_make_finalizers_pending
//
// Step 3 comes before step 4, so that no finalizer finds its object still weakly reachable.
//
// Step 1 takes linear time. Trying every ephemeron again and again would be quadratic on a chain in
// which each value is the next key. So an ephemeron whose key is not yet reachable waits in a hash
// table, and a *watching* trace tells the processor of each object that it keeps.
#ifndef COMMON_REFERENCES_H
#define COMMON_REFERENCES_H

#include "collectors/common/metadata/work_stack.h"
#include "collectors/common/object_model.h"
#include "collectors/common/tracing/waiting_ephemerons.h"
#include "runtime/threads/handles.h"

#include <pthread.h>

// An *entry* is the address of a weak object. Its low three bits are the collector's.
GC_INLINE gc_slot *weak_entry_key(uintptr_t entry) {
  return gc_slots((gc_object *)(entry & ~(uintptr_t)(GC_ALIGNMENT - 1)));
}

GC_INLINE gc_slot *weak_entry_value(uintptr_t entry) {
  return weak_entry_key(entry) + 1;
}

// What the processor asks of a collector.
typedef struct reference_steps {
  // The slot's target if the trace has not found it strongly reachable. Otherwise null, as it is
  // for a slot that holds no reference.
  gc_object *(*dying_target)(gc_slot *slot, void *context);
  void (*clear)(gc_slot *slot);
  // May be null. Points a slot whose target survives at the target's new address.
  void (*update)(gc_slot *slot, void *context);
  // Adds an ephemeron's value to the work of the calling thread.
  void (*keep_value)(uintptr_t entry, void *context);
  // Does all that work on the calling thread, as a watching trace. It must also hand over the weak
  // objects that it discovers. False if the collection has been abandoned.
  bool (*trace_watching)(void *context);
  void *context;
} reference_steps;

typedef struct reference_processor {
  pthread_mutex_t lock;      // Guards the next two, and `due`, while several workers add to them.
  work_stack discovered;     // Every weak object. One that is settled serially may be here twice.
  work_stack new_ephemerons; // Those of them that are ephemerons, until they are examined.
  work_stack unresolved;     // Ephemerons whose keys were not yet reachable.
  work_stack ready;          // Ephemerons whose keys are, and whose values have yet to be kept.
  waiting_ephemerons waiting;
  work_stack due;                                         // Handles whose finalizers are due.
  _Atomic uint64_t weak_cleared, finalizers_made_pending; // Since the heap was created.
} reference_processor;

void references_init(reference_processor *self);
void references_destroy(reference_processor *self);

// Takes over the entries that one worker has discovered. Any worker may call it.
void references_add_discovered(reference_processor *self, work_stack *entries);

// One pass over the discovered and the unresolved ephemerons. It fills `ready`, for the collector
// to empty with an ordinary parallel trace, and says whether there is anything in it. A few such
// passes resolve most programs' ephemerons, so that little is left for the watching trace.
bool references_find_ready(reference_processor *self, const reference_steps *steps);

// Step 1, on the calling thread. It says whether it kept any value. A concurrent collector must
// call it again whenever it has marked anything since.
bool references_resolve_ephemerons(reference_processor *self, const reference_steps *steps);

// A watching trace calls this for each object that it keeps, with the address that slots still
// hold.
GC_INLINE void references_note_kept(reference_processor *self, const gc_object *object) {
  if (self->waiting.count > 0) waiting_ephemerons_release(&self->waiting, object, &self->ready);
}

// Step 2. It fills `due`. Each worker calls it, with the same scan. No key can become strongly
// reachable after this.
void references_find_some_due(reference_processor *self, const reference_steps *steps,
                              handle_scan *scan);

// Step 3. Workers settle each part of `discovered`, and then one thread ends the step.
size_t references_part_count(const reference_processor *self);
void references_settle_part(reference_processor *self, const reference_steps *steps, size_t part);
void references_end_settling(reference_processor *self);

// Step 4. The handles in `due` become strong roots.
void references_make_finalizers_pending(reference_processor *self);

// Writes the two counters that every collector with weak references has, and returns 2.
size_t references_list_counters(const reference_processor *self, gc_counter *counters);

#endif

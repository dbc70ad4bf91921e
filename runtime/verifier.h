// The heap verifier. It traces from the roots on its own, and knows a collector only by its table.
#ifndef RUNTIME_VERIFIER_H
#define RUNTIME_VERIFIER_H

#include <gclab/object.h>

// A summary of the strongly reachable graph that does not depend on addresses.
typedef struct heap_digest {
  uint64_t objects, bytes, hash;
} heap_digest;

// Null if all is well with a reachable object, else the fault.
typedef const char *object_check(const gc_object *object);

// Checks that every reachable object is allocated, well formed and apart from all others, that the
// collector accepts each of its slots, and that it passes `check` unless that is null. Damage is
// fatal, and the message says `when`. Call it in a pause, with every stack fixed and every buffer
// either retired or counted as allocated. Without the option `verify` it does nothing.
heap_digest verifier_check(const char *when, object_check *check);

// The same, and also that the graph is as it was earlier in the same pause.
void verifier_check_unchanged(const char *when, heap_digest before);

// verifier_check, for a collector that has no pause to call it from. It is a safepoint.
void verifier_check_in_own_pause(const char *when);

#endif

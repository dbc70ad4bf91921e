// Weak references and finalizers, beside running mutators.
//
// While a discovering marking runs, a weak load revives its target by marking it. From mark end
// until the dead references are cleared, resurrection is blocked: a weak load of an object that has
// no strong mark gives null.
#ifndef ZMARK_WEAK_H
#define ZMARK_WEAK_H

#include "collectors/zmark/generation.h"

// In the pause that starts a discovering marking.
void weak_begin(generation *discovering);

// After its mark end: clear, unblock, handshake, enqueue. Then it merges the finalizable marks with
// the strong ones, since relocation must keep both. The caller must have joined.
void weak_process(generation *discovering);

#endif

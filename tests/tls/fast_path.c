// Compiled to assembly only, in which the thread pointer must be used once: the second read is
// shared with the first, in spite of the store between them.
#include <gclab/mutator.h>

#ifdef __clang__ // It may take a store of any pointer to change every other.
typedef uintptr_t stored;
#else
typedef gc_frame *stored;
#endif

gc_frame *read_mutator_twice(stored *elsewhere);

gc_frame *read_mutator_twice(stored *elsewhere) {
  *elsewhere = (stored)gc_current_mutator()->watermark;
  return gc_current_mutator()->frame;
}

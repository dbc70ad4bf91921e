// SplitMix64 (Steele, Lea and Flood, OOPSLA 2014): the generator behind every seeded choice.
#ifndef GCLAB_RANDOM_H
#define GCLAB_RANDOM_H

#include "base.h"

GC_INLINE uint64_t gc_random_next(uint64_t *state) {
  uint64_t bits = *state += 0x9E3779B97F4A7C15;
  bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
  return bits ^ bits >> 31;
}

// `bound` is at most 2^32.
GC_INLINE uint64_t gc_random_below(uint64_t *state, uint64_t bound) {
  return (gc_random_next(state) >> 32) * bound >> 32;
}

#endif

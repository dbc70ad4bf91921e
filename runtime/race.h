// Race points: named places where another thread's step matters. Under --stress a thread yields
// there at random, and a test can run a step of its own there to force an interleaving.
#ifndef RUNTIME_RACE_H
#define RUNTIME_RACE_H

#include <gclab/base.h>

#include <stdatomic.h>

typedef void race_hook(const char *point);

extern _Atomic(race_hook *) race_current_hook;

static inline void race_point(const char *point) {
  race_hook *hook = atomic_load_explicit(&race_current_hook, memory_order_acquire);
  if (GC_UNLIKELY(hook)) hook(point);
}

void race_reset(bool stress, uint64_t seed);

// A number below `bound`, from the seed, for a collector's choices under --stress.
uint64_t race_random(uint64_t bound);

#endif

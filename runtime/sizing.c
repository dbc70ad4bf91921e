// The square-root rule (Kirisame, Shenoy and Panchekha, OOPSLA 2022).
//
// With E bytes of headroom, mutators that consume g bytes a second need a collection every E / g
// seconds. If one takes T, collections cost g × T / E of the running time, and one more byte saves
// g × T / E². That equals the price c of a byte when
//
//   E = √(g × T / c).
//
// Heaps that all follow it with the same c share a machine's memory as well as they could together.
#include "runtime/sizing.h"

#include "runtime/cgroup.h"
#include "runtime/heap.h"

#include <math.h>
#include <stdatomic.h>
#include <sys/resource.h>
#include <unistd.h>

enum { MIB = 1 << 20, FIRST_CAPACITY = 32 * MIB, MIN_HEADROOM = 16 * MIB };

// Of the memory there is, leaving the rest to side tables and the program.
static const double MEMORY_SHARE = 0.75;
// Collectors reserve up to twice the heap in addresses, and their tables some more.
static const double ADDRESS_SHARE = 0.25;
// Within the reach of 32-bit references. A larger heap has to be asked for.
static const double MAX_LIMIT = 30.0 * 1024 * MIB;
// However cheap collections seem, the headroom must clear the line at which a heap counts as full.
static const double MIN_HEADROOM_SHARE = 0.1;
static const double SHRINK_BELOW = 0.75;

static atomic_size_t capacity, peak_capacity;
static double price;         // The share of running time that a byte is worth.
static double smoothed_rate; // Bytes per nanosecond; zero before the first sample.

size_t sizing_limit_bytes(void) {
  double machine = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
  double limit = fmin(MEMORY_SHARE * fmin(machine, (double)cgroup_memory_limit("")), MAX_LIMIT);
  struct rlimit addresses;
  if (getrlimit(RLIMIT_AS, &addresses) == 0)
    limit = fmin(limit, ADDRESS_SHARE * (double)addresses.rlim_cur);
  return (size_t)fmax(floor(limit / MIB), 1) * MIB;
}

static size_t set_capacity(double wanted) {
  bool is_limited = !the_heap.is_resizable || wanted >= (double)the_heap.bytes;
  size_t bytes = is_limited ? the_heap.bytes : (size_t)wanted;
  if (bytes > peak_capacity) peak_capacity = bytes;
  return capacity = bytes;
}

void sizing_reset(const gc_options *options) {
  price = (double)gc_options_number(options, "memory_price") / 1e6 / MIB;
  smoothed_rate = 0;
  peak_capacity = 0;
  set_capacity(FIRST_CAPACITY);
}

size_t sizing_capacity(void) {
  return capacity;
}

size_t sizing_peak_capacity(void) {
  return peak_capacity;
}

size_t sizing_choose(sizing_sample sample) {
  double collection_ns = (double)sample.collection_ns;
  double running_ns = (double)sample.interval_ns - (sample.is_concurrent ? 0 : collection_ns);
  double rate = (double)sample.consumed_bytes / fmax(running_ns, 1e3);
  smoothed_rate = smoothed_rate > 0 ? (smoothed_rate + rate) / 2 : rate;

  double retained = (double)sample.retained_bytes, per_collection = smoothed_rate * collection_ns;
  double headroom =
      fmax(sqrt(per_collection / price), fmax(MIN_HEADROOM, MIN_HEADROOM_SHARE * retained));
  // A concurrent collection must start while there is room to allocate beside it.
  double wanted = retained + fmax(headroom, sample.is_concurrent ? per_collection : 0);
  // Memory that is given back has to be faulted in again, so the heap ignores a small fall.
  bool is_small_fall = wanted < (double)capacity && wanted > SHRINK_BELOW * (double)capacity;
  return is_small_fall ? capacity : set_capacity(wanted);
}

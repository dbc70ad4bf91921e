#include "collectors/zmark/page_allocator.h"

#include "collectors/zmark/counters.h"
#include "collectors/zmark/driver.h"
#include "collectors/zmark/pacer.h"
#include "collectors/zmark/pages.h"
#include "runtime/events.h"
#include "runtime/heap.h"
#include "runtime/threads.h"

#include <pthread.h>
#include <time.h>

// Relocation can do without a reserve, by compacting in place, but then mutators wait for it.
enum { RESERVE_HEAP_SHARE = 256 };

typedef struct stall {
  uint64_t number;
  size_t granules, granted;
  bool is_over;
  pthread_cond_t ended;
  struct stall *next;
} stall;

static struct page_allocator {
  pthread_mutex_t lock;
  // Invariant: the granules that are in use or `backed` add up to the heap's size, and no others
  // have memory behind them.
  region_map unused, backed;
  size_t usable, reserve;
  uint64_t allocated_bytes, stalls_begun;
  _Atomic uint64_t delivered_bytes;
  stall *stalls; // Oldest first.
  bool is_thrashing;
} allocator;

void allocator_create(void) {
  size_t usable = the_heap.bytes >> the_pages.granule_shift;
  allocator = (struct page_allocator){PTHREAD_MUTEX_INITIALIZER, .usable = usable,
                                      .reserve = usable / RESERVE_HEAP_SHARE};
  region_map_init(&allocator.unused, the_pages.granule_count);
  region_map_init(&allocator.backed, the_pages.granule_count);
  region_map_release(&allocator.unused, 0, the_pages.granule_count);
  region_map_release(&allocator.backed, 0, usable);
}

void allocator_destroy(void) {
  region_map_destroy(&allocator.unused);
  region_map_destroy(&allocator.backed);
}

// Takes a run at any unused addresses, and gives up as much memory elsewhere as it will fault in.
static size_t take_fresh_addresses(size_t granules) {
  size_t first = region_map_take(&allocator.unused, granules), unbacked = 0;
  if (first == NO_REGION) return NO_REGION;
  for (size_t i = first; i < first + granules; i++) {
    if (region_map_is_free(&allocator.backed, i))
      region_map_take_at(&allocator.backed, i);
    else
      unbacked++;
  }
  while (unbacked-- > 0)
    memory_discard(granule_start(region_map_take(&allocator.backed, 1)), granule_bytes());
  return first;
}

static size_t take(size_t granules, size_t reserve) {
  if (granules + reserve > allocator.backed.free_count) return NO_REGION;
  size_t first = region_map_take(&allocator.backed, granules);
  if (first == NO_REGION) return take_fresh_addresses(granules);
  for (size_t i = first; i < first + granules; i++) region_map_take_at(&allocator.unused, i);
  return first;
}

static size_t take_for_mutator(size_t granules) {
  size_t first = take(granules, allocator.reserve);
  if (first != NO_REGION) allocator.allocated_bytes += granules_to_bytes(granules);
  return first;
}

static allocator_status status(void) {
  size_t free_count = allocator.backed.free_count;
  size_t available = free_count > allocator.reserve ? free_count - allocator.reserve : 0;
  return (allocator_status){granules_to_bytes(allocator.usable - free_count),
                            granules_to_bytes(available),
                            allocator.allocated_bytes,
                            allocator.delivered_bytes,
                            allocator.stalls_begun,
                            allocator.stalls ? allocator.stalls->number : 0};
}

static bool is_hopeless(const stall *waiting, const allocator_status *before_last_resort) {
  return before_last_resort && waiting->number <= before_last_resort->stalls_begun &&
         allocator.allocated_bytes == before_last_resort->delivered_bytes;
}

// Ends stalls from the oldest on, while each can be served or is to be refused.
static void end_stalls(const allocator_status *before_last_resort) {
  for (stall *oldest; (oldest = allocator.stalls); allocator.stalls = oldest->next) {
    oldest->granted = take_for_mutator(oldest->granules);
    if (oldest->granted == NO_REGION && !is_hopeless(oldest, before_last_resort)) return;
    oldest->is_over = true;
    pthread_cond_signal(&oldest->ended);
  }
}

// Entered with the lock, which it releases.
static size_t stall_for(size_t granules) {
  stall self = {++allocator.stalls_begun, granules, .ended = PTHREAD_COND_INITIALIZER};
  stall **link = &allocator.stalls;
  while (*link) link = &(*link)->next;
  *link = &self;
  pthread_mutex_unlock(&allocator.lock);

  uint64_t start_ns = gc_now_ns();
  COUNTER_ADD(allocation_stalls, 1);
  driver_note_stall();
  gc_blocking_begin();
  pthread_mutex_lock(&allocator.lock);
  while (!self.is_over) pthread_cond_wait(&self.ended, &allocator.lock);
  pthread_mutex_unlock(&allocator.lock);
  pthread_cond_destroy(&self.ended);
  gc_blocking_end();
  pacer_note_wait(event_end(GC_EVENT_STALL, "allocation stall", mutator_current()->id, start_ns) -
                  start_ns);
  return self.granted;
}

static void delay(uint64_t delay_ns) {
  uint64_t start_ns = gc_now_ns();
  COUNTER_ADD(pacing_delays, 1);
  gc_blocking_begin();
  nanosleep(&(struct timespec){.tv_nsec = (long)delay_ns}, NULL);
  gc_blocking_end();
  pacer_note_wait(event_end(GC_EVENT_STALL, "pacing", mutator_current()->id, start_ns) - start_ns);
}

static size_t take_or_wait(size_t granules) {
  if (granules + allocator.reserve > allocator.usable) return NO_REGION;
  pthread_mutex_lock(&allocator.lock);
  size_t first = allocator.stalls ? NO_REGION : take_for_mutator(granules);
  if (first == NO_REGION && !allocator.is_thrashing) return stall_for(granules);
  if (first == NO_REGION) allocator.is_thrashing = false;
  allocator_status now = status();
  pthread_mutex_unlock(&allocator.lock);
  if (first == NO_REGION || the_settings.script) return first;

  // The granules are not a page yet, so a cycle that passes during a delay ignores them.
  pace advice = pacer_note_allocation(granules_to_bytes(granules), &now);
  if (advice.should_start_cycle) driver_request_cycle();
  if (advice.delay_ns) delay(advice.delay_ns);
  return first;
}

size_t allocator_take(size_t granules) {
  size_t first = take_or_wait(granules);
  if (first != NO_REGION) allocator.delivered_bytes += granules_to_bytes(granules);
  return first;
}

size_t allocator_take_for_relocation(void) {
  pthread_mutex_lock(&allocator.lock);
  size_t granule = take(1, 0);
  pthread_mutex_unlock(&allocator.lock);
  return granule;
}

void allocator_release(size_t first, size_t granules) {
  pthread_mutex_lock(&allocator.lock);
  region_map_release(&allocator.unused, first, granules);
  region_map_release(&allocator.backed, first, granules);
  end_stalls(NULL);
  pthread_mutex_unlock(&allocator.lock);
}

allocator_status allocator_report(void) {
  pthread_mutex_lock(&allocator.lock);
  allocator_status now = status();
  pthread_mutex_unlock(&allocator.lock);
  return now;
}

void allocator_refuse_stalls(const allocator_status *before) {
  pthread_mutex_lock(&allocator.lock);
  end_stalls(before);
  pthread_mutex_unlock(&allocator.lock);
}

void allocator_set_thrashing(bool is_thrashing) {
  pthread_mutex_lock(&allocator.lock);
  allocator.is_thrashing = is_thrashing;
  pthread_mutex_unlock(&allocator.lock);
}

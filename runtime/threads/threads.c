#include "runtime/threads/threads.h"

#include "runtime/allocation.h"
#include "runtime/events.h"
#include "runtime/platform/cpu.h"
#include "runtime/platform/memory_limits.h"
#include "runtime/platform/topology.h"
#include "runtime/race.h"
#include "runtime/threads/cancellation.h"
#include "runtime/threads/roots.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

typedef struct pause_request {
  safepoint_operation *operation;
  void *context;
  uint64_t start_ns, start_cpu_ns;
  const char *group;
  gc_purpose purpose;
  bool is_done;
} pause_request;

enum { TICKET_CONDITIONS = 512 };

#define THREADS_AT_START                                                                           \
  {.membership = PTHREAD_MUTEX_INITIALIZER,                                                        \
   .lock = PTHREAD_MUTEX_INITIALIZER,                                                              \
   .pause_ended = PTHREAD_COND_INITIALIZER,                                                        \
   .handshake_advanced = PTHREAD_COND_INITIALIZER,                                                 \
   .ticket_served = {[0 ... TICKET_CONDITIONS - 1] = PTHREAD_COND_INITIALIZER},                    \
   .fork_advanced = PTHREAD_COND_INITIALIZER}

// Lock order: `membership`, then `lock`. A pause holds `lock` throughout, so a thread that gets the
// lock knows that no pause is under way, and sees all that the last one wrote.
static struct threads {
  pthread_mutex_t membership, lock;
  pthread_cond_t pause_ended, handshake_advanced, fork_advanced;
  // A thread that waits for a count of served tickets uses the one that the count selects. With a
  // single one, each ticket would wake every thread that is giving way.
  pthread_cond_t ticket_served[TICKET_CONDITIONS];
  mutator *first; // Written under both locks.
  atomic_uint count;
  unsigned next_id, running;
  _Atomic(pause_request *) pause; // Requested, and waiting for `running` to reach zero.
  // A thread holds a ticket for as long as pauses may keep it waiting. See threads_give_way.
  _Atomic uint64_t tickets_issued, tickets_served;
  struct {
    mutator_visitor *visit; // Null if there is no handshake.
    void *context;
    atomic_uint owed;
  } handshake;
  // No pause runs while there are forks. A forking mutator goes on counting as running.
  unsigned forks, running_forks;
  atomic_bool is_stopping_for_fork;
} threads = THREADS_AT_START;

_Atomic uint64_t threads_begun_pauses;

void threads_reset(void) {
  threads.next_id = 0;
}

mutator *threads_first(void) {
  return threads.first;
}

unsigned threads_count(void) {
  return threads.count;
}

void threads_lock_membership(void) {
  pthread_mutex_lock(&threads.membership);
}

void threads_unlock_membership(void) {
  pthread_mutex_unlock(&threads.membership);
}

void threads_for_each(mutator_visitor *visit, void *context) {
  threads_lock_membership();
  FOR_EACH_MUTATOR (each) visit(each, context);
  threads_unlock_membership();
}

// Sequentially consistent for answer_without_lock.
static void set_must_poll(mutator *target, bool must_poll) {
  __atomic_store_n(&target->fast.must_poll, must_poll, __ATOMIC_SEQ_CST);
}

static void run_pause_if_all_stopped(void) {
  pause_request *pause = threads.pause;
  if (!pause || threads.running > 0 || threads.forks > 0) return;
  gc_event event = {.kind = GC_EVENT_PAUSE, .start_ns = pause->start_ns};
  threads_begun_pauses++;
  event.name = pause->operation(pause->context);
  event.group = pause->group;
  event.purpose = pause->purpose;
  event.cpu_ns = gc_cpu_ns() - pause->start_cpu_ns;
  pause->is_done = true;
  threads.pause = NULL;
  pthread_cond_broadcast(&threads.pause_ended);
  event.end_ns = gc_now_ns();
  event_emit(&event);
}

// True for the handshake's last visit.
static bool visit_for_handshake(mutator *self) {
  self->owes_handshake = false;
  threads.handshake.visit(self, threads.handshake.context);
  return --threads.handshake.owed == 0;
}

static void answer_handshake(mutator *self) {
  if (self->owes_handshake && visit_for_handshake(self))
    pthread_cond_broadcast(&threads.handshake_advanced);
}

// A running mutator answers a handshake by itself, so that many can answer at once. Only the last
// takes the lock. False if the mutator must also stop.
//
// The mutator clears its poll flag and then looks for a request to stop. A requester makes its
// request and then sets the flag. So either the mutator sees the request, or the flag ends up set.
// It clears the flag before it answers, because after the answer the next handshake may set the
// flag.
static bool answer_without_lock(mutator *self) {
  if (!self->owes_handshake) return false;
  set_must_poll(self, false);
  race_point("handshake: answering");
  if (visit_for_handshake(self)) {
    pthread_mutex_lock(&threads.lock);
    pthread_cond_broadcast(&threads.handshake_advanced);
    pthread_mutex_unlock(&threads.lock);
  }
  if (threads.pause || threads.is_stopping_for_fork) return false;
  if (the_heap.collector->resume) the_heap.collector->resume(self);
  return true;
}

static void stop_running(mutator *self) {
  answer_handshake(self);
  self->is_running = false;
  threads.running--;
  if (threads.is_stopping_for_fork) pthread_cond_signal(&threads.fork_advanced);
  run_pause_if_all_stopped();
}

static void wait_until_no_pause(void) {
  while (threads.pause || threads.is_stopping_for_fork)
    pthread_cond_wait(&threads.pause_ended, &threads.lock);
}

// Before the lock, since waiting for that is waiting for a pause too. Returns how many came before.
static uint64_t take_ticket(void) {
  return threads.tickets_issued++;
}

static void serve_ticket(void) {
  pthread_cond_broadcast(&threads.ticket_served[++threads.tickets_served % TICKET_CONDITIONS]);
}

static void take_ticket_and_lock(void) {
  take_ticket();
  pthread_mutex_lock(&threads.lock);
}

static void take_ticket_and_both_locks(void) {
  take_ticket();
  pthread_mutex_lock(&threads.membership);
  pthread_mutex_lock(&threads.lock);
}

static void start_running_and_unlock(mutator *self) {
  wait_until_no_pause();
  serve_ticket();
  self->is_running = true;
  threads.running++;
  set_must_poll(self, false);
  pthread_mutex_unlock(&threads.lock);
  if (the_heap.collector->resume) the_heap.collector->resume(self);
}

static void abandon_roots(mutator *self, bool with_callbacks);

// Cancellation unwinds the stack, which holds the frames and perhaps what callbacks refer to.
static void abandon_roots_of_cancelled_thread(void *unused) {
  (void)unused;
  mutator *self = mutator_current();
  self->has_cancel_handler = false; // The C library unlinks it.
  abandon_roots(self, true);
}

void mutator_test_cancel(void) {
  pthread_cleanup_push(abandon_roots_of_cancelled_thread, NULL);
  pthread_testcancel();
  pthread_cleanup_pop(false);
}

void gc_poll_slow(void) {
  mutator *self = mutator_running("gc_poll");
  {
    DEFER_CANCELLATION();
    if (!answer_without_lock(self)) {
      take_ticket_and_lock();
      stop_running(self);
      start_running_and_unlock(self);
    }
  }
  mutator_test_cancel();
}

// Counts are compared, so a later ticket can stand in for an earlier one, but only if the lock is
// changing hands anyway.
void threads_give_way(void) {
  if (threads.tickets_served >= threads.tickets_issued) return;
  mutator *self = mutator_current();
  DEFER_CANCELLATION();
  uint64_t earlier = take_ticket(); // Or the next to give way would not wait for this thread.
  pthread_mutex_lock(&threads.lock);
  stop_running(self);
  while (threads.tickets_served < earlier)
    pthread_cond_wait(&threads.ticket_served[earlier % TICKET_CONDITIONS], &threads.lock);
  start_running_and_unlock(self);
}

// The form of pthread_cleanup_push and pthread_cleanup_pop that can span two functions. The Linux
// Standard Base specifies them, but no header declares them.
// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
void _pthread_cleanup_push(struct _pthread_cleanup_buffer *buffer, void (*routine)(void *),
                           void *argument);
void _pthread_cleanup_pop(struct _pthread_cleanup_buffer *buffer, int execute);
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

static void remove_cancel_handler(mutator *self) {
  if (self->has_cancel_handler) _pthread_cleanup_pop(&self->cancel_handler, false);
  self->has_cancel_handler = false;
}

static void block(mutator *self) {
  pthread_mutex_lock(&threads.lock);
  stop_running(self);
  pthread_mutex_unlock(&threads.lock);
}

void gc_blocking_begin(void) {
  mutator *self = mutator_attached(__func__);
  if (self->blocking_depth == 0) {
    DEFER_CANCELLATION();
    block(mutator_running(__func__));
    // What the program waits in is likely a cancellation point, and a pause may then be running.
    self->has_cancel_handler = self->fast.frame || self->root_callbacks;
    if (self->has_cancel_handler)
      _pthread_cleanup_push(&self->cancel_handler, abandon_roots_of_cancelled_thread, NULL);
  }
  self->blocking_depth++;
}

void gc_blocking_end(void) {
  mutator *self = mutator_attached(__func__);
  if (self->blocking_depth == 0) heap_misuse(__func__, "outside a blocking region");
  if (--self->blocking_depth > 0) return;
  DEFER_CANCELLATION();
  remove_cancel_handler(self);
  take_ticket_and_lock();
  start_running_and_unlock(self);
}

static void request_pause(pause_request *pause) {
  pause->start_cpu_ns = gc_cpu_ns();
  pause->start_ns = gc_now_ns();
  threads.pause = pause;
  FOR_EACH_MUTATOR (each) set_must_poll(each, true);
  run_pause_if_all_stopped();
}

static void request_pause_and_wait(safepoint_operation *operation, void *context) {
  wait_until_no_pause();
  pause_request pause = {.operation = operation, .context = context};
  request_pause(&pause);
  while (!pause.is_done) pthread_cond_wait(&threads.pause_ended, &threads.lock);
}

bool safepoint_run_unless_forking(safepoint_operation *operation, void *context) {
  pause_request pause = {.operation = operation, .context = context};
  pthread_mutex_lock(&threads.lock);
  while (threads.pause && threads.forks == 0)
    pthread_cond_wait(&threads.pause_ended, &threads.lock);
  if (threads.forks == 0) request_pause(&pause);
  while (!pause.is_done && threads.forks == 0)
    pthread_cond_wait(&threads.pause_ended, &threads.lock);
  if (threads.pause == &pause) {
    threads.pause = NULL;
    pthread_cond_broadcast(&threads.pause_ended);
  }
  pthread_mutex_unlock(&threads.lock);
  return pause.is_done;
}

void safepoint_run(safepoint_operation *operation, void *context) {
  mutator *self = mutator_current();
  if (self) take_ticket();
  pthread_mutex_lock(&threads.lock);
  if (self) stop_running(self);
  request_pause_and_wait(operation, context);
  if (self)
    start_running_and_unlock(self);
  else
    pthread_mutex_unlock(&threads.lock);
}

void safepoint_describe(const char *group, gc_purpose purpose) {
  threads.pause->group = group;
  threads.pause->purpose = purpose;
}

uint64_t safepoint_requested_ns(void) {
  return threads.pause->start_ns;
}

void safepoint_run_unless_overtaken(safepoint_operation *operation, void *context) {
  mutator *self = mutator_current();
  take_ticket_and_lock();
  bool is_overtaken = threads.pause;
  stop_running(self);
  if (!is_overtaken) request_pause_and_wait(operation, context);
  start_running_and_unlock(self);
}

void handshake_run(mutator_visitor *visit, void *context) {
  pthread_mutex_lock(&threads.lock);
  while (threads.handshake.visit) pthread_cond_wait(&threads.handshake_advanced, &threads.lock);
  threads.handshake.visit = visit;
  threads.handshake.context = context;
  FOR_EACH_MUTATOR (each) {
    threads.handshake.owed++;
    each->owes_handshake = true;
    if (each->is_running && !each->is_forking)
      set_must_poll(each, true);
    else
      answer_handshake(each);
  }
  while (threads.handshake.owed > 0) pthread_cond_wait(&threads.handshake_advanced, &threads.lock);
  threads.handshake.visit = NULL;
  pthread_cond_broadcast(&threads.handshake_advanced);
  pthread_mutex_unlock(&threads.lock);
}

// A mutator that starts running takes a ticket.
uint64_t threads_note_quiet(void) {
  pthread_mutex_lock(&threads.lock);
  bool is_quiet = threads.running == 0 && threads.tickets_served == threads.tickets_issued;
  uint64_t note = is_quiet ? threads.tickets_served : THREADS_NOT_QUIET;
  pthread_mutex_unlock(&threads.lock);
  return note;
}

bool threads_are_quiet_since(uint64_t note) {
  return threads.tickets_issued == note;
}

// A thread that ended attached would hold up every later pause.
static void detach_ending_thread(void *own) {
  mutator *self = own;
  gc_tls_set(GC_TLS_MUTATOR, self); // The keys' own destructors may have run.
  gc_thread_detach();
}

static pthread_key_t attached_key;
static bool has_attached_key;

static void create_attached_key(void) {
  has_attached_key = pthread_key_create(&attached_key, detach_ending_thread) == 0;
}

static void detach_at_thread_exit(mutator *self) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, create_attached_key);
  if (has_attached_key) pthread_setspecific(attached_key, self);
}

bool gc_thread_attach(gc_error *error) {
  if (!the_heap.collector) return gc_fail(error, GC_BAD_INPUT, "there is no heap to attach to");
  if (mutator_current()) return gc_fail(error, GC_BAD_INPUT, "this thread is already attached");
  if (!gc_tls_reserve())
    return gc_fail(error, GC_ERROR, "the system has no memory for a thread's keys");
  DEFER_CANCELLATION();
  // On cache lines of its own, since the thread writes to it at every allocation.
  mutator *self = aligned_alloc(CACHE_LINE, gc_align_up(sizeof *self, CACHE_LINE));
  if (!self) return memory_refuse(error, "another mutator", sizeof *self);

  take_ticket_and_both_locks();
  *self = (mutator){.id = threads.next_id++, .next = threads.first};
  if (the_heap.collector->attach && !the_heap.collector->attach(self, error)) {
    serve_ticket();
    pthread_mutex_unlock(&threads.lock);
    pthread_mutex_unlock(&threads.membership);
    free(self);
    return false;
  }
  threads.first = self;
  threads.count++;
  pthread_mutex_unlock(&threads.membership);
  gc_tls_set(GC_TLS_MUTATOR, self);
  start_running_and_unlock(self);
  topology_bind_mutator(self->id);
  detach_at_thread_exit(self);
  return true;
}

static void drop_roots(mutator *self, bool with_callbacks) {
  self->fast.frame = NULL;
  if (with_callbacks) roots_remove_thread_callbacks(self);
}

// Ends with the thread stopped and both locks held, so no collector can be reading its roots. A
// running thread drops them before it stops, because they may have been unwound already.
static void drop_roots_and_take_both_locks(mutator *self, bool with_callbacks) {
  if (self->is_running) {
    drop_roots(self, with_callbacks);
    block(self);
  }
  take_ticket_and_both_locks();
  drop_roots(self, with_callbacks);
  __atomic_store_n(&self->fast.watermark, NULL, __ATOMIC_RELAXED);
}

static mutator *mutator_outside_pause(const char *caller) {
  mutator *self = mutator_attached(caller);
  return self->blocking_depth > 0 ? self : mutator_running(caller);
}

static void remove_mutator(mutator *leaving) {
  mutator_retire_tlab(leaving);
  if (the_heap.collector->detach) the_heap.collector->detach(leaving);
  mutator **link = &threads.first;
  while (*link != leaving) link = &(*link)->next;
  *link = leaving->next;
  threads.count--;
}

void gc_thread_detach(void) {
  mutator *self = mutator_outside_pause(__func__);
  DEFER_CANCELLATION();
  remove_cancel_handler(self);
  drop_roots_and_take_both_locks(self, true);
  remove_mutator(self);
  topology_unbind_mutator();
  serve_ticket();
  pthread_mutex_unlock(&threads.lock);
  pthread_mutex_unlock(&threads.membership);

  detach_at_thread_exit(NULL);
  gc_tls_set(GC_TLS_MUTATOR, NULL);
  free(self);
}

static void abandon_roots(mutator *self, bool with_callbacks) {
  DEFER_CANCELLATION();
  drop_roots_and_take_both_locks(self, with_callbacks);
  pthread_mutex_unlock(&threads.membership);
  if (self->blocking_depth == 0) {
    start_running_and_unlock(self);
  } else {
    serve_ticket();
    pthread_mutex_unlock(&threads.lock);
  }
}

void gc_frames_abandon(void) {
  abandon_roots(mutator_outside_pause(__func__), false);
}

// Forks

static void count_fork(mutator *self, bool is_forking) {
  int change = is_forking ? 1 : -1;
  threads.forks += change;
  if (!self) return;
  self->is_forking = is_forking;
  if (self->is_running) threads.running_forks += change;
}

void threads_announce_fork(void) {
  mutator *self = mutator_current();
  pthread_mutex_lock(&threads.lock);
  if (self) answer_handshake(self);
  count_fork(self, true);
  pthread_cond_broadcast(&threads.pause_ended); // For safepoint_run_unless_forking.
  pthread_cond_signal(&threads.fork_advanced);
  pthread_mutex_unlock(&threads.lock);
}

void threads_stop_for_fork(void) {
  pthread_mutex_lock(&threads.lock);
  threads.is_stopping_for_fork = true;
  FOR_EACH_MUTATOR (each) set_must_poll(each, true);
  while (threads.running > threads.running_forks)
    pthread_cond_wait(&threads.fork_advanced, &threads.lock);
  // Only now, because a running mutator may need `membership` on its way to a safepoint.
  pthread_mutex_unlock(&threads.lock);
  pthread_mutex_lock(&threads.membership);
  pthread_mutex_lock(&threads.lock);
}

void threads_resume_after_fork(void) {
  pthread_mutex_unlock(&threads.membership);
  threads.is_stopping_for_fork = false;
  count_fork(mutator_current(), false);
  run_pause_if_all_stopped();
  pthread_cond_broadcast(&threads.pause_ended);
  pthread_mutex_unlock(&threads.lock);
}

void threads_wait_until_no_fork(void) {
  pthread_mutex_lock(&threads.lock);
  while (threads.forks > 0) pthread_cond_wait(&threads.pause_ended, &threads.lock);
  pthread_mutex_unlock(&threads.lock);
}

void threads_reset_after_fork(void) {
  mutator *self = mutator_current();
  for (mutator *each = threads.first, *next; each; each = next) {
    next = each->next;
    if (each == self) continue;
    roots_remove_thread_callbacks(each);
    remove_mutator(each);
    free(each);
  }
  pthread_mutex_unlock(&threads.lock);
  pthread_mutex_unlock(&threads.membership);
  // The conditions still count their vanished waiters.
  unsigned next_id = threads.next_id;
  threads = (struct threads)THREADS_AT_START;
  threads.next_id = next_id;
  if (!self) return;
  self->is_forking = false;
  threads.first = self;
  threads.count = 1;
  threads.running = self->is_running;
}

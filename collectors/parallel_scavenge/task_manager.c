#include "collectors/parallel_scavenge/task_manager.h"

#include "collectors/parallel_scavenge/task_queue.h"
#include "runtime/memory.h"
#include "runtime/race.h"
#include "runtime/spin.h"

#include <stdatomic.h>

typedef enum worker_state {
  WORKER_ASLEEP,
  WORKER_SEEKING, // Awake or woken, and certain to look at the queue.
  WORKER_BUSY,
  WORKER_PARKED,
} worker_state;

typedef struct worker {
  task_manager *manager;
  unsigned index;
  pthread_t thread;
  pthread_cond_t wake_up;
  worker_state state;
  bool is_lent; // A waiting thread stands in for this worker, whose own thread sleeps on.
  bool must_release_scratch, is_releasing;
  task_time *times;
  size_t time_count, time_capacity;
} worker;

// What a thread sleeps on until its waiting barrier completes.
typedef struct waiter {
  pthread_cond_t wake_up;
  atomic_bool is_done;
  struct waiter *next_spare;
} waiter;

struct task_manager {
  task_manager_config config;
  pthread_mutex_t lock; // Guards all below. Tasks and callbacks run without it.
  task_list queue;
  bool is_blocked;                // A barrier has been taken and has not completed.
  pthread_cond_t barrier_reached; // Only the barrier's worker ever waits on this.
  atomic_uint busy;               // Atomic so that the barrier's worker can spin on it.
  unsigned wanted_active, started;
  bool is_closing;
  waiter *spare_waiters;
  task_manager_counts counts;
  worker workers[];
};

static void trace(task_manager *manager, task_step step, const task *subject, unsigned index) {
  if (manager->config.trace) manager->config.trace(step, subject, index, manager->config.context);
}

static bool has_deliverable_task(const task_manager *manager) {
  return manager->queue.first && !manager->is_blocked;
}

static void wake(worker *sleeper) {
  sleeper->state = WORKER_SEEKING;
  sleeper->manager->counts.wake_ups++;
  pthread_cond_signal(&sleeper->wake_up);
}

static unsigned count_workers(const task_manager *manager, worker_state state) {
  unsigned count = 0;
  for (unsigned i = 0; i < manager->config.workers; i++)
    count += manager->workers[i].state == state;
  return count;
}

// Wakes a worker for each ready task that no seeker will take. A barrier needs one only if nobody
// is busy, since otherwise whoever finishes takes it.
static void wake_enough_workers(task_manager *manager) {
  if (!has_deliverable_task(manager)) return;
  unsigned needed = task_list_count_ready(&manager->queue, manager->counts.active);
  if (needed == 0 && manager->busy == 0) needed = 1;
  unsigned seeking = count_workers(manager, WORKER_SEEKING);
  for (unsigned i = 0; i < manager->config.workers && seeking < needed; i++) {
    if (manager->workers[i].state != WORKER_ASLEEP) continue;
    wake(&manager->workers[i]);
    seeking++;
  }
}

static void note_delivery(worker *self, const task *subject) {
  self->manager->counts.delivered++;
  trace(self->manager, TASK_DELIVERED, subject, self->index);
}

static void note_completion(worker *self, const task *subject) {
  self->manager->counts.completed++;
  trace(self->manager, TASK_COMPLETED, subject, self->index);
}

// An idle task lasts as long as its worker is parked. It has no code to run, so a sleeping worker
// takes and completes one without being woken.
static const task idle_task = {TASK_IDLE, .name = "idle"};

static void park(worker *surplus) {
  surplus->state = WORKER_PARKED;
  surplus->manager->counts.active--;
  note_delivery(surplus, &idle_task);
}

static void unpark(worker *parked) {
  parked->state = WORKER_ASLEEP;
  parked->manager->counts.active++;
  note_completion(parked, &idle_task);
}

static void record_time(worker *self, task_time time) {
  if (self->time_count == self->time_capacity) {
    size_t capacity = 2 * self->time_capacity + 16;
    self->times =
        table_resize(self->times, self->time_capacity * sizeof time, capacity * sizeof time);
    self->time_capacity = capacity;
  }
  self->times[self->time_count++] = time;
}

static void run_unlocked(worker *self, const task *subject) {
  bool is_timed = self->manager->config.record_times && subject->kind == TASK_ORDINARY;
  pthread_mutex_unlock(&self->manager->lock);
  race_point("tasks: about to run");
  uint64_t start_ns = is_timed ? gc_now_ns() : 0;
  subject->run(subject, self->index);
  uint64_t end_ns = is_timed ? gc_now_ns() : 0;
  pthread_mutex_lock(&self->manager->lock);
  if (is_timed) record_time(self, (task_time){subject->name, self->index, start_ns, end_ns});
}

static void wait_until_only_busy_worker(task_manager *manager) {
  if (manager->busy == 1) return;
  spin spinning = spin_start(manager->counts.active);
  pthread_mutex_unlock(&manager->lock);
  while (manager->busy > 1 && spin_continue(&spinning)) continue;
  pthread_mutex_lock(&manager->lock);
  while (manager->busy > 1) pthread_cond_wait(&manager->barrier_reached, &manager->lock);
}

static void request_scratch_release(task_manager *manager) {
  for (unsigned i = 0; i < manager->config.workers; i++) {
    worker *each = &manager->workers[i];
    each->must_release_scratch = true;
    if (each->state == WORKER_ASLEEP) wake(each);
    if (each->state == WORKER_PARKED) pthread_cond_signal(&each->wake_up);
  }
}

static void run_barrier(worker *self, const task *barrier) {
  task_manager *manager = self->manager;
  manager->counts.barriers++;
  manager->is_blocked = true;
  wait_until_only_busy_worker(manager);
  if (barrier->kind == TASK_NOTIFYING_BARRIER) run_unlocked(self, barrier);
  if (barrier->kind == TASK_RELEASING_BARRIER) request_scratch_release(manager);
  if (barrier->kind == TASK_WAITING_BARRIER) {
    waiter *waiting = barrier->context;
    waiting->is_done = true;
    pthread_cond_signal(&waiting->wake_up);
  }
  manager->is_blocked = false;
}

static void run_next_task(worker *self) {
  task_manager *manager = self->manager;
  task *next = task_list_take(&manager->queue, self->index, manager->config.affinity);
  self->state = WORKER_BUSY;
  manager->busy++;
  manager->counts.queue_emptied += !manager->queue.first;
  note_delivery(self, next);

  if (task_is_barrier(next))
    run_barrier(self, next);
  else
    run_unlocked(self, next);

  note_completion(self, next);
  self->state = WORKER_SEEKING;
  if (--manager->busy == 1 && manager->is_blocked) pthread_cond_signal(&manager->barrier_reached);
  if (task_is_barrier(next)) wake_enough_workers(manager);
  task_free(next);
  if (manager->busy == 0 && !manager->queue.first && manager->config.on_done) {
    pthread_mutex_unlock(&manager->lock);
    manager->config.on_done(manager->config.context);
    pthread_mutex_lock(&manager->lock);
  }
}

static void call_release_scratch(const task *no_op, unsigned index) {
  const task_manager_config *config = no_op->context;
  if (config->release_scratch) config->release_scratch(index, config->context);
}

// A no-op is not in the queue and does not make its worker busy, so barriers ignore it.
static void run_no_op(worker *self) {
  task no_op = {TASK_NO_OP, "no-op", call_release_scratch, .context = &self->manager->config};
  self->must_release_scratch = false;
  self->manager->counts.no_ops++;
  note_delivery(self, &no_op);
  self->is_releasing = true;
  run_unlocked(self, &no_op);
  self->is_releasing = false;
  note_completion(self, &no_op);
}

static void stop_seeking(worker *self) {
  task_manager *manager = self->manager;
  self->state = WORKER_ASLEEP;
  if (manager->counts.active > manager->wanted_active) park(self);
  wake_enough_workers(manager); // For any task that was counting on this worker.
}

static bool may_take_task(const worker *self) {
  const task_manager *manager = self->manager;
  return has_deliverable_task(manager) && manager->counts.active <= manager->wanted_active;
}

static void *worker_main(void *argument) {
  worker *self = argument;
  task_manager *manager = self->manager;
  pthread_mutex_lock(&manager->lock);
  for (;;) {
    bool is_seeking = self->state == WORKER_SEEKING && !self->is_lent;
    if (self->must_release_scratch && !self->is_lent)
      run_no_op(self);
    else if (is_seeking && may_take_task(self))
      run_next_task(self);
    else if (is_seeking)
      stop_seeking(self);
    else if (manager->is_closing)
      break;
    else
      pthread_cond_wait(&self->wake_up, &manager->lock);
  }
  pthread_mutex_unlock(&manager->lock);
  return NULL;
}

static void enqueue(task_manager *manager, task_list *list) {
  for (const task *each = list->first; each; each = each->next) trace(manager, TASK_ADDED, each, 0);
  task_list_append(&manager->queue, list);
}

void task_manager_add_list(task_manager *manager, task_list *list) {
  pthread_mutex_lock(&manager->lock);
  enqueue(manager, list);
  wake_enough_workers(manager);
  pthread_mutex_unlock(&manager->lock);
}

void task_manager_add(task_manager *manager, task added) {
  task_list list = {0};
  task_list_add(&list, added);
  task_manager_add_list(manager, &list);
}

// Prefers the worker bound to the caller's processor, which could otherwise only compete with it.
static worker *borrow_worker(task_manager *manager) {
  worker *chosen = NULL;
  for (unsigned i = 0; i < manager->config.workers; i++) {
    worker *each = &manager->workers[i];
    if (each->state == WORKER_ASLEEP && !each->is_releasing &&
        (!chosen || topology_is_on_processor_of(i)))
      chosen = each;
  }
  if (!chosen) return NULL;
  chosen->state = WORKER_SEEKING;
  chosen->is_lent = true;
  return chosen;
}

static void stand_in_for(worker *borrowed, const waiter *waiting) {
  while (!waiting->is_done && may_take_task(borrowed)) run_next_task(borrowed);
  if (borrowed->must_release_scratch) run_no_op(borrowed);
  borrowed->is_lent = false;
  if (borrowed->must_release_scratch) pthread_cond_signal(&borrowed->wake_up);
  stop_seeking(borrowed);
}

static waiter *take_waiter(task_manager *manager) {
  waiter *waiting = manager->spare_waiters;
  if (waiting) {
    manager->spare_waiters = waiting->next_spare;
  } else {
    waiting = table_new(sizeof *waiting);
    pthread_cond_init(&waiting->wake_up, NULL);
  }
  waiting->is_done = false;
  return waiting;
}

void task_manager_run_and_wait(task_manager *manager, task_list *list) {
  pthread_mutex_lock(&manager->lock);
  waiter *waiting = take_waiter(manager);
  task_list_add(list, (task){TASK_WAITING_BARRIER, "wait", .context = waiting});
  enqueue(manager, list);
  worker *borrowed = manager->config.stand_in ? borrow_worker(manager) : NULL;
  wake_enough_workers(manager);
  if (borrowed) stand_in_for(borrowed, waiting);
  if (!waiting->is_done) {
    spin spinning = spin_start(manager->counts.active + !borrowed);
    pthread_mutex_unlock(&manager->lock);
    while (!waiting->is_done && spin_continue(&spinning)) continue;
    pthread_mutex_lock(&manager->lock);
  }
  while (!waiting->is_done) pthread_cond_wait(&waiting->wake_up, &manager->lock);
  waiting->next_spare = manager->spare_waiters;
  manager->spare_waiters = waiting;
  pthread_mutex_unlock(&manager->lock);
}

void task_manager_set_active(task_manager *manager, unsigned count) {
  unsigned pool = manager->config.workers;
  pthread_mutex_lock(&manager->lock);
  manager->wanted_active = count = count < 1 ? 1 : count > pool ? pool : count;
  for (unsigned i = 0; i < pool && manager->counts.active < count; i++)
    if (manager->workers[i].state == WORKER_PARKED) unpark(&manager->workers[i]);
  for (unsigned i = pool; i-- > 0 && manager->counts.active > count;)
    if (manager->workers[i].state == WORKER_ASLEEP) park(&manager->workers[i]);
  wake_enough_workers(manager);
  pthread_mutex_unlock(&manager->lock);
}

void task_manager_release_scratch(task_manager *manager) {
  pthread_mutex_lock(&manager->lock);
  request_scratch_release(manager);
  pthread_mutex_unlock(&manager->lock);
}

task_manager_counts task_manager_count(task_manager *manager) {
  pthread_mutex_lock(&manager->lock);
  task_manager_counts counts = manager->counts;
  counts.idle = count_workers(manager, WORKER_PARKED);
  counts.busy = manager->busy;
  pthread_mutex_unlock(&manager->lock);
  return counts;
}

void task_manager_take_times(task_manager *manager, void (*visit)(const task_time *, void *),
                             void *context) {
  pthread_mutex_lock(&manager->lock);
  for (unsigned i = 0; i < manager->config.workers; i++) {
    worker *each = &manager->workers[i];
    for (size_t time = 0; time < each->time_count; time++) visit(&each->times[time], context);
    each->time_count = 0;
  }
  pthread_mutex_unlock(&manager->lock);
}

static size_t manager_bytes(unsigned workers) {
  return sizeof(task_manager) + workers * sizeof(worker);
}

task_manager *task_manager_new(const task_manager_config *config, gc_error *error) {
  task_manager *manager = table_new(manager_bytes(config->workers));
  manager->config = *config;
  manager->counts.active = manager->wanted_active = config->workers;
  pthread_mutex_init(&manager->lock, NULL);
  pthread_cond_init(&manager->barrier_reached, NULL);
  for (unsigned i = 0; i < config->workers; i++) {
    manager->workers[i] = (worker){.manager = manager, .index = i, .state = WORKER_ASLEEP};
    pthread_cond_init(&manager->workers[i].wake_up, NULL);
  }
  for (; manager->started < config->workers; manager->started++) {
    worker *next = &manager->workers[manager->started];
    if (!topology_start_worker(&next->thread, next->index, BIND_TO_PROCESSOR, worker_main, next,
                               error)) {
      task_manager_free(manager);
      return NULL;
    }
  }
  return manager;
}

void task_manager_free(task_manager *manager) {
  if (!manager) return;
  if (manager->started == manager->config.workers)
    task_manager_run_and_wait(manager, &(task_list){0});
  pthread_mutex_lock(&manager->lock);
  manager->is_closing = true;
  for (unsigned i = 0; i < manager->started; i++) pthread_cond_signal(&manager->workers[i].wake_up);
  pthread_mutex_unlock(&manager->lock);

  for (unsigned i = 0; i < manager->started; i++) pthread_join(manager->workers[i].thread, NULL);
  for (unsigned i = 0; i < manager->config.workers; i++) {
    worker *each = &manager->workers[i];
    pthread_cond_destroy(&each->wake_up);
    table_free(each->times, each->time_capacity * sizeof(task_time));
  }
  for (waiter *spare = manager->spare_waiters, *next; spare; spare = next) {
    next = spare->next_spare;
    pthread_cond_destroy(&spare->wake_up);
    table_free(spare, sizeof *spare);
  }
  pthread_cond_destroy(&manager->barrier_reached);
  pthread_mutex_destroy(&manager->lock);
  table_free(manager, manager_bytes(manager->config.workers));
}

// The task manager: a fixed pool of workers takes tasks from one queue, oldest first. It needs no
// collector, only topology_load.
//
// Nothing is ever broadcast. Each worker sleeps on a condition of its own, and an event wakes only
// threads that it gives something to do: as many workers as there are new tasks, or the one that
// waits at a barrier.
#ifndef PARALLEL_SCAVENGE_TASK_MANAGER_H
#define PARALLEL_SCAVENGE_TASK_MANAGER_H

#include <gclab/base.h>

typedef enum task_kind {
  TASK_ORDINARY,
  // Once a barrier is taken nothing more is handed out until it completes, and it runs only when
  // its worker is the only busy one. Each kind then does one more thing.
  TASK_BARRIER,
  TASK_RELEASING_BARRIER, // Tells every worker to free its scratch memory.
  TASK_NOTIFYING_BARRIER, // Calls `run`.
  TASK_WAITING_BARRIER,   // Wakes the thread in task_manager_run_and_wait.
  // The manager makes these two itself.
  TASK_NO_OP, // For a worker that was woken to free its scratch memory.
  TASK_IDLE,  // Parks a surplus worker.
} task_kind;

typedef struct task task;
typedef void task_function(const task *self, unsigned worker);

struct task {
  task_kind kind;
  const char *name;
  task_function *run;
  void *context;
  size_t index; // For `run`: which part of a job this is.
  bool has_preference;
  unsigned preferred_worker;
  task *next;
};

// A list owns copies of the tasks added to it, until the manager takes them over.
typedef struct task_list {
  task *first, *last;
} task_list;

void task_list_add(task_list *list, task added);

// Adds `count` copies, with `index` counting from 0.
void task_list_add_parts(task_list *list, task added, size_t count);

typedef enum task_step {
  TASK_ADDED,
  TASK_DELIVERED,
  TASK_COMPLETED,
} task_step;

typedef struct task_manager_config {
  unsigned workers;
  bool affinity; // Honour tasks' preferred workers.
  // Lets a thread in task_manager_run_and_wait do the work of a sleeping worker, under its number.
  // A short list then needs no wake-up at all, and runs where its data is in cache.
  bool stand_in;
  bool record_times;

  // Each may be null. `trace` runs under the manager's lock, so it must not call the manager.
  void (*release_scratch)(unsigned worker, void *context);
  void (*on_done)(void *context); // The queue is empty and no worker is busy.
  void (*trace)(task_step step, const task *subject, unsigned worker, void *context);
  void *context;
} task_manager_config;

typedef struct task_manager task_manager;

task_manager *task_manager_new(const task_manager_config *config, gc_error *error);

// Finishes the tasks in the queue first.
void task_manager_free(task_manager *manager);

void task_manager_add(task_manager *manager, task added);

// The list's tasks enter the queue together, and it is left empty.
void task_manager_add_list(task_manager *manager, task_list *list);

// Adds the list and a waiting barrier, and returns when that has completed.
void task_manager_run_and_wait(task_manager *manager, task_list *list);

// Parks or releases workers so that `count` are active, from 1 to all. A surplus worker that is
// busy parks when it finishes its task.
void task_manager_set_active(task_manager *manager, unsigned count);

// Has every worker free its scratch memory, each when it next has no task in hand.
void task_manager_release_scratch(task_manager *manager);

typedef struct task_manager_counts {
  unsigned active, idle, busy; // Active and idle add up to the pool.
  uint64_t delivered, completed, no_ops, barriers, queue_emptied;
  uint64_t wake_ups;
} task_manager_counts;

task_manager_counts task_manager_count(task_manager *manager);

typedef struct task_time {
  const char *name;
  unsigned worker;
  uint64_t start_ns, end_ns;
} task_time;

// Hands over, and forgets, the times of the ordinary tasks that each worker has completed.
void task_manager_take_times(task_manager *manager, void (*visit)(const task_time *, void *),
                             void *context);

#endif

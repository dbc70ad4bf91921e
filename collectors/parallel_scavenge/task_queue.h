// The task manager's queue: which task a worker gets next. The manager's lock guards it.
#ifndef PARALLEL_SCAVENGE_TASK_QUEUE_H
#define PARALLEL_SCAVENGE_TASK_QUEUE_H

#include "collectors/parallel_scavenge/task_manager.h"

static inline bool task_is_barrier(const task *subject) {
  return subject->kind >= TASK_BARRIER && subject->kind <= TASK_WAITING_BARRIER;
}

void task_list_append(task_list *list, task_list *more);

// With affinity, the first task before any barrier that prefers this worker; otherwise the oldest.
task *task_list_take(task_list *list, unsigned worker, bool affinity);

// How many workers the list has tasks for before its first barrier, counting up to `limit`.
unsigned task_list_count_ready(const task_list *list, unsigned limit);

void task_free(task *finished);

#endif

#include "collectors/parallel_scavenge/task_queue.h"

#include "runtime/memory.h"

void task_list_append(task_list *list, task_list *more) {
  if (!more->first) return;
  *(list->first ? &list->last->next : &list->first) = more->first;
  list->last = more->last;
  *more = (task_list){0};
}

void task_list_add(task_list *list, task added) {
  task *copy = table_resize(NULL, 0, sizeof *copy);
  *copy = added;
  copy->next = NULL;
  task_list_append(list, &(task_list){copy, copy});
}

void task_list_add_parts(task_list *list, task added, size_t count) {
  for (added.index = 0; added.index < count; added.index++) task_list_add(list, added);
}

void task_free(task *finished) {
  table_free(finished, sizeof *finished);
}

static task *remove_after(task_list *list, task *before) {
  task **link = before ? &before->next : &list->first, *removed = *link;
  *link = removed->next;
  if (list->last == removed) list->last = before;
  return removed;
}

task *task_list_take(task_list *list, unsigned worker, bool affinity) {
  task *before = NULL;
  for (task *each = list->first; affinity && each && !task_is_barrier(each); each = each->next) {
    if (each->has_preference && each->preferred_worker == worker) return remove_after(list, before);
    before = each;
  }
  return remove_after(list, NULL);
}

unsigned task_list_count_ready(const task_list *list, unsigned limit) {
  unsigned count = 0;
  for (const task *each = list->first; each && !task_is_barrier(each) && count < limit;
       each = each->next)
    count++;
  return count;
}

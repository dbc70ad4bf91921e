// What the task manager counts, traces and times.
#include "tests/parallel_scavenge/task_fixture.h"

#include <gclab/events.h>

enum { PARTS = 20 };

// Two barriers, counting the waiting one, and PARTS ordinary tasks.
static void run_list(fixture *test, task part) {
  task_list list = {0};
  task_list_add_parts(&list, part, PARTS);
  task_list_add(&list, (task){TASK_BARRIER, .name = "barrier"});
  task_manager_run_and_wait(test->manager, &list);
}

SCENARIO(the_counters_count_each_kind) {
  fixture_start(test);
  tally runs = {0};
  run_list(test, counting_task(&runs));
  run_list(test, counting_task(&runs));
  task_manager_release_scratch(test->manager);
  task_manager_settle(test->manager);
  task_manager_set_active(test->manager, 1);

  task_manager_counts counts = task_manager_count(test->manager);
  CHECK(counts.barriers == 4 && counts.queue_emptied == 2 && counts.no_ops == test->workers);
  CHECK(counts.completed == 2 * (PARTS + 2) + counts.no_ops);
  CHECK(counts.delivered == counts.completed + test->workers - 1); // The idle tasks go on.
  task_manager_set_active(test->manager, test->workers);
  CHECK(task_manager_count(test->manager).completed == counts.delivered);
}

typedef struct sighting {
  unsigned worker;
  uint64_t now_ns;
} sighting;

static void be_sighted(const task *self, unsigned worker) {
  ((sighting *)self->context)[self->index] = (sighting){worker, gc_now_ns()};
}

SCENARIO(the_trace_has_each_step_of_each_task_with_its_worker) {
  fixture_start(test);
  sighting seen[PARTS];
  run_list(test, (task){.name = "part", .run = be_sighted, .context = seen});
  task_manager_settle(test->manager);
  CHECK(test->step_count == 3 * (PARTS + 2));
  for (size_t i = 0; i < PARTS; i++) {
    const traced_step *delivered = fixture_find(test, TASK_DELIVERED, "part", i);
    const traced_step *completed = fixture_find(test, TASK_COMPLETED, "part", i);
    CHECK(fixture_find(test, TASK_ADDED, "part", i) < delivered && delivered < completed);
    CHECK(delivered->worker == seen[i].worker && completed->worker == seen[i].worker);
  }
}

typedef struct time_sheet {
  task_time times[PARTS + 2];
  size_t count;
} time_sheet;

static void copy_time(const task_time *time, void *context) {
  time_sheet *sheet = context;
  CHECK(sheet->count < PARTS + 2);
  sheet->times[sheet->count++] = *time;
}

static bool covers(const time_sheet *sheet, const char *name, sighting seen) {
  for (const task_time *time = sheet->times; time < sheet->times + sheet->count; time++)
    if (time->name == name && time->worker == seen.worker && time->start_ns <= seen.now_ns &&
        seen.now_ns <= time->end_ns)
      return true;
  return false;
}

SCENARIO(each_worker_keeps_the_times_of_its_tasks_until_they_are_taken) {
  fixture_start(test);
  sighting seen[PARTS];
  const task part = {.name = "part", .run = be_sighted, .context = seen};
  for (int round = 0; round < 2; round++) {
    run_list(test, part);
    time_sheet sheet = {0};
    task_manager_take_times(test->manager, copy_time, &sheet);
    CHECK(sheet.count == PARTS + 2);
    for (size_t i = 0; i < PARTS; i++) CHECK(covers(&sheet, part.name, seen[i]));
    for (const task_time *time = sheet.times + 1; time < sheet.times + sheet.count; time++)
      CHECK(time->worker != time[-1].worker || time[-1].end_ns <= time->start_ns);
  }
}

SCENARIO(times_and_every_callback_are_optional) {
  test->config = (task_manager_config){test->workers, .stand_in = test->config.stand_in};
  fixture_start(test);
  tally runs = {0};
  task_manager_release_scratch(test->manager);
  run_list(test, counting_task(&runs));
  time_sheet sheet = {0};
  task_manager_take_times(test->manager, copy_time, &sheet);
  CHECK(runs.count == PARTS && sheet.count == 0);
}

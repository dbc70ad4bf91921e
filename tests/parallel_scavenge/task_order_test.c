// Which task goes to which worker, and when: the queue, affinity and barriers.
#include "tests/parallel_scavenge/task_fixture.h"

static task preferring(unsigned worker, size_t index, tally *counted) {
  task made = counting_task(counted);
  made.index = index;
  made.has_preference = true;
  made.preferred_worker = worker;
  return made;
}

static const traced_step *delivery(const fixture *test, size_t index) {
  return fixture_find(test, TASK_DELIVERED, "count", index);
}

SCENARIO(without_affinity_tasks_go_out_oldest_first_and_run_once) {
  enum { COUNT = 100 };
  test->config.affinity = false;
  fixture_start(test);
  tally runs[COUNT] = {0};
  task_list list = {0};
  for (unsigned i = 0; i < COUNT; i++) {
    task next = preferring(i * 7 % test->workers, i, &runs[i]);
    if (i < COUNT / 2)
      task_manager_add(test->manager, next);
    else
      task_list_add(&list, next);
  }
  task_manager_add_list(test->manager, &list);
  CHECK(!list.first);
  task_manager_settle(test->manager);
  for (size_t i = 0; i < COUNT; i++) CHECK(runs[i].count == 1);
  for (size_t i = 1; i < COUNT; i++) CHECK(delivery(test, i - 1) < delivery(test, i));
}

enum { ADDERS = 4, LISTS = 20, LIST_LENGTH = 5 };

typedef struct adder {
  pthread_t thread;
  fixture *test;
  tally runs;
} adder;

static void *add_lists(void *argument) {
  adder *self = argument;
  for (unsigned i = 1; i <= LISTS; i++) {
    task_list list = {0};
    task_list_add_parts(&list, counting_task(&self->runs), LIST_LENGTH);
    if (i % 2) {
      task_manager_add_list(self->test->manager, &list);
    } else {
      task_manager_run_and_wait(self->test->manager, &list);
      CHECK(tally_read(&self->runs) == i * LIST_LENGTH);
    }
  }
  return NULL;
}

SCENARIO(lists_from_several_threads_stay_together_and_each_thread_waits_for_its_own) {
  test->config.affinity = false;
  fixture_start(test);
  adder adders[ADDERS];
  for (adder *each = adders; each < adders + ADDERS; each++) {
    *each = (adder){.test = test};
    CHECK(pthread_create(&each->thread, NULL, add_lists, each) == 0);
  }
  for (size_t i = 0; i < ADDERS; i++) pthread_join(adders[i].thread, NULL);
  task_manager_settle(test->manager);

  size_t delivered = 0;
  const void *owner = NULL;
  for (const traced_step *each = test->steps; each < test->steps + test->step_count; each++) {
    if (each->step != TASK_DELIVERED || each->subject.kind != TASK_ORDINARY) continue;
    if (delivered % LIST_LENGTH == 0) owner = each->subject.context;
    CHECK(each->subject.context == owner && each->subject.index == delivered++ % LIST_LENGTH);
  }
  CHECK(delivered == ADDERS * LISTS * LIST_LENGTH);
}

SCENARIO(a_worker_takes_the_tasks_that_prefer_it_and_then_the_oldest) {
  fixture_start(test);
  fixture_hold(test, test->workers);
  unsigned last = test->workers - 1;
  tally runs = {0};
  task_manager_add(test->manager, counting_task(&runs));
  task_manager_add(test->manager, preferring(last - 1, 1, &runs)); // Alone, no such worker.
  task_manager_add(test->manager, preferring(last, 2, &runs));
  task_manager_add(test->manager, preferring(test->workers, 3, &runs));
  task_manager_add(test->manager, preferring(last, 4, &runs));
  fixture_let_go(test, last);
  tally_await(&runs, 5);
  fixture_let_all_go(test);
  task_manager_settle(test->manager);

  const size_t order[] = {2, 4, 0, 1, 3};
  for (size_t i = 0; i < 5; i++) CHECK(delivery(test, i)->worker == last);
  for (size_t i = 1; i < 5; i++) CHECK(delivery(test, order[i - 1]) < delivery(test, order[i]));
}

SCENARIO(affinity_never_looks_at_or_past_a_barrier) {
  fixture_start(test);
  fixture_hold(test, test->workers);
  tally runs = {0};
  task_manager_add(test->manager, counting_task(&runs));
  task_manager_add(test->manager, (task){TASK_BARRIER, "barrier", .has_preference = true});
  task_manager_add(test->manager, preferring(0, 1, &runs));
  fixture_let_go(test, 0);
  tally_await(&test->barriers_taken, 1);
  fixture_let_all_go(test);
  task_manager_settle(test->manager);
  CHECK(delivery(test, 0) < fixture_find(test, TASK_DELIVERED, "barrier", 0));
  CHECK(fixture_find(test, TASK_COMPLETED, "barrier", 0) < delivery(test, 1));
}

SCENARIO(a_task_wakes_the_sleeping_worker_that_it_prefers) {
  fixture_start(test);
  tally runs = {0};
  for (unsigned worker = 0; worker < test->workers; worker++) {
    task_manager_add(test->manager, preferring(worker, worker, &runs));
    task_manager_settle(test->manager);
    CHECK(delivery(test, worker)->worker == worker);
  }
}

SCENARIO(a_barrier_waits_for_the_busy_workers_and_holds_back_what_follows) {
  fixture_start(test);
  fixture_hold(test, test->workers);
  tally runs = {0};
  task_manager_add(test->manager, (task){TASK_BARRIER, .name = "barrier"});
  task_manager_add(test->manager, counting_task(&runs));
  for (unsigned worker = 0; worker + 1 < test->workers; worker++) fixture_let_go(test, worker);
  if (test->workers > 1) tally_await(&test->barriers_taken, 1);
  CHECK(tally_read(&runs) == 0);
  fixture_let_all_go(test);
  task_manager_settle(test->manager);

  const traced_step *passed = fixture_find(test, TASK_COMPLETED, "barrier", 0);
  for (size_t i = 0; i < test->workers; i++)
    CHECK(fixture_find(test, TASK_COMPLETED, "hold", i) < passed);
  CHECK(passed < delivery(test, 0) && runs.count == 1);
}

enum { PHASES = 30, PARTS = 24 };

// Not atomic: the barriers alone must order the accesses.
typedef struct phased_job {
  unsigned phase, parts[PARTS];
} phased_job;

static void advance_part(const task *self, unsigned worker) {
  (void)worker;
  phased_job *job = self->context;
  CHECK(job->parts[self->index]++ == job->phase);
}

static void advance_phase(const task *self, unsigned worker) {
  (void)worker;
  phased_job *job = self->context;
  job->phase++;
  for (size_t i = 0; i < PARTS; i++) CHECK(job->parts[i] == job->phase);
}

SCENARIO(a_notifying_barrier_calls_back_between_all_before_it_and_all_after_it) {
  fixture_start(test);
  phased_job job = {0};
  task_list list = {0};
  for (unsigned phase = 0; phase < PHASES; phase++) {
    task_list_add_parts(&list, (task){.name = "part", .run = advance_part, .context = &job}, PARTS);
    task_list_add(&list, (task){TASK_NOTIFYING_BARRIER, "phase", advance_phase, .context = &job});
  }
  task_manager_run_and_wait(test->manager, &list);
  CHECK(job.phase == PHASES);
}

SCENARIO(a_waiter_serves_many_barriers_and_goes_back_to_its_pool) {
  fixture_start(test);
  task_waiter *waiter = task_manager_take_waiter(test->manager);
  task_waiter *other = task_manager_take_waiter(test->manager);
  CHECK(waiter != other);
  task_manager_return_waiter(test->manager, other);

  const task barrier = {TASK_WAITING_BARRIER, "mine", .context = waiter};
  tally runs = {0};
  for (unsigned round = 1; round <= 20; round++) {
    task_manager_add(test->manager, counting_task(&runs));
    task_manager_add(test->manager, barrier);
    if (round % 2) task_manager_settle(test->manager); // It completes before the wait begins.
    task_manager_wait(test->manager, waiter);
    CHECK(tally_read(&runs) == round);
  }

  task_manager_run_and_wait(test->manager, &(task_list){0});
  task_manager_settle(test->manager);
  CHECK(fixture_find(test, TASK_COMPLETED, "wait", 0)->subject.context == other);
  task_manager_return_waiter(test->manager, waiter);
  CHECK(task_manager_take_waiter(test->manager) == waiter);
  task_manager_return_waiter(test->manager, waiter);
}

SCENARIO(the_done_callback_fires_once_the_queue_is_empty_and_nobody_is_busy) {
  fixture_start(test);
  fixture_hold(test, test->workers);
  tally runs = {0};
  task_manager_add(test->manager, counting_task(&runs));
  for (unsigned worker = 1; worker < test->workers; worker++) fixture_let_go(test, worker);
  if (test->workers > 1) tally_await(&runs, 1);
  CHECK(tally_read(&test->done_calls) == 0);
  fixture_let_go(test, 0);
  task_manager_settle(test->manager);
  CHECK(test->done_calls.count == 1 && runs.count == 1);

  task_manager_free(test->manager);
  test->manager = NULL;
  CHECK(test->done_calls.count == 1);
}

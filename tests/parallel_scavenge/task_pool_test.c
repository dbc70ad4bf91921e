// The pool of workers: waking, parking, scratch memory, binding and shutting down.
#include "tests/parallel_scavenge/task_fixture.h"

#include "runtime/race.h"

#include <gclab/random.h>

#include <sched.h>

// Tasks that each wait for all the others, as stealing tasks may. One wake-up too few is a
// deadlock.
typedef struct gang {
  unsigned size;
  tally arrived;
} gang;

static void meet(const task *self, unsigned worker) {
  (void)worker;
  gang *members = self->context;
  tally_add(&members->arrived);
  tally_await(&members->arrived, members->size);
}

static void add_gang(task_list *list, gang *members) {
  task_list_add_parts(list, (task){.name = "meet", .run = meet, .context = members}, members->size);
}

static uint64_t wake_ups(const fixture *test) {
  return task_manager_count(test->manager).wake_ups;
}

SCENARIO(every_active_worker_gets_a_task_and_the_others_are_parked) {
  fixture_start(test);
  for (unsigned round = 0; round < 2 * test->workers; round++) {
    gang members = {.size = round * 7 % test->workers + 1};
    task_manager_set_active(test->manager, members.size);
    task_list list = {0};
    add_gang(&list, &members);
    task_manager_run_and_wait(test->manager, &list); // Parked workers do not hold up its barrier.
    task_manager_counts counts = task_manager_count(test->manager);
    CHECK(counts.active == members.size && counts.idle == test->workers - members.size);
    CHECK(counts.busy == 0 && members.arrived.count == members.size);
  }
}

SCENARIO(the_active_count_stays_between_one_and_the_pool) {
  fixture_start(test);
  task_manager_set_active(test->manager, 0);
  CHECK(task_manager_count(test->manager).active == 1);
  task_manager_set_active(test->manager, test->workers + 1);
  CHECK(task_manager_count(test->manager).active == test->workers);
  CHECK(wake_ups(test) == 0);

  gc_error error;
  CHECK(!task_manager_new(&(task_manager_config){0}, &error) && error.status == GC_BAD_INPUT);
}

SCENARIO(a_busy_surplus_worker_parks_when_it_finishes_and_takes_nothing_more) {
  fixture_start(test);
  fixture_hold(test, test->workers);
  task_manager_set_active(test->manager, 1);
  task_manager_counts counts = task_manager_count(test->manager);
  CHECK(counts.active == test->workers && counts.idle == 0 && counts.busy == test->workers);

  enum { COUNT = 40 };
  tally runs = {0};
  task_list list = {0};
  task_list_add_parts(&list, counting_task(&runs), COUNT);
  task_manager_add_list(test->manager, &list);
  fixture_let_all_go(test);
  task_manager_settle(test->manager);
  counts = task_manager_count(test->manager);
  CHECK(counts.active == 1 && counts.idle == test->workers - 1);
  for (size_t i = 0; i < COUNT; i++)
    CHECK(!test->is_parked[fixture_find(test, TASK_DELIVERED, "count", i)->worker]);
}

SCENARIO(released_workers_take_the_tasks_that_are_waiting) {
  fixture_start(test);
  task_manager_set_active(test->manager, 1);
  gang members = {.size = test->workers};
  task_list list = {0};
  add_gang(&list, &members);
  task_manager_add_list(test->manager, &list);
  tally_await(&members.arrived, 1);
  CHECK(task_manager_count(test->manager).busy <= 1 && tally_read(&members.arrived) == 1);
  task_manager_set_active(test->manager, test->workers);
  task_manager_settle(test->manager);
  CHECK(members.arrived.count == test->workers);
}

SCENARIO(a_task_wakes_one_worker_and_its_completion_wakes_none) {
  fixture_start(test);
  tally runs = {0};
  for (unsigned round = 1; round <= 10; round++) {
    task_manager_add(test->manager, counting_task(&runs));
    task_manager_settle(test->manager);
    CHECK(wake_ups(test) == round);
  }
}

SCENARIO(a_barrier_wakes_only_as_many_workers_as_it_unblocks_tasks) {
  fixture_start(test);
  fixture_hold(test, 1);
  gang members = {.size = test->workers / 2 + 1};
  task_list list = {0};
  task_list_add(&list, (task){TASK_BARRIER, .name = "barrier"});
  add_gang(&list, &members);
  task_manager_add_list(test->manager, &list);
  CHECK(wake_ups(test) == 1);
  fixture_let_all_go(test);
  task_manager_settle(test->manager);
  CHECK(wake_ups(test) == members.size); // The held worker takes the barrier and one of the tasks.
}

static void note_thread(const task *self, unsigned worker) {
  (void)worker;
  *(pthread_t *)self->context = pthread_self();
}

SCENARIO(a_stand_in_runs_a_short_list_itself_and_wakes_nobody) {
  fixture_start(test);
  pthread_t runner;
  task_list list = {0};
  task_list_add(&list, (task){.name = "note", .run = note_thread, .context = &runner});
  task_manager_run_and_wait(test->manager, &list);
  CHECK(!!pthread_equal(runner, pthread_self()) == test->config.stand_in);
  CHECK(wake_ups(test) == (test->config.stand_in ? 0 : 1));
}

static void expect_released(const task *self, unsigned worker) {
  CHECK(tally_read(&((fixture *)self->context)->releases[worker]) == 1);
}

SCENARIO(after_a_releasing_barrier_every_worker_frees_its_scratch_before_its_next_task) {
  fixture_start(test);
  task_manager_set_active(test->manager, (test->workers + 1) / 2);
  task_list list = {0};
  task_list_add(&list, (task){TASK_RELEASING_BARRIER, .name = "release"});
  task_list_add_parts(&list, (task){.name = "after", .run = expect_released, .context = test}, 40);
  task_manager_run_and_wait(test->manager, &list);
  task_manager_settle(test->manager);
  for (unsigned worker = 0; worker < test->workers; worker++)
    CHECK(test->releases[worker].count == 1);
  CHECK(task_manager_count(test->manager).active == (test->workers + 1) / 2);
}

SCENARIO(a_worker_with_nothing_to_do_gets_a_no_op_and_a_busy_one_finishes_first) {
  fixture_start(test);
  fixture_hold(test, 1);
  task_manager_release_scratch(test->manager);
  for (unsigned worker = 1; worker < test->workers; worker++)
    tally_await(&test->releases[worker], 1);
  CHECK(tally_read(&test->releases[0]) == 0);
  fixture_let_all_go(test);
  task_manager_settle(test->manager);
  CHECK(test->releases[0].count == 1 && task_manager_count(test->manager).no_ops == test->workers);
}

typedef struct binding_survey {
  gang members;
  cpu_set_t masks[MAX_WORKERS];
} binding_survey;

static void note_binding(const task *self, unsigned worker) {
  binding_survey *survey = self->context;
  CHECK(sched_getaffinity(0, sizeof(cpu_set_t), &survey->masks[worker]) == 0);
  meet(&(task){.context = &survey->members}, worker);
}

SCENARIO(bound_workers_are_spread_over_the_processors) {
  fixture_start(test);
  binding_survey survey = {.members.size = test->workers};
  task_list list = {0};
  task_list_add_parts(&list, (task){.name = "note", .run = note_binding, .context = &survey},
                      test->workers);
  task_manager_add_list(test->manager, &list);
  task_manager_settle(test->manager);

  cpu_set_t allowed, used;
  CHECK(sched_getaffinity(0, sizeof allowed, &allowed) == 0);
  CPU_ZERO(&used);
  int processors = CPU_COUNT(&allowed), workers = (int)test->workers;
  for (int worker = 0; worker < workers; worker++) {
    CHECK(CPU_COUNT(&survey.masks[worker]) == (test->is_bound ? 1 : processors));
    CPU_OR(&used, &used, &survey.masks[worker]);
  }
  CHECK(CPU_COUNT(&used) == (test->is_bound && workers < processors ? workers : processors));
}

typedef struct relay {
  task_manager *manager;
  gang members;
} relay;

// Adds itself `index` more times, and then the gang.
static void pass_on(const task *self, unsigned worker) {
  (void)worker;
  relay *run = self->context;
  task_list list = {0};
  if (self->index > 0)
    task_list_add(&list, (task){.name = "relay", pass_on, run, .index = self->index - 1});
  else
    add_gang(&list, &run->members);
  task_manager_add_list(run->manager, &list);
}

SCENARIO(freeing_keeps_the_whole_pool_until_tasks_stop_adding_tasks) {
  fixture_start(test);
  relay run = {test->manager, {.size = test->workers}};
  task_manager_add(test->manager, (task){.name = "relay", pass_on, &run, .index = 500});
  task_manager_free(test->manager);
  test->manager = NULL;
  CHECK(run.members.arrived.count == test->workers);
}

enum { MEDDLERS = 3, MEDDLING_STEPS = 150 };

typedef struct meddler {
  pthread_t thread;
  fixture *test;
  uint64_t random;
  unsigned added;
  tally runs;
} meddler;

static void add_random_tasks(meddler *self, task_list *list) {
  for (uint64_t left = gc_random_below(&self->random, 6); left > 0; left--) {
    task next = counting_task(&self->runs);
    uint64_t draw = gc_random_below(&self->random, 16);
    next.kind = draw <= TASK_NOTIFYING_BARRIER ? (task_kind)draw : TASK_ORDINARY;
    next.has_preference = draw % 2;
    next.preferred_worker = (unsigned)gc_random_below(&self->random, self->test->workers);
    self->added += next.kind == TASK_ORDINARY || next.kind == TASK_NOTIFYING_BARRIER;
    task_list_add(list, next);
  }
}

static void *meddle(void *argument) {
  meddler *self = argument;
  task_manager *manager = self->test->manager;
  for (unsigned step = 0; step < MEDDLING_STEPS; step++) {
    task_list list = {0};
    add_random_tasks(self, &list);
    uint64_t draw = gc_random_below(&self->random, 16);
    if (draw == 0) task_manager_release_scratch(manager);
    if (draw % 3 == 0)
      task_manager_set_active(manager, (unsigned)gc_random_below(&self->random, MAX_WORKERS + 1));
    if (draw % 2) {
      task_manager_add_list(manager, &list);
    } else {
      task_manager_run_and_wait(manager, &list);
      CHECK(tally_read(&self->runs) == self->added);
    }
    task_manager_counts counts = task_manager_count(manager);
    CHECK(counts.active + counts.idle == self->test->workers && counts.busy <= counts.active);
  }
  return NULL;
}

SCENARIO(threads_that_do_everything_at_once_lose_no_task) {
  race_reset(true, test->workers);
  fixture_start(test);
  meddler meddlers[MEDDLERS];
  for (size_t i = 0; i < MEDDLERS; i++) {
    meddlers[i] = (meddler){.test = test, .random = i};
    CHECK(pthread_create(&meddlers[i].thread, NULL, meddle, &meddlers[i]) == 0);
  }
  for (size_t i = 0; i < MEDDLERS; i++) pthread_join(meddlers[i].thread, NULL);
  task_manager_settle(test->manager);
  race_reset(false, 0);
  for (size_t i = 0; i < MEDDLERS; i++) CHECK(meddlers[i].runs.count == meddlers[i].added);
  task_manager_counts counts = task_manager_count(test->manager);
  CHECK(counts.delivered == counts.completed + counts.idle);
}

// Random programs over the whole public API, on several threads, each beside a model of its graph.
//
// Usage: model-VARIANT FIRST_SEED COUNT. The seed also picks the heap's options.
#include "tests/model/model.h"

#include <gclab/random.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
  MAX_THREADS = 4,
  HANDLES = 24,
  FRAME_ROOTS = 4,
  MAX_DEPTH = 100,
  STEPS = 60000,
  LIVE_LIMIT = 1 << 20, // For each thread, as of its last check.
  SHARED_SLOTS = 4,
};

// A thread's roots are its handles, and then its frames from the oldest. Code may touch only the
// top frame, so the deeper ones are checked as they are returned to.
typedef struct program {
  uint64_t random;
  model graph;
  node *root_nodes[HANDLES + (MAX_DEPTH + 1) * FRAME_ROOTS];
  gc_handle *handles[HANDLES];
  gc_object **top_frame;
  unsigned steps_left;
  size_t bytes_since_check;
  uint64_t increments;
  bool may_allocate_long;
} program;

// Counters that all threads increment, each by swapping in a new object.
static gc_handle *shared;

static size_t below(program *self, size_t bound) {
  return gc_random_below(&self->random, bound);
}

static size_t any_root(program *self) {
  size_t choice = below(self, HANDLES + FRAME_ROOTS);
  return choice < HANDLES ? choice : self->graph.root_count - 1 - (choice - HANDLES);
}

static gc_object *get_root(const program *self, size_t root) {
  return root < HANDLES ? gc_handle_get(self->handles[root])
                        : self->top_frame[(root - HANDLES) % FRAME_ROOTS];
}

static void set_root(program *self, size_t root, node *modelled, gc_object *object) {
  model_match(modelled, object);
  self->root_nodes[root] = modelled;
  if (root < HANDLES)
    gc_handle_set(self->handles[root], object);
  else
    self->top_frame[(root - HANDLES) % FRAME_ROOTS] = object;
}

// The root's node, if it has slots that may be loaded and stored.
static node *holder_at(const program *self, size_t root) {
  node *holder = self->root_nodes[root];
  return holder && !holder->is_weak && holder->slot_count > 0 ? holder : NULL;
}

static void check(program *self, bool is_collected) {
  size_t live_bytes = model_trace(&self->graph);
  for (size_t root = 0; root < self->graph.root_count; root++)
    if (root < HANDLES || root >= self->graph.root_count - FRAME_ROOTS)
      model_compare(&self->graph, self->root_nodes[root], get_root(self, root), is_collected);
  self->bytes_since_check = 0;
  self->may_allocate_long = live_bytes < LIVE_LIMIT;
  for (size_t i = 0; live_bytes > LIVE_LIMIT && i < HANDLES / 2; i++)
    set_root(self, any_root(self), NULL, NULL);
}

static size_t draw_length(program *self, size_t longest) {
  size_t rarity = below(self, 4096);
  if (rarity == 0 && self->may_allocate_long) return longest - 2 + below(self, 5);
  return below(self, rarity < 16 && self->may_allocate_long ? 20000 : rarity < 256 ? 600 : 6);
}

static void allocate(program *self) {
  size_t slot_count = draw_length(self, below(self, 8) ? 3000 : GC_MAX_SHORT_SLOTS);
  size_t data_bytes = draw_length(self, GC_MAX_SHORT_DATA);
  node *added =
      model_add(&self->graph, gc_random_next(&self->random), slot_count, data_bytes, false);
  gc_object *object = gc_allocate(slot_count, data_bytes, (uint16_t)added->id);
  REQUIRE(object);
  model_stamp(added, object);
  for (size_t i = 0; i < slot_count && i < 2; i++) {
    size_t root = any_root(self);
    gc_initialize(object, i, get_root(self, root));
    added->slots[i] = self->root_nodes[root];
  }
  set_root(self, any_root(self), added, object);
  self->bytes_since_check += gc_object_bytes(object);
  if (self->bytes_since_check > LIVE_LIMIT) check(self, false);
}

static void load(program *self) {
  size_t root = any_root(self);
  node *holder = holder_at(self, root);
  if (!holder) return;
  size_t index = below(self, holder->slot_count);
  if (holder->slots[index])
    set_root(self, any_root(self), holder->slots[index], gc_load(get_root(self, root), index));
}

static void store(program *self) {
  size_t root = any_root(self), value = any_root(self), guess = any_root(self);
  node *holder = holder_at(self, root);
  if (!holder) return;
  size_t index = below(self, holder->slot_count);
  gc_object *object = get_root(self, root), *stored = get_root(self, value);
  if (below(self, 2)) {
    gc_store(object, index, stored);
  } else if (gc_compare_and_swap(object, index, get_root(self, guess), stored)) {
    REQUIRE(holder->slots[index] == self->root_nodes[guess]);
  } else {
    REQUIRE(holder->slots[index] != self->root_nodes[guess]);
    REQUIRE(gc_compare_and_swap(object, index, gc_load(object, index), stored));
  }
  holder->slots[index] = self->root_nodes[value];
}

static void copy(program *self) {
  size_t to_root = any_root(self), from_root = below(self, 2) ? to_root : any_root(self);
  node *to = holder_at(self, to_root), *from = holder_at(self, from_root);
  if (!to || !from) return;
  size_t count = below(self, 1 + (to->slot_count < from->slot_count ? to : from)->slot_count);
  size_t to_index = below(self, to->slot_count - count + 1);
  size_t from_index = below(self, from->slot_count - count + 1);
  gc_array_copy(get_root(self, to_root), to_index, get_root(self, from_root), from_index, count);
  memmove(to->slots + to_index, from->slots + from_index, count * sizeof(node *));
}

static void use_weak(program *self) {
  size_t root = any_root(self);
  node *subject = self->root_nodes[root];
  if (subject && subject->is_weak) {
    gc_object *target = gc_weak_get(get_root(self, root));
    if (target) set_root(self, any_root(self), subject->slots[0], target);
    return;
  }
  node *weak = model_add(&self->graph, gc_random_next(&self->random), 1, 0, true);
  weak->slots[0] = subject;
  gc_object *object = gc_weak_new(get_root(self, root), (uint16_t)weak->id);
  set_root(self, any_root(self), weak, object);
}

// It may run on another thread, so it reads only what never changes.
static void finalize(gc_object *object, void *context) {
  node *modelled = context;
  model_match(modelled, object);
  for (size_t i = 0; !modelled->is_weak && i < modelled->slot_count; i++) {
    const gc_object *child = gc_load(object, i);
    REQUIRE(!child || gc_header_kind(child->header) != GC_KIND_FILLER);
  }
  REQUIRE(modelled->finalized++ == 0);
}

static void attach_finalizer(program *self) {
  size_t root = any_root(self);
  node *subject = self->root_nodes[root];
  if (!subject || subject->has_finalizer) return;
  subject->has_finalizer = true;
  REQUIRE(gc_finalizer_attach(get_root(self, root), finalize, subject));
}

static void increment_shared(program *self) {
  size_t index = below(self, SHARED_SLOTS);
  gc_object *next = test_object(0, 0), *counters = gc_handle_get(shared), *seen;
  REQUIRE(next);
  do {
    seen = gc_load(counters, index);
    *(uint64_t *)gc_data(next) = (seen ? test_number(seen) : 0) + 1;
  } while (!gc_compare_and_swap(counters, index, seen, next));
  self->increments++;
}

// What a pending finalizer reaches is strongly reachable, so those run between two collections.
static void collect_fully(void) {
  gc_collect();
  gc_finalizers_run();
  gc_collect();
}

static void step(program *self, size_t draw) {
  if (draw < 350) {
    allocate(self);
  } else if (draw < 550) {
    load(self);
  } else if (draw < 850) {
    store(self);
  } else if (draw < 880) {
    copy(self);
  } else if (draw < 940) {
    if (test_collector_has(GC_WEAK_REFERENCES)) use_weak(self);
  } else if (draw < 950) {
    if (test_collector_has(GC_WEAK_REFERENCES)) attach_finalizer(self);
  } else if (draw < 980) {
    increment_shared(self);
  } else if (draw < 990) {
    gc_blocking_begin();
    gc_blocking_end();
  } else if (draw < 998) {
    gc_finalizers_run();
  } else {
    bool collects = below(self, 64) == 0;
    if (collects) collect_fully();
    check(self, collects);
  }
}

static void run_in_frame(program *self, unsigned depth) {
  struct {
    gc_frame frame;
    gc_object *roots[FRAME_ROOTS];
  } frame = {0};
  GC_ENTER(frame);
  memset(&self->root_nodes[self->graph.root_count], 0, FRAME_ROOTS * sizeof(node *));
  self->graph.root_count += FRAME_ROOTS;
  for (; self->steps_left > 0 && below(self, 32) > 0; self->steps_left -= self->steps_left > 0) {
    self->top_frame = frame.roots;
    if (depth < MAX_DEPTH && below(self, 32) == 0)
      run_in_frame(self, depth + 1);
    else
      step(self, below(self, 1000));
    gc_poll();
  }
  self->graph.root_count -= FRAME_ROOTS;
  for (size_t i = 0; i < FRAME_ROOTS; i++)
    model_match(self->root_nodes[self->graph.root_count + i], frame.roots[i]);
  self->top_frame = NULL;
  GC_LEAVE(frame);
}

static void run_program(void *argument) {
  program *self = argument;
  self->graph = (model){.roots = self->root_nodes, .root_count = HANDLES};
  for (size_t i = 0; i < HANDLES; i++) REQUIRE(self->handles[i] = gc_handle_new(NULL));
  while (self->steps_left > 0) {
    run_in_frame(self, 0);
    if (below(self, 8) > 0) continue;
    gc_thread_detach();
    REQUIRE(gc_thread_attach(&(gc_error){0}));
  }
  for (size_t i = 0; i < HANDLES; i++) gc_handle_free(self->handles[i]);
}

static void open_heap(uint64_t seed, uint64_t *random) {
  char seed_setting[32], threads_setting[32];
  (void)snprintf(seed_setting, sizeof seed_setting, "seed=%" PRIu64, seed);
  (void)snprintf(threads_setting, sizeof threads_setting, "gc_threads=%" PRIu64,
                 1 + gc_random_below(random, 4));
  bool is_automatic = seed % 3 == 0 && test_collector_has(GC_RESIZABLE_HEAP);
  TEST_HEAP(is_automatic ? "heap=auto" : "heap=96M", "memory_price=1000000", "pretouch=off",
            seed_setting, threads_setting, seed % 4 == 0 ? "stress=off" : "stress=on",
            seed % 2 == 0 ? "verify=on" : "verify=off");
}

static void run_seed(uint64_t seed) {
  uint64_t random = current_seed = seed;
  open_heap(seed, &random);
  REQUIRE(shared = gc_handle_new(gc_allocate(SHARED_SLOTS, 0, 0)));
  size_t count = 1 + gc_random_below(&random, MAX_THREADS);
  program programs[MAX_THREADS];
  test_thread threads[MAX_THREADS];
  for (size_t i = 0; i < count; i++) {
    programs[i] = (program){gc_random_next(&random), .steps_left = STEPS};
    test_thread_start(&threads[i], run_program, &programs[i]);
  }

  uint64_t increments = 0;
  for (size_t i = 0; i < count; i++) {
    test_thread_join(&threads[i]);
    increments += programs[i].increments;
  }
  for (size_t i = 0; i < SHARED_SLOTS; i++)
    increments -= test_number(gc_load(gc_handle_get(shared), i));
  REQUIRE(increments == 0);

  gc_handle_free(shared);
  do gc_collect();
  while (gc_finalizers_run() > 0);
  REQUIRE(test_collector_has(GC_CONSERVATIVE | GC_NEVER_COLLECTS) ||
          gc_heap_statistics().live_bytes == 0);
  for (size_t i = 0; i < count; i++) model_destroy(&programs[i].graph);
  test_heap_close();
}

int main(int argc, char **argv) {
  if (argc != 3) {
    (void)fprintf(stderr, "usage: %s FIRST_SEED COUNT\n", argv[0]);
    return GC_BAD_INPUT;
  }
  uint64_t first = strtoull(argv[1], NULL, 10), count = strtoull(argv[2], NULL, 10);
  for (uint64_t seed = first; seed - first < count; seed++) run_seed(seed);
  printf("%s matches the model on %" PRIu64 " seeds from %" PRIu64 "\n", GC_QUOTE(GC_VARIANT),
         count, first);
  return 0;
}

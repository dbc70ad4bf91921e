// A plain model of one thread's object graph, and the checks that the heap matches it.
#ifndef TESTS_MODEL_H
#define TESTS_MODEL_H

#include "tests/support/test_heap.h"

#include <stdatomic.h>

typedef struct node {
  uint64_t id; // The object's tag and data follow from it.
  bool is_weak;
  size_t slot_count, data_bytes;
  bool has_finalizer;
  atomic_uint finalized;                    // How often its finalizer has run, on any thread.
  uint64_t strong_in, kept_in, compared_in; // The latest walk of each kind that reached it.
  gc_object *compared_at;
  struct node *older;
  struct node *slots[];
} node;

typedef struct model {
  node *newest;
  uint64_t walk;
  node **roots; // Parallel to the thread's real roots.
  size_t root_count;
} model;

extern uint64_t current_seed;

_Noreturn void fail(const char *what, const char *file, int line);
#define REQUIRE(condition) ((condition) ? (void)0 : fail(#condition, __FILE__, __LINE__))

node *model_add(model *graph, uint64_t id, size_t slot_count, size_t data_bytes, bool is_weak);

// Checks that a new object is zeroed, and writes the node's data into it.
void model_stamp(const node *modelled, gc_object *object);

// Checks one object, which may be null, against its node.
void model_match(const node *modelled, gc_object *object);

// Finds what is strongly reachable, and returns its size. Frees the nodes that are of no more use.
size_t model_trace(model *graph);

static inline bool model_is_strong(const model *graph, const node *modelled) {
  return modelled->strong_in == graph->walk;
}

// After model_trace: compares all that a root reaches strongly. It has no safepoint. If
// `is_collected`, weak references to anything else must have been cleared.
void model_compare(model *graph, node *root, gc_object *object, bool is_collected);

// Checks that every finalizer has run once.
void model_destroy(model *graph);

#endif

#include "tests/model/model.h"

#include "collectors/common/work_deque.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

uint64_t current_seed;

void fail(const char *what, const char *file, int line) {
  (void)fprintf(stderr, "%s:%d: seed %" PRIu64 ": not true: %s\n", file, line, current_seed, what);
  _exit(1);
}

node *model_add(model *graph, uint64_t id, size_t slot_count, size_t data_bytes, bool is_weak) {
  node *added = calloc(1, sizeof *added + slot_count * sizeof(node *));
  REQUIRE(added);
  *added = (node){id, is_weak, slot_count, data_bytes, .older = graph->newest};
  return graph->newest = added;
}

// Every byte of a short object's data, and a sample of a long one's.
static size_t data_step(const node *modelled) {
  return 1 + modelled->data_bytes / 64;
}

static uint8_t data_byte(const node *modelled, size_t offset) {
  return (uint8_t)((modelled->id >> 8 * (offset % 8)) + offset);
}

void model_stamp(const node *modelled, gc_object *object) {
  for (size_t i = 0; i < modelled->slot_count; i += 1 + modelled->slot_count / 64)
    REQUIRE(!gc_load(object, i));
  uint8_t *data = gc_data(object);
  for (size_t i = modelled->data_bytes - 1; i < modelled->data_bytes; i -= data_step(modelled)) {
    REQUIRE(data[i] == 0);
    data[i] = data_byte(modelled, i);
  }
}

void model_match(const node *modelled, gc_object *object) {
  REQUIRE(!modelled == !object);
  if (!object) return;
  REQUIRE(gc_tag(object) == (uint16_t)modelled->id);
  REQUIRE(gc_slot_count(object) == modelled->slot_count);
  REQUIRE(gc_data_bytes(object) == modelled->data_bytes);
  const uint8_t *data = gc_data(object);
  for (size_t i = modelled->data_bytes - 1; i < modelled->data_bytes; i -= data_step(modelled))
    REQUIRE(data[i] == data_byte(modelled, i));
}

static size_t walk_from_roots(model *graph, bool follows_weak) {
  size_t bytes = 0;
  work_stack stack = {0};
  for (size_t i = 0; i < graph->root_count; i++)
    work_stack_push(&stack, (uintptr_t)graph->roots[i]);
  while (work_stack_size(&stack) > 0) {
    node *next = (node *)work_stack_pop(&stack);
    uint64_t *seen_in = !next ? NULL : follows_weak ? &next->kept_in : &next->strong_in;
    if (!next || *seen_in == graph->walk) continue;
    *seen_in = graph->walk;
    bytes += gc_occupied_bytes(next->slot_count, sizeof(gc_slot), next->data_bytes);
    for (size_t i = 0; i < next->slot_count && (follows_weak || !next->is_weak); i++)
      if (next->slots[i]) work_stack_push(&stack, (uintptr_t)next->slots[i]);
  }
  work_stack_free(&stack);
  return bytes;
}

size_t model_trace(model *graph) {
  graph->walk++;
  walk_from_roots(graph, true);
  for (node **link = &graph->newest, *each; (each = *link);) {
    if (each->kept_in == graph->walk || each->has_finalizer) {
      link = &each->older;
    } else {
      *link = each->older;
      free(each);
    }
  }
  return walk_from_roots(graph, false);
}

static void compare_weak(const model *graph, node *weak, gc_object *object, bool is_collected) {
  gc_object *target = gc_weak_get(object);
  bool is_strong = weak->slots[0] && model_is_strong(graph, weak->slots[0]);
  if (target) {
    REQUIRE(weak->slots[0] && (is_strong || !is_collected));
    model_match(weak->slots[0], target);
    REQUIRE(weak->slots[0]->finalized == 0);
  } else {
    REQUIRE(!is_strong);
    weak->slots[0] = NULL;
  }
}

static void reach(const model *graph, work_stack *stack, node *modelled, gc_object *object) {
  if (modelled && modelled->compared_in == graph->walk) {
    REQUIRE(modelled->compared_at == object); // One node is one object.
    return;
  }
  model_match(modelled, object);
  if (!modelled) return;
  REQUIRE(modelled->finalized == 0);
  modelled->compared_in = graph->walk;
  modelled->compared_at = object;
  work_stack_push(stack, (uintptr_t)modelled);
}

void model_compare(model *graph, node *root, gc_object *object, bool is_collected) {
  work_stack stack = {0};
  reach(graph, &stack, root, object);
  while (work_stack_size(&stack) > 0) {
    node *next = (node *)work_stack_pop(&stack);
    if (next->is_weak) compare_weak(graph, next, next->compared_at, is_collected);
    for (size_t i = 0; !next->is_weak && i < next->slot_count; i++)
      reach(graph, &stack, next->slots[i], gc_load(next->compared_at, i));
  }
  work_stack_free(&stack);
}

void model_destroy(model *graph) {
  for (node *each = graph->newest, *older; each; each = older) {
    REQUIRE(each->finalized == each->has_finalizer);
    older = each->older;
    free(each);
  }
}

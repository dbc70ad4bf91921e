#include "runtime/topology.h"

#include "runtime/cgroup.h"

#include <errno.h>
#include <hwloc.h>
#include <limits.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

// Workers never recurse, and a small stack keeps a large pool within `ulimit -v`.
enum { WORKER_STACK_BYTES = 256 << 10, ASSUMED_CACHE_BYTES = 8 << 20 };

static struct topology {
  hwloc_topology_t machine; // Restricted to the affinity mask.
  hwloc_obj_t *plan;        // Processors in the order that workers get them; null if unbound.
  unsigned processors, usable_cpus;
} topology;

// Which of its core's hardware threads a processor is.
static unsigned thread_rank(const struct hwloc_obj *processor) {
  return processor->parent->type == HWLOC_OBJ_CORE ? processor->sibling_rank : 0;
}

// Both orders use every core before any second hardware thread.
static int compare_compact(const void *left, const void *right) {
  const struct hwloc_obj *a = *(const hwloc_obj_t *)left, *b = *(const hwloc_obj_t *)right;
  if (thread_rank(a) != thread_rank(b)) return thread_rank(a) < thread_rank(b) ? -1 : 1;
  return (int)a->logical_index - (int)b->logical_index;
}

// Position among siblings, lowest level first: so consecutive workers differ at the top level.
static int compare_spread(const void *left, const void *right) {
  const struct hwloc_obj *a = *(const hwloc_obj_t *)left, *b = *(const hwloc_obj_t *)right;
  for (; a && b; a = a->parent, b = b->parent)
    if (a->sibling_rank != b->sibling_rank) return a->sibling_rank < b->sibling_rank ? -1 : 1;
  return 0;
}

static bool make_plan(const char *policy) {
  if (strcmp(policy, "none") == 0) return true;
  topology.plan = calloc(topology.processors, sizeof(hwloc_obj_t));
  if (!topology.plan) return false;
  for (unsigned i = 0; i < topology.processors; i++)
    topology.plan[i] = hwloc_get_obj_by_type(topology.machine, HWLOC_OBJ_PU, i);
  qsort(topology.plan, topology.processors, sizeof(hwloc_obj_t),
        strcmp(policy, "compact") == 0 ? compare_compact : compare_spread);
  return true;
}

static bool restrict_to_affinity_mask(void) {
  hwloc_cpuset_t mask = hwloc_bitmap_alloc();
  bool done = mask && hwloc_get_cpubind(topology.machine, mask, HWLOC_CPUBIND_PROCESS) == 0 &&
              hwloc_topology_restrict(topology.machine, mask, 0) == 0;
  hwloc_bitmap_free(mask);
  return done;
}

static bool discover(const char *bind) {
  // Discovery would otherwise hop across every processor, which is slow and ignores the mask.
  if (hwloc_topology_init(&topology.machine) != 0 ||
      hwloc_topology_set_flags(topology.machine, HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING) != 0 ||
      hwloc_topology_load(topology.machine) != 0 || !restrict_to_affinity_mask())
    return false;
  topology.processors = (unsigned)hwloc_get_nbobjs_by_type(topology.machine, HWLOC_OBJ_PU);
  unsigned quota = cgroup_cpu_quota("");
  topology.usable_cpus = quota < topology.processors ? quota : topology.processors;
  return make_plan(bind);
}

bool topology_load(const char *bind, gc_error *error) {
  if (discover(bind)) return true;
  gc_fail(error, GC_ERROR, "cannot read this machine's topology: %s", strerror(errno));
  topology_unload();
  return false;
}

void topology_unload(void) {
  if (topology.machine) hwloc_topology_destroy(topology.machine);
  free(topology.plan);
  topology = (struct topology){0};
}

unsigned topology_usable_cpus(void) {
  return topology.usable_cpus;
}

size_t topology_cache_bytes(void) {
  size_t bytes = ASSUMED_CACHE_BYTES;
  for (hwloc_obj_t level = hwloc_get_obj_by_type(topology.machine, HWLOC_OBJ_PU, 0); level;
       level = level->parent)
    if (hwloc_obj_type_is_dcache(level->type) && level->attr->cache.size)
      bytes = level->attr->cache.size;
  return bytes;
}

static hwloc_obj_t processor_of(unsigned index) {
  return topology.plan[index % topology.processors];
}

static hwloc_const_cpuset_t processors_for(unsigned index, worker_binding binding) {
  hwloc_obj_t scope = processor_of(index);
  if (binding == BIND_TO_NODE)
    while (scope->parent && scope->memory_arity == 0) scope = scope->parent;
  return scope->cpuset;
}

bool topology_start_worker(pthread_t *thread, unsigned index, worker_binding binding,
                           void *(*run)(void *), void *argument, gc_error *error) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, WORKER_STACK_BYTES);
  int refusal = pthread_create(thread, &attributes, run, argument);
  pthread_attr_destroy(&attributes);
  if (refusal)
    return gc_fail(error, GC_ERROR, "cannot start GC thread %u: %s; use fewer with --gc-threads",
                   index + 1, strerror(refusal));
  // Binding only tunes, so a system that forbids it leaves the worker unbound.
  if (topology.plan)
    hwloc_set_thread_cpubind(topology.machine, *thread, processors_for(index, binding), 0);
  return true;
}

bool topology_is_on_processor_of(unsigned index) {
  return topology.plan && (int)processor_of(index)->os_index == sched_getcpu();
}

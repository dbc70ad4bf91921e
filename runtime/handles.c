#include "runtime/handles.h"

#include "runtime/heap.h"

#include <pthread.h>
#include <stdlib.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic(handle_chunk *) newest_chunk;
static gc_handle *free_handles, *pending_handles;

static void push(gc_handle **list, gc_handle *handle) {
  pthread_mutex_lock(&lock);
  handle->next = *list;
  *list = handle;
  pthread_mutex_unlock(&lock);
}

static gc_handle *pop(gc_handle **list) {
  pthread_mutex_lock(&lock);
  gc_handle *handle = *list;
  if (handle) *list = handle->next;
  pthread_mutex_unlock(&lock);
  return handle;
}

static gc_handle *take_from_new_chunk(void) {
  handle_chunk *chunk = calloc(1, sizeof *chunk);
  if (!chunk) return NULL;
  chunk->older = newest_chunk;
  while (!atomic_compare_exchange_weak(&newest_chunk, &chunk->older, chunk)) continue;
  for (size_t i = HANDLES_PER_CHUNK - 1; i > 0; i--) push(&free_handles, &chunk->handles[i]);
  return &chunk->handles[0];
}

gc_handle *gc_handle_new(gc_object *value) {
  gc_handle *handle = pop(&free_handles);
  if (!handle) handle = take_from_new_chunk();
  if (handle) the_heap.collector->store_global(handle_slot(handle), value);
  return handle;
}

void gc_handle_free(gc_handle *handle) {
  if (!handle) return;
  the_heap.collector->store_global(handle_slot(handle), NULL);
  push(&free_handles, handle);
}

void handle_scan_begin(handle_scan *scan) {
  scan->next = newest_chunk;
}

void handle_scan_run(handle_scan *scan, void (*visit)(gc_handle *, void *), void *context) {
  handle_chunk *chunk = scan->next;
  while (chunk) {
    if (!atomic_compare_exchange_weak(&scan->next, &chunk, chunk->older)) continue;
    for (size_t i = 0; i < HANDLES_PER_CHUNK; i++) visit(&chunk->handles[i], context);
    chunk = scan->next;
  }
}

void handles_for_each(void (*visit)(gc_handle *, void *), void *context) {
  handle_scan scan;
  handle_scan_begin(&scan);
  handle_scan_run(&scan, visit, context);
}

void handles_add_pending(gc_handle *handle) {
  push(&pending_handles, handle);
}

gc_handle *handles_take_pending(void) {
  return pop(&pending_handles);
}

void handles_destroy(void) {
  for (handle_chunk *chunk = newest_chunk, *older; chunk; chunk = older) {
    older = chunk->older;
    free(chunk);
  }
  newest_chunk = NULL;
  free_handles = pending_handles = NULL;
}

#include "collectors/zmark/stacks.h"

#include "collectors/zmark/forwarding.h"
#include "runtime/race.h"

// The driver lets go of a stack this often, so that its mutator never waits for long.
enum { FRAMES_PER_TURN = 64 };

// Changed only in pauses.
static uint64_t pass_number;
static const generation *pass_relocates;

void stacks_begin_pass(const generation *relocated) {
  pass_number++;
  pass_relocates = relocated;
}

void stacks_skip_pass(thread_state *state) {
  state->stack_pass = pass_number;
}

// Fixes a frame, which may be null, and makes it the watermark. Release, so that a mutator that
// finds the watermark gone from its frame also finds the frame below fixed.
static void fix_frame(mutator *owner, gc_frame *frame, local_marks *marks) {
  for (size_t i = 0; frame && i < frame->count; i++) {
    gc_object **root = &frame_roots(frame)[i];
    if (!*root) continue;
    if (pass_relocates)
      *root = forward(forwarding_at(pass_relocates->id, *root), *root, true);
    else
      local_marks_add(marks, *root);
  }
  __atomic_store_n(&owner->fast.watermark, frame && frame->parent ? frame : NULL, __ATOMIC_RELEASE);
}

// With the stack's lock. If the pass has not begun here, the mutator has not run since the pause.
static void fix_top_frame_once(mutator *owner, local_marks *marks) {
  thread_state *state = thread_state_of(owner);
  if (state->stack_pass == pass_number) return;
  fix_frame(owner, owner->fast.frame, marks);
  state->stack_pass = pass_number;
}

static gc_frame *watermark_of(const mutator *owner) {
  return __atomic_load_n(&owner->fast.watermark, __ATOMIC_RELAXED);
}

void stacks_resume(mutator *self) {
  thread_state *state = thread_state_of(self);
  if (state->stack_pass == pass_number) return;
  race_point("stacks: resuming");
  pthread_mutex_lock(&state->stack_lock);
  fix_top_frame_once(self, &state->marks);
  pthread_mutex_unlock(&state->stack_lock);
}

void zmark_leave_watermark(gc_frame *frame) {
  mutator *self = mutator_current();
  thread_state *state = thread_state_of(self);
  pthread_mutex_lock(&state->stack_lock);
  if (watermark_of(self) == frame) fix_frame(self, frame->parent, &state->marks);
  pthread_mutex_unlock(&state->stack_lock);
}

static void finish_stack(mutator *owner, void *marks) {
  thread_state *state = thread_state_of(owner);
  do {
    race_point("stacks: between frames");
    pthread_mutex_lock(&state->stack_lock);
    fix_top_frame_once(owner, marks);
    for (unsigned i = 0; i < FRAMES_PER_TURN && watermark_of(owner); i++)
      fix_frame(owner, watermark_of(owner)->parent, marks);
    pthread_mutex_unlock(&state->stack_lock);
  } while (watermark_of(owner));
}

void stacks_finish_pass(void) {
  local_marks marks;
  local_marks_init(&marks);
  threads_for_each(finish_stack, &marks);
  local_marks_flush(&marks);
}

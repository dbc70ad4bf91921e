// Stack-watermark processing, for the roots that are plain addresses: shadow-stack frames and root
// callbacks.
//
// A pause only begins a *pass*, which either marks the roots or forwards them. Each mutator
// processes its top frame when it resumes, and its watermark says how deep the pass has got.
// Leaving the frame at the watermark processes the next frame, while a worker works down from
// there. So no pause grows with the depth of a stack. A pass is finished before the next pause.
//
// A callback's roots have no barrier, so all of them must be processed before any is used. A
// thread's callbacks go with its top frame. The shared callbacks run once in each pass, on the
// first thread to get there, and every mutator waits for them before it runs on.
#ifndef ZMARK_STACKS_H
#define ZMARK_STACKS_H

#include "collectors/zmark/marking/thread_state.h"

// In a pause. With a generation the pass forwards roots into its relocation set; with null it
// marks.
void stacks_begin_pass(const generation *relocated);

// The runtime's `resume` hook.
void stacks_resume(mutator *self);

// For a new thread, which has no frames to process.
void stacks_skip_pass(thread_state *state);

// Has this generation's workers process every root that is left, beside the mutators. They take a
// whole stack at a time. The caller must not have joined.
void stacks_finish_pass(const generation *subject);

#endif

// Thread stacks: roots that are plain addresses, and are fixed lazily.
//
// A pause only begins a *pass*, which either marks the roots or forwards them. Each mutator fixes
// its top frame when it resumes, and its watermark says how deep the pass has got. Leaving the
// frame at the watermark fixes the next, while the driver works down from there. So no pause grows
// with the depth of a stack. A pass is finished before the next pause.
#ifndef ZMARK_STACKS_H
#define ZMARK_STACKS_H

#include "collectors/zmark/thread_state.h"

// In a pause. With a generation the pass forwards roots into its relocation set; with null it
// marks.
void stacks_begin_pass(const generation *relocated);

// The runtime's `resume` hook.
void stacks_resume(mutator *self);

// For a new thread, which has no frames to fix.
void stacks_skip_pass(thread_state *state);

// Fixes every frame that is left, beside the mutators. The caller must have joined.
void stacks_finish_pass(void);

#endif

// Forcing interleavings at race points. The test's own thread is the mutator of each story. It
// stops other threads at *gates*, and runs a step of the story when it reaches a point itself.
#ifndef TESTS_ZMARK_GATES_H
#define TESTS_ZMARK_GATES_H

#include <gclab/base.h>

#include <sched.h>

typedef struct gate gate;

// Installs the race hook, on the test's thread.
void gates_begin(void);

// Stops the next other thread that reaches the point. A final '*' matches any ending.
gate *hold_at(const char *point);

// Waits until a thread has stopped at the gate, and gives the point. This is a blocking region, so
// pauses and handshakes can pass.
const char *await(gate *closed);

// The same with no safepoint, for a step in the middle of a barrier.
const char *await_without_safepoint(gate *closed);

void release(gate *closed);

// Fails the test if nobody has come to the gate, when nobody is left who could.
void require_reached(gate *closed);

// Releases the thread, and awaits a new gate at `point`.
gate *advance(gate *closed, const char *point);

// Runs `step` the next time that the test's own thread reaches the point.
void on_reaching(const char *point, void (*step)(void));

// Fails the test if any thread reaches the point.
void forbid(const char *point);

// For a state that no race point announces. It has no safepoint.
#define SPIN_UNTIL(condition)                                                                      \
  while (!(condition)) sched_yield()

#endif

// Turns the library's notices into events.
#ifndef BOEHM_REPORTS_H
#define BOEHM_REPORTS_H

#include "collectors/boehm/fast_paths.h"

// The library calls this on the collecting mutator, with its lock held.
void reports_note_progress(GC_EventType progress);

// The collections that have ended in this process.
uint64_t reports_cycle_count(void);

#endif

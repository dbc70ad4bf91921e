// After marking: what becomes of each page. It is freed, relocated, promoted or left as it is.
#ifndef ZMARK_SELECTION_H
#define ZMARK_SELECTION_H

#include "collectors/zmark/heap/generation.h"

typedef struct selection_goal {
  bool promotes_all;   // Every young page that has survivors becomes old.
  bool is_last_resort; // Relocate whatever frees anything, at any cost.
} selection_goal;

typedef struct selection {
  size_t live_bytes;
  size_t repeat_bytes;    // Live bytes that had survived an earlier cycle too.
  size_t promoted_bytes;  // Live bytes, in pages that became old.
  size_t moving_bytes;    // Live bytes, in pages of the relocation set.
  size_t reclaimed_bytes; // Of dead pages. The cycle adds what relocation frees.
} selection;

// Builds the relocation set, sparsest page first, and leaves all marks zero. The caller must not
// have joined, and no young marking may run meanwhile.
selection select_pages(generation *marked, selection_goal goal);

#endif

// A test's script, which stands in for the pacer and the selection policy. Under one, mutators are
// never paced, and a cycle starts only on request or for a stall.
#ifndef ZMARK_SCRIPT_H
#define ZMARK_SCRIPT_H

#include "collectors/zmark/pages.h"

// What becomes of every page that has survivors. Large pages never move.
typedef enum page_fate { PAGES_STAY, PAGES_MOVE, PAGES_PROMOTE } page_fate;

typedef struct zmark_script {
  atomic_uint workers;
  _Atomic page_fate fates[GENERATION_COUNT];
} zmark_script;

#endif

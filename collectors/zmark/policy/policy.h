// The policy: every choice that changes what zmark costs but never what it must keep. The
// algorithms ask this table, so a stress test or an experiment can replace it and leave them alone.
#ifndef ZMARK_POLICY_H
#define ZMARK_POLICY_H

#include "collectors/common/spaces/density.h"
#include "collectors/zmark/heap/page_allocator.h"

typedef struct pace {
  bool should_start_cycle;
  uint64_t delay_ns; // How long the mutator should sleep.
  uint64_t waivers;  // The mutator may stop sleeping once pacer_waivers() differs from this.
} pace;

// What a young marking found, in live bytes.
typedef struct young_survival {
  size_t all_bytes;
  size_t repeat_bytes; // Those that had survived an earlier cycle too.
} young_survival;

typedef struct zmark_policy {
  // Cycles. A stall or a forced collection gets its cycle whatever these say.
  pace (*note_allocation)(size_t bytes, const allocator_status *status); // A mutator took a page.
  bool (*wants_young)(void); // Whether a young cycle that was asked for should still run.
  bool (*wants_major)(void); // Whether a major cycle should run in its place.
  unsigned (*choose_workers)(unsigned advised); // Given the pacer's advice.

  // Selection. The tenuring age is chosen once for each young cycle, and then given for each page.
  double (*choose_tenuring_age)(young_survival found);
  bool (*is_due_for_promotion)(const page *young, double tenuring_age);
  // How many of the sparsest classes of pages to relocate, given the generation's live bytes.
  size_t (*choose_class_count)(generation_id id, const density_census *census, size_t live_bytes);

  // Paths that otherwise only a full heap takes.
  bool (*forces_compaction_in_place)(void);
  bool (*forces_uncommit)(void);
} zmark_policy;

// For a policy that ignores the tenuring age.
static inline double policy_no_tenuring_age(young_survival found) {
  (void)found;
  return 0;
}

// The default, which acts on measured rates and costs, and that of --stress, which acts at random.
extern const zmark_policy measured_policy, stress_policy;

// Set before any cycle runs.
extern const zmark_policy *the_policy;

#endif

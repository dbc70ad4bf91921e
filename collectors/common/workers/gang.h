// A worker gang: threads that all run the same function beside the mutators. The caller is worker
// 0, so work for one needs no wake-up.
#ifndef COMMON_GANG_H
#define COMMON_GANG_H

#include "collectors/common/workers/suspendible_set.h"

typedef struct gang gang;
typedef void gang_work(unsigned worker, void *context);

// `group` is that of its tasks' events. A worker is joined to `set` while it works.
gang *gang_new(const char *group, unsigned size, suspendible_set *set, gc_error *error);
void gang_free(gang *workers);

// In the child of a fork: the first forgets the vanished threads, and the second starts new ones.
void gang_forget_threads(gang *workers);
bool gang_start_threads(gang *workers, gc_error *error);

// Runs `work` on `count` workers, each joined, and waits for them. The caller must not have joined.
void gang_run(gang *workers, unsigned count, const char *name, gang_work *work, void *context);

// The same, for work that any one worker can finish alone. When the caller's own `work` returns, it
// does not wait for workers that have yet to wake.
void gang_share(gang *workers, unsigned count, const char *name, gang_work *work, void *context);

// Shares out the indices below `item_count`. Workers yield to a suspension after each item.
typedef void gang_item_work(size_t index, void *context);
void gang_for_each(gang *workers, unsigned count, const char *name, size_t item_count,
                   gang_item_work *work, void *context);

#endif

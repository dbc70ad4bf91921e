// The user's cache: gclab/ in $XDG_CACHE_HOME or in ~/.cache. Each kind of thing has a folder
// there, and each *entry* is a folder in that. An entry that has not been used for 30 days is
// removed.
#ifndef HARNESS_BASE_CACHE_H
#define HARNESS_BASE_CACHE_H

#include "harness/base/support.h"

// Release each path with free().

// The path of `name` in the cache. Null if the user has no cache.
char *cache_path(const char *name);

// The entry's path, or null if there is no such entry.
char *cache_use_entry(const char *kind, const char *key);

// Makes an empty folder to fill. If the cache cannot be written, it is a temporary folder
// elsewhere.
char *cache_begin_entry(const char *kind, gc_error *error);

// Renames the folder to be the entry, in place of any other. If that fails, the folder stays.
void cache_finish_entry(const char *kind, const char *draft, const char *key);

#endif

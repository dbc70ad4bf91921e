// Files that are on disk when a call returns, and that survive a kill at any moment.
#ifndef HARNESS_BASE_FILES_H
#define HARNESS_BASE_FILES_H

#include "harness/base/support.h"

#include <stdio.h>

// Makes the folder, and each on the way to it.
bool folder_make(const char *folder, gc_error *error);

// Removes the folder and all that is in it, as far as it can. It follows no link.
void folder_remove(const char *folder);

bool folder_has(const char *folder, const char *name);

// The file appears whole or not at all. One that exists is kept, and refused unless it is the same.
// It is first written under its name with this suffix.
#define FOLDER_DRAFT_SUFFIX ".gclab-draft"
bool folder_write_once(const char *folder, const char *name, const char *text, gc_error *error);

// A file of JSON objects, one a line, that only grows. Start from {0}.
typedef struct journal {
  char *path;
  FILE *file;
} journal;

// Close `lines` even on failure.
bool journal_open(journal *lines, const char *folder, const char *name, gc_error *error);
void journal_close(journal *lines);

// Fails if another process has the lock. It lasts until the journal is closed or this process
// ends, however it ends, and no child shares it.
bool journal_lock(const journal *lines, gc_error *error);

// Returns false for an object that does not belong in the journal.
typedef bool journal_visitor(json_t *entry, void *context);

// Visits each line, and cuts off a last one that is torn. Damage elsewhere is refused.
bool journal_replay(const journal *lines, journal_visitor *visit, void *context, gc_error *error);

bool journal_append(const journal *lines, const json_t *entry, gc_error *error);

#endif

// Options. The runtime, each collector, each workload and the harness describe theirs in tables of
// one shape, which drive flags, GCLAB_* variables, help and the options recorded in a result.
#ifndef GCLAB_OPTIONS_H
#define GCLAB_OPTIONS_H

#include "base.h"

typedef enum gc_option_type {
  GC_OPTION_FLAG,    // on or off; the value is 1 or 0
  GC_OPTION_INTEGER, // unsigned, decimal
  GC_OPTION_SIZE,    // bytes, with a binary suffix: 512M, 512MiB, 0.5G
  GC_OPTION_CHOICE,  // one of `choices`; the value is its index
  GC_OPTION_TEXT,
} gc_option_type;

// A table is an array of these that ends with a null name.
typedef struct gc_option {
  const char *name; // Lower case with underscores. Input may use any case, and hyphens.
  gc_option_type type;
  const char *unit;           // Null for a pure number.
  uint64_t min, max;          // Inclusive; integers and sizes only.
  const char *default_text;   // Null if the owner works the default out; `help` then says how.
  const char *const *choices; // Ends with a null.
  const char *help;
} gc_option;

// The values of the options declared so far.
typedef struct gc_options gc_options;

// The options that every heap has.
GC_EXPORT extern const gc_option gc_heap_options[];

// A set with nothing declared, or null if memory ran out.
GC_EXPORT gc_options *gc_options_new(void);
GC_EXPORT void gc_options_free(gc_options *options);

// Adds a table's options with their defaults. A null table adds nothing.
GC_EXPORT bool gc_options_declare(gc_options *options, const gc_option *table, gc_error *error);

// Fails on an unknown name or a bad value, naming the nearest valid choice.
GC_EXPORT bool gc_options_set(gc_options *options, const char *name, const char *text,
                              gc_error *error);

// Whether the option was set, as opposed to holding its default.
GC_EXPORT bool gc_options_given(const gc_options *options, const char *name);

// The value of a declared option of any type but text.
GC_EXPORT uint64_t gc_options_number(const gc_options *options, const char *name);

// The value of a declared text or choice option; null for text with no value.
GC_EXPORT const char *gc_options_text(const gc_options *options, const char *name);

// Supplies a worked-out default. It changes nothing if the option was given.
GC_EXPORT void gc_options_default_to(gc_options *options, const char *name, uint64_t value);

#endif

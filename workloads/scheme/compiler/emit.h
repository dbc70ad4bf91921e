// What the two files that write C share: emit.c writes functions, and statements.c their bodies.
#ifndef SCHEME_EMIT_H
#define SCHEME_EMIT_H

#include "workloads/scheme/compiler/tree.h"

// How many arguments follow `sp` in a call by name. Every 64-bit C convention has six registers,
// and a tail call must need no more.
enum { KNOWN_CALL_REGISTERS = 5 };

// Like fprintf, with conversions of its own:
//
//   %s a string    %z a size_t    %v a variable    %f a procedure's function    %a an atom
void emit(FILE *out, const char *format, ...);

// Writes statements that return the function's value. They use the C variable `result` for
// themselves.
void emit_body(FILE *out, const procedure *function);

#endif

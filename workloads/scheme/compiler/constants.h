// Where a compiled program finds its constants, its global variables and its shared closures.
#ifndef SCHEME_CONSTANTS_H
#define SCHEME_CONSTANTS_H

#include "workloads/scheme/compiler/tree.h"

// Whether it is no heap object: a fixnum, a character, a boolean or the empty list.
bool constant_is_immediate(const datum *constant);

// Writes the C expression for a constant. Null stands for the unspecified value.
void constant_emit(FILE *out, const datum *constant);

// Describes the roots that the runtime knows by number. It comes before any other root.
void roots_add_fixed(void);

// Each gives the number of a root, which it describes when it is first asked for.
size_t root_of_global(const variable *global);
size_t root_of_closure(const procedure *code);

#endif

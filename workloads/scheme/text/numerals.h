// Numerals: the written form of real numbers, such as 42, #xFF, -1/3, 6.02e23 and +inf.0.
#ifndef SCHEME_NUMERALS_H
#define SCHEME_NUMERALS_H

#include <gmp.h>
#include <stdbool.h>
#include <stddef.h>

typedef enum numeral_kind { NOT_A_NUMERAL, NUMERAL_EXACT, NUMERAL_INEXACT } numeral_kind;

// Gives the number in `exact` or in `inexact`. A prefix in the text overrides `radix`.
numeral_kind numeral_parse(const char *text, int radix, mpq_t exact, double *inexact);

bool numeral_is_valid(const char *text);

// The double that is nearest to the fraction. GMP's own conversion rounds towards zero.
double numeral_to_double(mpq_srcptr exact);

// The shortest decimal numeral that reads back as the same double.
enum { NUMERAL_DOUBLE_BYTES = 48 };
void numeral_format_double(double number, char text[NUMERAL_DOUBLE_BYTES]);

#endif

#include "workloads/scheme/text/numerals.h"

#include <ctype.h>
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

// So that a short numeral such as #e1e999999999 cannot ask for gigabytes.
enum { MOST_EXACT_EXPONENT = 100000 };

static const char *skip_digits(const char *text, int radix) {
  return text + strspn(text, radix == 2    ? "01"
                             : radix == 8  ? "01234567"
                             : radix == 10 ? "0123456789"
                                           : "0123456789abcdefABCDEF");
}

static const char *skip_sign(const char *text) {
  return text + (*text == '+' || *text == '-');
}

// Such as 12 or -1/3.
static bool parse_fraction(const char *text, int radix, mpq_t exact) {
  const char *digits = skip_sign(text), *end = skip_digits(digits, radix);
  if (end == digits) return false;
  if (*end == '/' && end[1]) end = skip_digits(end + 1, radix);
  if (*end || mpq_set_str(exact, text + (*text == '+'), radix) != 0) return false;
  if (mpz_sgn(mpq_denref(exact)) == 0) return false;
  mpq_canonicalize(exact);
  return true;
}

// Such as 1.5, .5 or 15e-1.
static bool is_decimal(const char *text) {
  const char *digits = skip_sign(text), *end = skip_digits(digits, 10);
  bool has_point = *end == '.';
  if (has_point) end = skip_digits(end + 1, 10);
  if (end - digits == has_point) return false;
  if (tolower((unsigned char)*end) != 'e') return !*end;
  const char *exponent = skip_sign(end + 1);
  return *exponent && !*skip_digits(exponent, 10);
}

static bool parse_exact_decimal(const char *text, mpq_t exact) {
  mpq_set_ui(exact, 0, 1);
  const char *next = skip_sign(text), *point = strchr(next, '.');
  long places = 0;
  for (; isdigit((unsigned char)*next) || next == point; next++) {
    if (next == point) continue;
    mpz_mul_ui(mpq_numref(exact), mpq_numref(exact), 10);
    mpz_add_ui(mpq_numref(exact), mpq_numref(exact), (unsigned long)(*next - '0'));
    places += point && next > point;
  }
  long exponent = *next ? strtol(next + 1, NULL, 10) : 0;
  if (exponent > MOST_EXACT_EXPONENT || exponent < -MOST_EXACT_EXPONENT) return false;
  exponent -= places;
  mpz_ui_pow_ui(mpq_denref(exact), 10, (unsigned long)labs(exponent));
  if (exponent > 0) {
    mpz_mul(mpq_numref(exact), mpq_numref(exact), mpq_denref(exact));
    mpz_set_ui(mpq_denref(exact), 1);
  }
  mpq_canonicalize(exact);
  if (*text == '-') mpq_neg(exact, exact);
  return true;
}

static bool parse_infinity_or_nan(const char *text, double *inexact) {
  if (skip_sign(text) == text) return false;
  bool is_infinity = strcasecmp(text + 1, "inf.0") == 0;
  *inexact = !is_infinity ? NAN : *text == '-' ? -INFINITY : INFINITY;
  return is_infinity || strcasecmp(text + 1, "nan.0") == 0;
}

numeral_kind numeral_parse(const char *text, int radix, mpq_t exact, double *inexact) {
  int exactness = 0;
  for (bool has_radix = false; *text == '#'; text += 2) {
    int letter = tolower((unsigned char)text[1]);
    int named = letter == 'b' ? 2 : letter == 'o' ? 8 : letter == 'd' ? 10 : letter == 'x' ? 16 : 0;
    if (named ? has_radix : exactness || (letter != 'e' && letter != 'i')) return NOT_A_NUMERAL;
    has_radix |= named != 0;
    *(named ? &radix : &exactness) = named ? named : letter;
  }
  if (parse_fraction(text, radix, exact)) {
    if (exactness != 'i') return NUMERAL_EXACT;
    *inexact = numeral_to_double(exact);
    return NUMERAL_INEXACT;
  }
  if (exactness != 'e' && parse_infinity_or_nan(text, inexact)) return NUMERAL_INEXACT;
  if (radix != 10 || !is_decimal(text)) return NOT_A_NUMERAL;
  if (exactness == 'e') return parse_exact_decimal(text, exact) ? NUMERAL_EXACT : NOT_A_NUMERAL;
  *inexact = strtod(text, NULL);
  return NUMERAL_INEXACT;
}

bool numeral_is_valid(const char *text) {
  if (!isdigit((unsigned char)*text) && !strchr("+-.#", *text)) return false;
  mpq_t exact;
  mpq_init(exact);
  numeral_kind kind = numeral_parse(text, 10, exact, &(double){0});
  mpq_clear(exact);
  return kind != NOT_A_NUMERAL;
}

// The quotient is scaled to 62 or 63 bits. Its lowest bit is set if the division left a remainder,
// so that the one rounding to a double goes the right way. A long double holds 64 bits exactly.
double numeral_to_double(mpq_srcptr exact) {
  long shift =
      62 + (long)mpz_sizeinbase(mpq_denref(exact), 2) - (long)mpz_sizeinbase(mpq_numref(exact), 2);
  mpz_t dividend, divisor;
  mpz_inits(dividend, divisor, NULL);
  mpz_mul_2exp(dividend, mpq_numref(exact), (mp_bitcnt_t)MAX(shift, 0));
  mpz_mul_2exp(divisor, mpq_denref(exact), (mp_bitcnt_t)MAX(-shift, 0));
  mpz_tdiv_qr(dividend, divisor, dividend, divisor);
  unsigned long bits = mpz_get_ui(dividend) | (mpz_sgn(divisor) != 0);
  mpz_clears(dividend, divisor, NULL);
  return mpq_sgn(exact) * (double)scalblnl((long double)bits, -shift);
}

// Puts the significant digits of a finite magnitude in `digits`, and returns the decimal exponent
// of the first one.
static int shortest_digits(double magnitude, char digits[NUMERAL_DOUBLE_BYTES]) {
  // Any decimal of DBL_DIG digits survives the way through a normal double and back.
  int count = isnormal(magnitude) ? DBL_DIG : 1;
  do {
    snprintf(digits, NUMERAL_DOUBLE_BYTES, "%#.*e", count - 1, magnitude);
  } while (strtod(digits, NULL) != magnitude && ++count <= DBL_DECIMAL_DIG);
  char *end = strchr(digits, 'e');
  int exponent = (int)strtol(end + 1, NULL, 10);
  while (end[-1] == '0') end--;
  *end = '\0';
  memmove(digits + 1, digits + 2, (size_t)(end - digits - 1)); // Drops the point.
  return exponent;
}

void numeral_format_double(double number, char text[NUMERAL_DOUBLE_BYTES]) {
  static const char zeros[] = "00000000000000000000";
  enum { SIZE = NUMERAL_DOUBLE_BYTES, LEAST_PLAIN = -7, MOST_PLAIN = 20 };
  if (!isfinite(number)) {
    snprintf(text, SIZE, "%s", isnan(number) ? "+nan.0" : number < 0 ? "-inf.0" : "+inf.0");
    return;
  }
  char digits[SIZE];
  int exponent = shortest_digits(fabs(number), digits), count = (int)strlen(digits);
  const char *sign = signbit(number) ? "-" : "";
  if (exponent < LEAST_PLAIN || exponent > MOST_PLAIN)
    snprintf(text, SIZE, "%s%c.%.17se%d", sign, *digits, count > 1 ? digits + 1 : "0", exponent);
  else if (exponent < 0)
    snprintf(text, SIZE, "%s0.%.*s%.17s", sign, -exponent - 1, zeros, digits);
  else if (exponent + 1 >= count)
    snprintf(text, SIZE, "%s%.17s%.*s.0", sign, digits, exponent + 1 - count, zeros);
  else
    snprintf(text, SIZE, "%s%.*s.%.17s", sign, exponent + 1, digits, digits + exponent + 1);
}

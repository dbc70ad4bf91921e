// The fast paths of arithmetic. Each scheme_try_NAME is not a safepoint, and gives null if the
// runtime's scheme_NAME must do the work.
#ifndef SCHEME_ARITHMETIC_H
#define SCHEME_ARITHMETIC_H

#include "calls.h"

GC_INLINE bool are_fixnums(value a, value b) {
  return GC_LIKELY(is_fixnum(a) && is_fixnum(b));
}

GC_INLINE bool are_flonums(value a, value b) {
  return has_tag(a, TAG_FLONUM) && has_tag(b, TAG_FLONUM);
}

GC_INLINE value try_make_flonum(double number) {
  value made = gc_try_allocate(0, sizeof number, TAG_FLONUM);
  if (made) *flonum_value(made) = number;
  return made;
}

GC_INLINE value if_fixnum(value result) {
  if (GC_UNLIKELY(!is_fixnum(result))) return NULL;
  if (!result) __builtin_unreachable(); // Saves the caller a second test.
  return result;
}

// Flonums are handled out of line, which keeps the code for fixnums small.
#define FLONUM_OPERATION(name, operator)                                                           \
  OUT_OF_LINE value name(value a, value b) {                                                       \
    return are_flonums(a, b) ? try_make_flonum(*flonum_value(a) operator(*flonum_value(b)))        \
                             : NULL;                                                               \
  }

FLONUM_OPERATION(add_flonums, +)
FLONUM_OPERATION(subtract_flonums, -)
FLONUM_OPERATION(multiply_flonums, *)
FLONUM_OPERATION(scheme_try_divide, /)

GC_INLINE value scheme_try_add(value a, value b) {
  if (!are_fixnums(a, b)) return add_flonums(a, b);
  return if_fixnum((value)((intptr_t)a + ((intptr_t)b - FIXNUM_ZERO)));
}

GC_INLINE value scheme_try_subtract(value a, value b) {
  if (!are_fixnums(a, b)) return subtract_flonums(a, b);
  return if_fixnum((value)((intptr_t)a - ((intptr_t)b - FIXNUM_ZERO)));
}

GC_INLINE value scheme_try_multiply(value a, value b) {
  if (!are_fixnums(a, b)) return multiply_flonums(a, b);
  return if_fixnum(FIXNUM(fixnum_value(a) * fixnum_value(b)));
}

// With a positive divisor the result is always a fixnum. A 32-bit division is the faster one.
GC_INLINE bool can_divide_quickly(value a, value b) {
  return are_fixnums(a, b) && GC_LIKELY(fixnum_value(b) > 0);
}

GC_INLINE value scheme_try_quotient(value a, value b) {
  if (!can_divide_quickly(a, b)) return NULL;
  return FIXNUM((int32_t)fixnum_value(a) / (int32_t)fixnum_value(b));
}

GC_INLINE value scheme_try_remainder(value a, value b) {
  if (!can_divide_quickly(a, b)) return NULL;
  return FIXNUM((int32_t)fixnum_value(a) % (int32_t)fixnum_value(b));
}

GC_INLINE value scheme_try_modulo(value a, value b) {
  if (!can_divide_quickly(a, b)) return NULL;
  int32_t remainder = (int32_t)fixnum_value(a) % (int32_t)fixnum_value(b);
  return FIXNUM(remainder < 0 ? remainder + fixnum_value(b) : remainder);
}

// Comparisons never collect. Fixnums are in the order of their addresses.
#define COMPARISON(name, operator)                                                                 \
  OUT_OF_LINE bool name##_slowly(value a, value b) {                                               \
    if (are_flonums(a, b)) return *flonum_value(a) operator(*flonum_value(b));                     \
    int order = scheme_compare(a, b);                                                              \
    if (order == UNORDERED) return false;                                                          \
    return order operator(0);                                                                      \
  }                                                                                                \
  GC_INLINE bool name(value a, value b) {                                                          \
    return are_fixnums(a, b) ? (uintptr_t)a operator((uintptr_t)b) : name##_slowly(a, b);          \
  }

COMPARISON(scheme_is_equal_number, ==)
COMPARISON(scheme_is_less, <)
COMPARISON(scheme_is_greater, >)
COMPARISON(scheme_is_at_most, <=)
COMPARISON(scheme_is_at_least, >=)

GC_INLINE bool scheme_is_number(value x) {
  return gc_is_int(x) ? is_fixnum(x) : gc_tag(x) >= TAG_FLONUM && gc_tag(x) <= TAG_RATIO;
}

GC_INLINE bool scheme_is_exact_integer(value x) {
  return is_fixnum(x) || has_tag(x, TAG_POSITIVE_BIGNUM) || has_tag(x, TAG_NEGATIVE_BIGNUM);
}

#endif

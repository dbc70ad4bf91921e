// The built-in functions. Nil is false, and the symbol t stands for true.
#include "lisp.h"

static value second(value list) {
  return car(cdr(list));
}

static value truth(bool is_true) {
  return is_true ? symbol_intern("t") : NULL;
}

#define ARITHMETIC(name, overflows)                                                                \
  static value name(value arguments) {                                                             \
    int64_t result;                                                                                \
    if (overflows(integer_of(car(arguments)), integer_of(second(arguments)), &result))             \
      lisp_fail("the result does not fit 64 bits");                                                \
    return integer_new(result);                                                                    \
  }
ARITHMETIC(add, __builtin_add_overflow)
ARITHMETIC(subtract, __builtin_sub_overflow)
ARITHMETIC(multiply, __builtin_mul_overflow)

static value is_less(value arguments) {
  return truth(integer_of(car(arguments)) < integer_of(second(arguments)));
}

static value is_same(value arguments) {
  value a = car(arguments), b = second(arguments);
  bool are_integers = type_of(a) == INTEGER && type_of(b) == INTEGER;
  return truth(are_integers ? integer_of(a) == integer_of(b) : a == b);
}

static value is_pair(value arguments) {
  return truth(type_of(car(arguments)) == PAIR);
}

static value construct(value arguments) {
  return pair_new(car(arguments), second(arguments));
}

static value get_car(value arguments) {
  return car(car(arguments));
}

static value get_cdr(value arguments) {
  return cdr(car(arguments));
}

static value set_car(value arguments) {
  gc_store(expect(PAIR, car(arguments)), PAIR_CAR, second(arguments));
  return NULL;
}

static value print(value arguments) {
  text_print(car(arguments), 0);
  putchar('\n');
  return NULL;
}

// Gives the bytes that are live.
static value collect(value arguments) {
  (void)arguments;
  gc_collect();
  return integer_new((int64_t)gc_heap_statistics().live_bytes);
}

static void define_primitive(const primitive *definition) {
  struct {
    gc_frame frame;
    value symbol;
  } roots = {.symbol = symbol_intern(definition->name)};
  GC_ENTER(roots);
  value function = gc_allocate(0, sizeof *definition, PRIMITIVE);
  *(primitive *)gc_data(function) = *definition;
  symbol_define(roots.symbol, function);
  GC_LEAVE(roots);
}

void primitives_begin(void) {
  static const primitive all[] = {
      {"+", 2, add},          {"-", 2, subtract},
      {"*", 2, multiply},     {"<", 2, is_less},
      {"=", 2, is_same},      {"pair?", 1, is_pair},
      {"cons", 2, construct}, {"car", 1, get_car},
      {"cdr", 1, get_cdr},    {"set-car!", 2, set_car},
      {"print", 1, print},    {"collect", 0, collect},
  };
  for (size_t i = 0; i < sizeof all / sizeof *all; i++) define_primitive(&all[i]);
  value t = truth(true);
  symbol_define(t, t);
}

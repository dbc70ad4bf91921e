// Skips a test that asks for more than the collector declares.
#ifndef TESTS_APPLICABLE_H
#define TESTS_APPLICABLE_H

#include "tests/support/test_heap.h"

#include <criterion/criterion.h>

#define ONLY_WITH(ability)                                                                         \
  if (!test_collector_has(ability)) cr_skip_test("only with %s", #ability)
#define NOT_WITH(abilities)                                                                        \
  if (test_collector_has(abilities)) cr_skip_test("not with %s", #abilities)

#endif

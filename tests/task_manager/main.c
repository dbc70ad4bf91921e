// Runs the task manager's scenarios without Criterion. The argument is how often; by default once.
#include "tests/parallel_scavenge/task_fixture.h"

#include <stdio.h>
#include <stdlib.h>

static scenario_entry *entries;

void scenario_register(scenario_entry *entry) {
  entry->next = entries;
  entries = entry;
}

int main(int count, char **arguments) {
  unsigned long rounds = count > 1 ? strtoul(arguments[1], NULL, 10) : 1, runs = 0;
  for (unsigned long round = 0; round < rounds; round++)
    for (const scenario_entry *entry = entries; entry; entry = entry->next, runs++)
      scenario_run(entry->name, entry->run);
  printf("%lu task manager scenarios passed\n", runs);
  return runs > 0 ? 0 : 1;
}

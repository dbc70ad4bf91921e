// Runs the checks that were linked in or, given a plug-in, those that it holds.
#include "checks.h"

#include <dlfcn.h>
#include <stdio.h>

#pragma weak tls_checks_run

// Pushes a shared library's TLS beyond the reach of one AArch64 load.
static __thread char padding[1 << 16] __attribute__((used));

int main(int argc, char **argv) {
  tls_checks *run = argc == 2 ? tls_checks_run : NULL;
  if (argc == 3) {
    void *plugin = dlopen(argv[2], RTLD_NOW);
    if (plugin) run = (tls_checks *)dlsym(plugin, "tls_checks_run");
    if (!run) fprintf(stderr, "%s\n", dlerror());
  }
  if (!run) {
    fprintf(stderr, "usage: %s offsets|none|no-platform [PLUGIN]\n", argv[0]);
    return 2;
  }
  run(argv[1]);
  return 0;
}

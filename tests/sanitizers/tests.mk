# `make test-asan` and `make test-tsan` each make a build of their own and run `test-sanitized` in it.
# Criterion cannot run under ThreadSanitizer, so these use only plain programs.

asan_SANITIZE := address,undefined
tsan_SANITIZE := thread
SANITIZED_GOALS ?= test-sanitized

# Line numbers are all that a report needs, and they are cheaper to compile than the rest of -g.
test-asan test-tsan: test-%:
	$(MAKE) $(IN_PARALLEL) BUILD=$(BUILD)/$* SANITIZE=$($*_SANITIZE) CFLAGS='-O1 -g1' $(SANITIZED_GOALS)

# A sanitizer keeps fixed address ranges for its shadow memory. Where vm.mmap_rnd_bits is 32, address
# space layout randomization (ASLR) can load a program into those ranges, and the program then aborts
# at its start. This prefix turns ASLR off for one command and its children. It is empty where the
# system refuses that, as a container's seccomp filter may.
WITHOUT_ASLR = $(shell setarch -R true 2>/dev/null && echo setarch -R)

ifneq ($(SANITIZE),)
# Every recipe of a sanitized build runs in this shell, so a new test needs no prefix of its own.
SHELL := $(strip $(WITHOUT_ASLR) $(SHELL))
ifeq ($(words $(SHELL)),1)
$(warning `setarch -R` cannot turn address randomization off here. If a sanitized program aborts \
  at its start, permit the personality system call, or run `sysctl vm.mmap_rnd_bits=28` on the host)
endif

export UBSAN_OPTIONS ?= print_stacktrace=1
export TSAN_OPTIONS ?= halt_on_error=1 atexit_sleep_ms=0

# The workloads get small inputs here, so optimizing them would take longer than it saves.
$(foreach variant,$(VARIANTS),$(BUILD)/$(variant)/workloads/%.o): override CFLAGS += -O0

# A step takes far longer here. The verifier runs in pauses, where nothing races.
MODEL_SEEDS = 3 4
MODEL_SETTINGS = steps=30000 $(if $(findstring thread,$(SANITIZE)),verify=off)

STALE_PROGRAMS := $(if $(findstring address,$(SANITIZE)),$(TESTED_VARIANTS:%=$(BUILD)/tests/stale-%))
$(foreach variant,$(VARIANTS), \
  $(eval $(call test_program,$(BUILD)/tests/stale-$(variant),$(variant),tests/sanitizers)))

test-sanitized: test-sanitized-command test-model test-task-manager

test-sanitized-command: all $(STALE_PROGRAMS)
	GCLAB=$(BUILD)/gclab SANITIZE=$(SANITIZE) PYTHON_NEEDS=pytest scripts/python -m pytest \
	  tests/sanitizers/sanitized_checks.py $(PYTEST_ARGS)
endif

.PHONY: test-asan test-tsan test-sanitized test-sanitized-command

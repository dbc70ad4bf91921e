# The C tests. Each folder is one program:
#
#   tests/runtime, tests/common   need no collector
#   tests/collectors              built for every variant: what any collector must do
#   tests/hard                    likewise: the hard cases
#   tests/model                   likewise: random programs against a model (not Criterion)
#   tests/COLLECTOR               built for each of its variants, with its internals in reach; the
#                                 first variant's program is named after the collector
#   tests/task_manager            a driver for the task manager's scenarios (not Criterion)
#   tests/sanitizers              built for every variant, under AddressSanitizer (not Criterion)

include tests/tls/tests.mk tests/model/tests.mk tests/spin/tests.mk tests/portability.mk

TEST_SUPPORT := $(wildcard tests/support/*.c)
TEST_PROGRAMS := $(BUILD)/tests/shared
OTHER_PROGRAMS :=

# Test programs have objects of their own, in which assertions are checked. A sanitized build checks
# them everywhere.
CHECKED := $(BUILD)$(if $(SANITIZE),,/checked)
CHECKED_CFLAGS ?= -O1 -g1
$(if $(SANITIZE),,$(eval $(call object_rules,$(CHECKED),-DGC_ASSERTIONS $(CHECKED_CFLAGS))))
checked_objects = $(patsubst %.c,$(CHECKED)/$(1)/%.o,$(2))
CHECKED_RUNTIME := $(call checked_objects,shared,$(RUNTIME_SOURCES))

$(BUILD)/tests/shared: $(call checked_objects,shared,$(wildcard tests/runtime/*.c)) $(CHECKED_RUNTIME) \
                       $(call checked_objects,parts_64,$(wildcard tests/common/*.c)) $(CHECKED)/parts_64.a
	@mkdir -p $(@D)
	$(LINK) $^ -lcriterion $(RUNTIME_LIBS) -o $@

# $(1) is a Criterion program and $(2) its variant. Each has a target, and `make test` runs it if that
# variant is among $(3), which is by default the tested ones.
add_test_program = $(eval $(if $(filter $(2),$(or $(3),$(TESTED_VARIANTS))),TEST,OTHER)_PROGRAMS += $(1))

# A collector's own tests include its headers, so only the tests that all collectors take are shared.
test_lender = $(if $(filter $(COLLECTOR_FOLDERS),$(notdir $(2))),$(1),$(call lender_of,$(1)))

# $(1) is a program, $(2) a variant, $(3) the folder of sources and $(4) more libraries.
define test_program
$(1): $(call checked_objects,$(call test_lender,$(2),$(3)),$(wildcard $(3)/*.c) $(TEST_SUPPORT)) $(CHECKED_RUNTIME) \
      $(call variant_objects,$(CHECKED),$(2))
	@mkdir -p $$(@D)
	$$(LINK) $$^ $(4) $($(2)_LIBS) $$(RUNTIME_LIBS) -o $$@
endef

$(foreach variant,$(VARIANTS), \
  $(call add_test_program,$(BUILD)/tests/conformance-$(variant),$(variant)) \
  $(eval $(call test_program,$(BUILD)/tests/conformance-$(variant),$(variant),tests/collectors,-lcriterion)) \
  $(eval $(call test_program,$(BUILD)/tests/model-$(variant),$(variant),tests/model)))

# $(1) is a collector and $(2) one of its variants.
own_tests = $(BUILD)/tests/$(if $(filter $(2),$(firstword $(call variants_of,$(1)))),$(1),$(2))

$(foreach collector,$(COLLECTORS),$(if $(wildcard tests/$(collector)/*.c), \
  $(foreach variant,$(call variants_of,$(collector)), \
    $(call add_test_program,$(call own_tests,$(collector),$(variant)),$(variant)) \
    $(eval $(call test_program,$(call own_tests,$(collector),$(variant)),$(variant),tests/$(collector),-lcriterion)))))

# The scenarios once more, linked with no collector. Criterion cannot run under ThreadSanitizer, but
# this can.
SCENARIO_OBJECTS := $(call objects,shared,$(wildcard tests/task_manager/*.c tests/parallel_scavenge/task_*.c))
$(SCENARIO_OBJECTS): SOURCE_FLAGS += -DWITHOUT_CRITERION

$(BUILD)/tests/task_manager: $(SCENARIO_OBJECTS) $(TASK_MANAGER_OBJECTS)
	@mkdir -p $(@D)
	$(LINK) $^ $(RUNTIME_LIBS) -o $@

test-task-manager: $(BUILD)/tests/task_manager $(BUILD)/examples/task_manager
	$(foreach program,$^,timeout 120 $(program) &&) true

EXAMPLE_VARIANTS := $(filter parallel_scavenge% zmark,$(VARIANTS))

test-examples: $(EXAMPLE_VARIANTS:%=$(BUILD)/examples/deep_stack-%)
	$(foreach program,$^,$(program) 10000 &&) true

include tests/hard/tests.mk

# A target for each program, so that they run side by side. TEST_FILTER='weak/*' picks some tests.
test_targets = $(patsubst $(BUILD)/tests/%,test-%,$(1))
CRITERION_TARGETS := $(call test_targets,$(TEST_PROGRAMS) $(OTHER_PROGRAMS))
$(CRITERION_TARGETS): test-%: $(BUILD)/tests/%
	timeout 240 $< $(if $(TEST_FILTER),--filter '$(TEST_FILTER)')

test-c: $(call test_targets,$(TEST_PROGRAMS)) test-model test-task-manager test-examples

include tests/sanitizers/tests.mk

# Checks that the tests catch planted faults. MUTANTS='zmark/07-*' picks some by name.
MUTANTS ?= *

test-mutants:
	python3 tests/run_mutants.py '$(MUTANTS)'

.PHONY: $(CRITERION_TARGETS) test-c test-task-manager test-examples test-mutants

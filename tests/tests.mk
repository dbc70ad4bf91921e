# The C tests. Each folder is one program:
#
#   tests/runtime, tests/common   need no collector
#   tests/collectors              built for every variant: what any collector must do
#   tests/model                   likewise: random programs against a model (not Criterion)
#   tests/COLLECTOR               built for its first variant, with its internals in reach

TEST_SUPPORT := $(wildcard tests/support/*.c)
TEST_PROGRAMS := $(BUILD)/tests/shared
MODEL_PROGRAMS :=

$(BUILD)/tests/shared: $(RUNTIME_OBJECTS) \
                       $(call objects,shared,$(wildcard tests/runtime/*.c tests/common/*.c))
	@mkdir -p $(@D)
	$(LINK) $^ -lcriterion $(RUNTIME_LIBS) -o $@

# $(1) is a program, $(2) a variant, $(3) the folder of sources and $(4) more libraries.
define test_program
$(1): $(call objects,$(2),$(wildcard $(3)/*.c) $(TEST_SUPPORT)) $($(2)_OBJECTS) $(RUNTIME_OBJECTS)
	@mkdir -p $$(@D)
	$$(LINK) $$^ $(4) $$(RUNTIME_LIBS) -o $$@
endef

$(foreach variant,$(VARIANTS), \
  $(eval TEST_PROGRAMS += $(BUILD)/tests/conformance-$(variant)) \
  $(eval MODEL_PROGRAMS += $(BUILD)/tests/model-$(variant)) \
  $(eval $(call test_program,$(BUILD)/tests/conformance-$(variant),$(variant),tests/collectors,-lcriterion)) \
  $(eval $(call test_program,$(BUILD)/tests/model-$(variant),$(variant),tests/model)))

$(foreach collector,$(COLLECTORS),$(if $(wildcard tests/$(collector)/*.c), \
  $(eval TEST_PROGRAMS += $(BUILD)/tests/$(collector)) \
  $(eval $(call test_program,$(BUILD)/tests/$(collector),$(firstword $(call variants_of,$(collector))),tests/$(collector),-lcriterion))))

test-c: $(TEST_PROGRAMS) test-model
	$(foreach program,$(TEST_PROGRAMS),$(program) --timeout 120 &&) true

# The first seed, and how many to run.
MODEL_SEEDS ?= 1 8

test-model: $(MODEL_PROGRAMS)
	$(foreach program,$(MODEL_PROGRAMS),$(program) $(MODEL_SEEDS) &&) true

.PHONY: test-c test-model

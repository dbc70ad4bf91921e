# The files that the command carries inside itself (workloads/embed.h), so that it can compile a
# workload's generated code wherever it is installed or copied to.

# $(1) is the source that embeds the file $(2).
define embed
$(call objects,shared,$(1)): $(2)
$(call objects,shared,$(1)): private SOURCE_FLAGS += -DEMBEDDED_FILE='"$(2)"'
endef

# Macros must be defined before they are used, so syntax.scm comes first. control.scm comes before the
# ports, which it needs to make.
SCHEME_LIBRARY := $(patsubst %,workloads/scheme/library/%.scm, \
  syntax core lists control numbers sequences characters ports)

$(BUILD)/embedded/library.scm: $(SCHEME_LIBRARY)
	@mkdir -p $(@D)
	cat $^ > $@
$(eval $(call embed,workloads/scheme/compiler/compiler.c,$(BUILD)/embedded/library.scm))

# Names and contents, each ending with a zero byte: the headers that generated code may include, and
# for each variant "command/VARIANT", with a word of its compile command on each line.
INLINE_HEADERS := $(wildcard include/gclab/*.h tls/tls.h workloads/*/inline/*.h \
  $(foreach name,common $(COLLECTORS),collectors/$(name)/*.h collectors/$(name)/*/*.h))

$(BUILD)/embedded/headers: $(INLINE_HEADERS) scripts/embedded.mk $(wildcard collectors/*/build.mk)
	@mkdir -p $(@D)
	{ for header in $(INLINE_HEADERS); do printf '%s\0' $$header; cat $$header; printf '\0'; done; \
	  $(foreach variant,$(VARIANTS),printf 'command/$(variant)\0'; \
	    printf '%s\n' $(CC) $(MACHINE_FLAGS) $(CPPFLAGS) $($(variant)_DEFINES); printf '\0';) } > $@
$(eval $(call embed,harness/run/generated_code.c,$(BUILD)/embedded/headers))

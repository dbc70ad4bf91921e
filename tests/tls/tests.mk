# The checks of tests/tls, for each way to build the keys and each place that they can be in: the
# executable, a library that it links, and a library that comes with a dlopen'ed plug-in.
# EMULATOR runs the programs of a cross build.

TLS_TESTS := $(BUILD)/tests/tls
TLS_SOURCES := $(wildcard tls/*.c)
TLS_BUILDS := initial-exec global-dynamic local-dynamic pthread no-platform

# NAME_TLS_FLAGS are for the library, and NAME_TLS_USER_FLAGS for the checks. With none, they are
# built as an embedder's code is by default.
global-dynamic_TLS_FLAGS := -DGC_TLS_MODEL='"global-dynamic"'
global-dynamic_TLS_USER_FLAGS := $(global-dynamic_TLS_FLAGS)
local-dynamic_TLS_FLAGS := -DGC_TLS_MODEL='"local-dynamic"'
local-dynamic_TLS_USER_FLAGS := -DGC_TLS_CALL
pthread_TLS_FLAGS := -DGC_TLS_PTHREAD
pthread_TLS_USER_FLAGS := $(pthread_TLS_FLAGS)
no-platform_TLS_FLAGS := -DGC_TLS_NO_PLATFORM

# What the probe must find in a program that starts with the library, and then after dlopen.
initial-exec_TLS_EXPECTED := offsets offsets
global-dynamic_TLS_EXPECTED := offsets none
local-dynamic_TLS_EXPECTED := offsets none
pthread_TLS_EXPECTED := none none
no-platform_TLS_EXPECTED := no-platform no-platform

# Otherwise glibc may give static TLS to a dlopen'ed dynamic variable, as it does on AArch64.
WITHOUT_SPARE_TLS := GLIBC_TUNABLES=glibc.rtld.optional_static_tls=0

TLS_COMPILE = $(COMPILE) -UGC_TLS_IN_EXECUTABLE -UGC_TLS_PTHREAD -UGC_TLS_CALL -UGC_TLS_MODEL -O1 -g0
TLS_MAIN := $(BUILD)/shared/tests/tls/main.o
TLS_LIBRARY = -L$(@D) -lkeys -Wl,-rpath,$(abspath $(@D))

$(TLS_TESTS)/loader: $(TLS_MAIN)
	@mkdir -p $(@D)
	$(LINK) $^ -ldl -o $@

# As in gclab itself: local-exec, by default.
$(TLS_TESTS)/executable: $(call objects,shared,$(TLS_SOURCES) tests/tls/checks.c) $(TLS_MAIN)
	@mkdir -p $(@D)
	$(LINK) $^ -ldl -o $@

# The default build has one access, and no call or offset from a table.
$(TLS_TESTS)/fast_path.s: tests/tls/fast_path.c tls/tls.h include/gclab/mutator.h
	@mkdir -p $(@D)
	$(CC) $(SOURCE_FLAGS) -O2 -fno-stack-protector -S $< -o $@
	test "$$(grep -ciE '%fs:|tpidr_el0' $@)" = 1
	! grep -iE 'gott|tls_get|tlsdesc' $@

test-tls: $(TLS_TESTS)/executable $(TLS_TESTS)/fast_path.s $(addprefix test-tls-,$(TLS_BUILDS))
	$(EMULATOR) $< $(if $(findstring GC_TLS_PTHREAD,$(CPPFLAGS)),none,offsets)

# $(1) is one of TLS_BUILDS and $(2) its folder.
define tls_test_rules
$(2)/%.o: tls/%.c
	@mkdir -p $$(@D)
	$$(TLS_COMPILE) $$($(1)_TLS_FLAGS) -fPIC -c $$< -o $$@

$(2)/checks-PIC.o $(2)/checks-PIE.o: $(2)/checks-%.o: tests/tls/checks.c
	@mkdir -p $$(@D)
	$$(TLS_COMPILE) $$($(1)_TLS_USER_FLAGS) -f$$* -c $$< -o $$@

$(2)/libkeys.so: $(TLS_SOURCES:tls/%.c=$(2)/%.o)
	$$(LINK) -shared $$^ -o $$@

$(2)/executable: $(TLS_SOURCES:tls/%.c=$(2)/%.o) $(2)/checks-PIE.o $(TLS_MAIN)
	$$(LINK) $$^ -ldl -o $$@

$(2)/linked: $(2)/checks-PIE.o $(TLS_MAIN) $(2)/libkeys.so
	$$(LINK) $$(filter %.o,$$^) $$(TLS_LIBRARY) -ldl -o $$@

$(2)/plugin.so: $(2)/checks-PIC.o $(2)/libkeys.so
	$$(LINK) -shared $$< $$(TLS_LIBRARY) -o $$@

test-tls-$(1): $(2)/executable $(2)/linked $(2)/plugin.so $(TLS_TESTS)/loader
	$$(EMULATOR) $(2)/executable $(word 1,$($(1)_TLS_EXPECTED))
	$$(EMULATOR) $(2)/linked $(word 1,$($(1)_TLS_EXPECTED))
	$$(WITHOUT_SPARE_TLS) $$(EMULATOR) $(TLS_TESTS)/loader $(word 2,$($(1)_TLS_EXPECTED)) $(2)/plugin.so
endef
$(foreach build,$(TLS_BUILDS),$(eval $(call tls_test_rules,$(build),$(TLS_TESTS)/$(build))))

test-c: test-tls

# The default build leaves this back end out, so the usual pass of clang-tidy does not see it.
tidy/pthread: tls/backend_pthread.c
	@$(TIDY) $(pthread_TLS_FLAGS)
lint-tidy: tidy/pthread

.PHONY: test-tls $(addprefix test-tls-,$(TLS_BUILDS)) tidy/pthread

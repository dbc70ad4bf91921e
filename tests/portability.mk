# Checks that the code needs no more of its surroundings than it should.

# The three phases compile with only the compiler's own headers, and link with no C library.
$(BUILD)/tests/freestanding.so: runtime/startup.c include/gclab/startup.h include/gclab/base.h
	@mkdir -p $(@D)
	$(CC) -std=c11 -Iinclude $(WARNINGS) -Werror -O2 -ffreestanding -fno-stack-protector \
	  -nostdinc -isystem $(shell $(CC) -print-file-name=include) \
	  $(if $(filter aarch64-%,$(shell $(CC) -dumpmachine)),-mno-outline-atomics) \
	  -fPIC -shared -nostdlib -Wl,--no-undefined $< -o $@

test-freestanding: $(BUILD)/tests/freestanding.so
test-c: test-freestanding

# A cross build, run under qemu-user. Not in `make test`.
AARCH64 := $(BUILD)/aarch64
AARCH64_SYSROOT := $(abspath $(AARCH64)/sysroot)
AARCH64_LIBS := $(AARCH64_SYSROOT)/usr/lib/aarch64-linux-gnu
AARCH64_EMULATOR := qemu-aarch64 -L /usr/aarch64-linux-gnu -E LD_LIBRARY_PATH=$(AARCH64_LIBS)
AARCH64_SETTINGS := BUILD=$(AARCH64) CC=aarch64-linux-gnu-gcc LD=aarch64-linux-gnu-ld \
  OBJCOPY=aarch64-linux-gnu-objcopy EMULATOR='$(AARCH64_EMULATOR)' \
  CPPFLAGS='$(addprefix -isystem $(AARCH64_SYSROOT)/usr/include,/ /aarch64-linux-gnu)' \
  LDFLAGS='-L$(AARCH64_LIBS) -Wl,-rpath-link,$(AARCH64_LIBS)'

$(AARCH64)/sysroot/complete: scripts/fetch-sysroot
	scripts/fetch-sysroot arm64 $(@D)
	touch $@

test-aarch64: $(AARCH64)/sysroot/complete
	@scripts/install-packages aarch64
	@$(MAKE) $(IN_PARALLEL) --silent $(AARCH64_SETTINGS) all test-tls test-freestanding
	$(AARCH64_EMULATOR) $(AARCH64)/gclab bench-tls --accesses 1000 --rounds 1 >/dev/null
	tests/small-checksums 'parallel_scavenge zmark' $(AARCH64_EMULATOR) $(AARCH64)/gclab

.PHONY: test-freestanding test-aarch64

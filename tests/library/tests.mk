# The tests of libgclab. Those in tests/install make whole builds of their own, so `make test`
# leaves them out.

$(BUILD)/tests/library: $(call objects,shared,$(wildcard tests/library/*.c)) $(LIBRARY)/libgclab.a
	@mkdir -p $(@D)
	$(LINK) $^ -lcriterion $(RUNTIME_LIBS) -o $@

$(BUILD)/tests/measured: tests/executable/measured.c $(LIBRARY)/libgclab.a $(LIBRARY)/include.stamp
	@mkdir -p $(@D)
	$(EMBED)

# What the Python tests use. test-c asks for it too, because that make is parallel.
test-c test-python: library $(LIBRARY)/gclab.1 $(BUILD)/examples/lisp $(BUILD)/tests/measured \
                    $(patsubst %,$(BUILD)/examples/lisp-%,$(filter $(FIRST_VARIANTS),$(LIBRARY_VARIANTS)))

test-c: test-library
test-library: $(BUILD)/tests/library
	timeout 120 $<

test-install: packages
	PYTHON_NEEDS=pytest scripts/python -m pytest tests/install/from_scratch.py $(PYTEST_ARGS)

bench-install: installable
	$(MAKE) --silent install PREFIX=$(abspath $(BUILD)/prefix) DESTDIR=
	scripts/python tests/install/speed.py $(BUILD)/prefix '$(CC) $(MACHINE_FLAGS) $(CFLAGS)' $(ARGS)

.PHONY: test-library test-install bench-install

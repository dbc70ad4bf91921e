# A sanitizer brings its own allocator, with which AddressSanitizer checks every hint.
ifeq ($(SANITIZE),)
manual_LIBS := -ljemalloc
manual_MISSING := $(call missing,jemalloc/jemalloc.h,$(manual_LIBS),libjemalloc-dev)
endif

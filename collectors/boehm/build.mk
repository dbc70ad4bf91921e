boehm_LIBS := -lgc
# Sanitizers hold back the signals that stop its threads, and hide variables from its stack scan.
boehm_MISSING := $(if $(SANITIZE),a build without SANITIZE,$(call missing,gc/gc.h,$(boehm_LIBS),libgc-dev))

// Everything that must hold of the keys, however they were built and loaded. It uses no test
// framework, so that it also runs under an emulator.
#ifndef TESTS_TLS_CHECKS_H
#define TESTS_TLS_CHECKS_H

// `expected` is "offsets", "none" or, with no emitter either, "no-platform". Exits on a failure.
typedef void tls_checks(const char *expected);
__attribute__((visibility("default"))) tls_checks tls_checks_run;

#endif

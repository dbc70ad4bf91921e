// Puts a file that the build has made into the command, as `const char name[]` with two zeros after
// it. scripts/embedded.mk makes the file, and names it in EMBEDDED_FILE for the one source that
// embeds it.
#ifndef WORKLOADS_EMBED_H
#define WORKLOADS_EMBED_H

#ifndef EMBEDDED_FILE
#define EMBEDDED_FILE "/dev/null" // For tools that only read the source.
#endif

#define EMBED_FILE(name)                                                                           \
  __asm__(".pushsection .rodata\n"                                                                 \
          ".global " #name "\n"                                                                    \
          ".hidden " #name "\n" #name ": .incbin \"" EMBEDDED_FILE "\"\n"                          \
          ".byte 0, 0\n"                                                                           \
          ".popsection");                                                                          \
  extern const char name[]

#endif

#include <gclab/base.h>

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

bool gc_fail(gc_error *error, gc_status status, const char *format, ...) {
  // Formatted aside, so that an argument may be the error's own previous message.
  char message[sizeof error->message] = "";
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);

  // Quoted input must not break the line or drive the terminal.
  for (char *c = message; *c; c++)
    if ((unsigned char)*c < ' ' || *c == 0x7f) *c = '?';

  error->status = status;
  memcpy(error->message, message, sizeof message);
  return false;
}

#include "workloads/scheme/text/characters.h"

#include <limits.h>
#include <locale.h>
#include <pthread.h>
#include <string.h>
#include <wchar.h>

static locale_t unicode;

static void load_locale(void) {
  unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
}

bool characters_use_unicode(gc_error *error) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, load_locale);
  return (unicode && uselocale(unicode)) ||
         gc_fail(error, GC_ERROR, "Scheme needs the locale C.UTF-8, which this system lacks");
}

uint32_t character_decode(const char **next, const char *end) {
  if ((uint8_t)**next < 0x80) return (uint8_t)*(*next)++;
  wchar_t code = 0;
  size_t length = mbrtowc(&code, *next, (size_t)(end - *next), &(mbstate_t){0});
  bool is_valid = length <= UTF8_MOST_BYTES && character_is_valid(code);
  *next += is_valid ? length : 1;
  return is_valid ? (uint32_t)code : 0xFFFD;
}

size_t character_encode(uint32_t code, char bytes[UTF8_MOST_BYTES]) {
  bytes[0] = (char)code;
  if (code < 0x80) return 1;
  char encoded[MB_LEN_MAX];
  size_t length = wcrtomb(encoded, (wchar_t)code, &(mbstate_t){0});
  memcpy(bytes, encoded, length);
  return length;
}

static const struct special {
  uint32_t code;
  char escape;
  const char *name;
} specials[] = {{0, 0, "null"},    {7, 'a', "alarm"},    {8, 'b', "backspace"},
                {9, 't', "tab"},   {10, 'n', "newline"}, {13, 'r', "return"},
                {27, 0, "escape"}, {' ', 0, "space"},    {127, 0, "delete"}};

#define FOR_EACH_SPECIAL(each)                                                                     \
  for (const struct special *each = specials; each < specials + sizeof specials / sizeof *each;    \
       each++)

const char *character_name(uint32_t code) {
  FOR_EACH_SPECIAL (each)
    if (each->code == code) return each->name;
  return NULL;
}

bool character_from_name(const char *name, uint32_t *code) {
  FOR_EACH_SPECIAL (each) {
    *code = each->code;
    if (strcmp(each->name, name) == 0) return true;
  }
  return false;
}

char character_escape(uint32_t code) {
  FOR_EACH_SPECIAL (each)
    if (each->code == code) return each->escape;
  return 0;
}

bool character_from_escape(char letter, uint32_t *code) {
  FOR_EACH_SPECIAL (each) {
    *code = each->code;
    if (letter && each->escape == letter) return true;
  }
  return false;
}

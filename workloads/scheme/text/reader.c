// Recursive descent over the external representations of R7RS, section 7.1.2. Datum labels such as
// #0= are refused.
#include "workloads/scheme/text/reader.h"

#include "workloads/scheme/text/characters.h"
#include "workloads/scheme/text/numerals.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { END_OF_TEXT = -1 };

static datum *read_required(reader *source, const char *after);

// `format` has at most one conversion, which is for `detail`.
static _Noreturn void refuse(const reader *source, uint32_t line, const char *format,
                             const char *detail) {
  gc_error error;
  gc_fail(&error, GC_BAD_INPUT, format, detail);
  source->on_error(line, error.message);
  __builtin_unreachable();
}

static int peek(const reader *source, ptrdiff_t ahead) {
  return ahead < source->end - source->next ? (uint8_t)source->next[ahead] : END_OF_TEXT;
}

static bool accept(reader *source, const char *text) {
  size_t length = strlen(text);
  if (peek(source, 0) != *text || (size_t)(source->end - source->next) < length ||
      memcmp(source->next, text, length) != 0)
    return false;
  source->next += length;
  return true;
}

static void skip_byte(reader *source) {
  source->line += *source->next++ == '\n';
}

static bool is_blank(int c) {
  return c == ' ' || (c >= '\t' && c <= '\r');
}

static bool is_delimiter(int c) {
  return c == END_OF_TEXT || is_blank(c) || (c && strchr("()[]\";|", c));
}

static __attribute__((returns_nonnull)) datum *make(const reader *source, datum fields) {
  datum *made = arena_take(source->memory, sizeof *made);
  *made = fields;
  if (!made->line) made->line = source->line;
  return made;
}

static datum *make_text(const reader *source, datum_kind kind, const char *text, size_t length) {
  return make(source, (datum){.kind = kind, .text = text, .length = length});
}

static datum *make_pair(const reader *source, uint32_t line, datum *first, datum *rest) {
  return make(source, (datum){.kind = DATUM_PAIR, .line = line, .first = first, .rest = rest});
}

// Blanks and comments

static void skip_block_comment(reader *source) {
  uint32_t line = source->line;
  for (unsigned depth = 1; depth > 0;) {
    if (accept(source, "|#"))
      depth--;
    else if (accept(source, "#|"))
      depth++;
    else if (peek(source, 0) == END_OF_TEXT)
      refuse(source, line, "this #| comment has no |#%s", "");
    else
      skip_byte(source);
  }
}

static void skip_blanks(reader *source) {
  for (int c; (c = peek(source, 0)) != END_OF_TEXT;) {
    if (is_blank(c))
      skip_byte(source);
    else if (c == ';')
      while (peek(source, 0) != END_OF_TEXT && peek(source, 0) != '\n') source->next++;
    else if (accept(source, "#|"))
      skip_block_comment(source);
    else if (accept(source, "#;"))
      read_required(source, "#;");
    else if (accept(source, "#!fold-case") || accept(source, "#!no-fold-case"))
      source->folds_case = source->next[-(ptrdiff_t)strlen("!fold-case")] == '!';
    else
      return;
  }
}

// Atoms

// Everything up to the next delimiter, but at least one byte.
static char *read_word(reader *source, size_t *length) {
  const char *start = source->next;
  for (skip_byte(source); !is_delimiter(peek(source, 0));) source->next++;
  *length = (size_t)(source->next - start);
  return arena_copy_text(source->memory, start, *length);
}

static void fold_case(const reader *source, char *word) {
  for (; source->folds_case && *word; word++) *word = (char)tolower((unsigned char)*word);
}

static bool parse_code_point(const char *digits, uint32_t *code) {
  char *end;
  long number = strtol(digits, &end, 16);
  *code = (uint32_t)number;
  return isxdigit((unsigned char)*digits) && !*end && character_is_valid(number);
}

static datum *read_character(reader *source) {
  if (peek(source, 0) == END_OF_TEXT) refuse(source, source->line, "#\\ ends the text%s", "");
  size_t length;
  char *word = read_word(source, &length);
  const char *next = word;
  uint32_t code = character_decode(&next, word + length);
  if (next < word + length) {
    fold_case(source, word);
    if (!character_from_name(word, &code) && !(*word == 'x' && parse_code_point(word + 1, &code)))
      refuse(source, source->line, "there is no character #\\%.40s", word);
  }
  return make(source, (datum){.kind = DATUM_CHARACTER, .code = code});
}

// After a backslash that is before `end`. Returns how many bytes it wrote, which is never more than
// it has read.
static size_t read_escape(reader *source, const char *end, char *to) {
  char letter = *source->next;
  uint32_t code = (uint8_t)letter;
  if (is_blank(letter)) { // The line goes on after its indentation.
    while (source->next < end && strchr(" \t\r", *source->next)) source->next++;
    if (*source->next != '\n') refuse(source, source->line, "a blank follows a backslash%s", "");
    for (skip_byte(source); *source->next == ' ' || *source->next == '\t';) source->next++;
    return 0;
  }
  source->next++;
  if (letter == 'x') {
    const char *semicolon = memchr(source->next, ';', (size_t)(end - source->next));
    size_t length = semicolon ? (size_t)(semicolon - source->next) : 0;
    if (!parse_code_point(arena_copy_text(source->memory, source->next, length), &code))
      refuse(source, source->line, "\\x needs a code point and a semicolon, as in \\x41;%s", "");
    source->next += length + 1;
  } else if (!(letter && strchr("\"\\|", letter)) && !character_from_escape(letter, &code)) {
    refuse(source, source->line, "there is no escape \\%s", (char[]){letter, '\0'});
  }
  return character_encode(code, to);
}

// A string, or a symbol between vertical bars.
static datum *read_quoted(reader *source, datum_kind kind) {
  char quote = *source->next++;
  ptrdiff_t extent = 0;
  for (int c; (c = peek(source, extent)) != quote; extent += c == '\\' ? 2 : 1)
    if (c == END_OF_TEXT)
      refuse(source, source->line, "this %s is never closed", (char[]){quote, '\0'});
  char *text = arena_take(source->memory, (size_t)extent + 1);
  datum *made = make_text(source, kind, text, 0);
  for (const char *end = source->next + extent; source->next < end;) {
    char c = *source->next;
    skip_byte(source);
    text[made->length] = c;
    made->length += c == '\\' ? read_escape(source, end, text + made->length) : 1;
  }
  text[made->length] = '\0';
  source->next++;
  return made;
}

static datum *read_atom(reader *source) {
  size_t length;
  char *word = read_word(source, &length);
  if (strlen(word) < length) refuse(source, source->line, "the text has a zero byte%s", "");
  if (numeral_is_valid(word)) return make_text(source, DATUM_NUMBER, word, length);
  bool is_true = !strcasecmp(word, "#t") || !strcasecmp(word, "#true");
  if (is_true || !strcasecmp(word, "#f") || !strcasecmp(word, "#false"))
    return make(source, (datum){.kind = DATUM_BOOLEAN, .code = is_true});
  if (*word == '#' && isdigit((unsigned char)word[1]))
    refuse(source, source->line, "datum labels such as %.40s are not supported", word);
  if (*word == '#' || !strcmp(word, ".") || is_delimiter((uint8_t)*word))
    refuse(source, source->line, "unexpected '%.40s'", word);
  fold_case(source, word);
  return make_text(source, DATUM_SYMBOL, word, length);
}

// Lists

static datum *read_list(reader *source, const char *closer, bool may_have_dot) {
  uint32_t line = source->line;
  datum *list = NULL, **end = &list;
  for (skip_blanks(source); !accept(source, closer); skip_blanks(source)) {
    if (peek(source, 0) == END_OF_TEXT)
      refuse(source, line, "this list has no closing '%s'", closer);
    if (list && may_have_dot && is_delimiter(peek(source, 1)) && accept(source, ".")) {
      *end = read_required(source, "a dot");
      skip_blanks(source);
      if (accept(source, closer)) return list;
      refuse(source, source->line, "'%s' must follow the datum after a dot", closer);
    }
    datum *pair = make_pair(source, line, read_required(source, "("), NULL);
    *end = pair;
    end = &pair->rest;
  }
  *end = make(source, (datum){.kind = DATUM_EMPTY_LIST, .line = line});
  return list;
}

static datum *read_bytevector(reader *source) {
  datum *items = read_list(source, ")", false);
  char *bytes = arena_take(source->memory, datum_length(items));
  size_t length = 0;
  mpq_t number;
  mpq_init(number);
  FOR_EACH_PAIR (pair, items) {
    if (pair->first->kind != DATUM_NUMBER ||
        numeral_parse(pair->first->text, 10, number, &(double){0}) != NUMERAL_EXACT ||
        mpz_cmp_ui(mpq_denref(number), 1) != 0 || mpq_sgn(number) < 0 ||
        mpq_cmp_ui(number, UINT8_MAX, 1) > 0)
      break;
    bytes[length++] = (char)mpz_get_ui(mpq_numref(number));
  }
  mpq_clear(number);
  if (length < datum_length(items))
    refuse(source, items->line, "a bytevector holds only integers from 0 to 255%s", "");
  return make_text(source, DATUM_BYTEVECTOR, bytes, length);
}

// 'x is (quote x).
static datum *read_abbreviation(reader *source, const char *name) {
  datum *keyword = make_text(source, DATUM_SYMBOL, name, strlen(name));
  datum *operand = read_required(source, name), *end = make(source, (datum){0});
  return make_pair(source, keyword->line, keyword, make_pair(source, keyword->line, operand, end));
}

static datum *read_datum(reader *source) {
  if (accept(source, "(")) return read_list(source, ")", true);
  if (accept(source, "[")) return read_list(source, "]", true);
  if (accept(source, "'")) return read_abbreviation(source, "quote");
  if (accept(source, "`")) return read_abbreviation(source, "quasiquote");
  if (accept(source, ",@")) return read_abbreviation(source, "unquote-splicing");
  if (accept(source, ",")) return read_abbreviation(source, "unquote");
  if (accept(source, "#\\")) return read_character(source);
  if (accept(source, "#u8(") || accept(source, "#U8(")) return read_bytevector(source);
  if (peek(source, 0) == '"') return read_quoted(source, DATUM_STRING);
  if (peek(source, 0) == '|') return read_quoted(source, DATUM_SYMBOL);
  if (!accept(source, "#(")) return read_atom(source);
  datum *items = read_list(source, ")", false);
  return make(source, (datum){.kind = DATUM_VECTOR, .line = items->line, .items = items});
}

datum *reader_next(reader *source) {
  if (++source->depth > READER_MOST_DEPTH)
    refuse(source, source->line, "data are nested more than %s deep", "10000");
  skip_blanks(source);
  datum *found = peek(source, 0) == END_OF_TEXT ? NULL : read_datum(source);
  source->depth--;
  return found;
}

static datum *read_required(reader *source, const char *after) {
  uint32_t line = source->line;
  datum *found = reader_next(source);
  if (!found) refuse(source, line, "the text ends after %s", after);
  return found;
}

bool reader_is_plain_symbol(const char *text, size_t length) {
  for (size_t i = 0; i < length; i++)
    if (is_delimiter((uint8_t)text[i]) || (uint8_t)text[i] < ' ') return false;
  return length > 0 && !strchr("#'`,", *text) && strcmp(text, ".") != 0 && !numeral_is_valid(text);
}

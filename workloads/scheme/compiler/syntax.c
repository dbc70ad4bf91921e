#include "workloads/scheme/compiler/syntax.h"

#include "workloads/scheme/text/reader.h"

// Identifiers

static identifier *intern(const char *name, size_t length) {
  arena *memory = the_compilation.memory;
  identifier **place =
      (identifier **)trie_place(&the_compilation.identifiers, memory, name, length);
  if (!*place) *place = NEW(identifier, .name = arena_copy_text(memory, name, length));
  return *place;
}

identifier *identifier_named(const char *name) {
  return intern(name, strlen(name));
}

identifier *identifier_of(datum *symbol) {
  if (!symbol->identifier) symbol->identifier = intern(symbol->text, symbol->length);
  return symbol->identifier;
}

datum *alias_new(identifier *original, scope *where, uint32_t line) {
  return NEW(datum, .kind = DATUM_SYMBOL, .line = line, .text = original->name,
             .length = strlen(original->name),
             .identifier = NEW(identifier, original->name, original, where));
}

datum *library_symbol(const char *name, uint32_t line) {
  return alias_new(identifier_named(name), the_compilation.library, line);
}

// Scopes

scope *scope_new(scope *parent, bool has_locals) {
  return NEW(scope, .parent = parent, .has_locals = has_locals || (parent && parent->has_locals));
}

binding **scope_place(scope *where, identifier *name) {
  return (binding **)trie_place(&where->bindings, the_compilation.memory, (void *)&name,
                                sizeof name);
}

binding *scope_find(const scope *where, const identifier *name) {
  for (; name; where = name->scope, name = name->original) {
    for (const scope *each = where; each; each = each->parent) {
      binding *found = trie_find(each->bindings, (void *)&name, sizeof name);
      if (found) return found;

      if (each->is_program && *name->name == '%') break;
    }
  }
  return NULL;
}

variable *scope_add_variable(scope *where, datum *name) {
  check_symbol(name, "a variable's name");
  binding **place = scope_place(where, identifier_of(name));
  if (*place) compilation_fail(name->line, "'%.80s' is bound twice", name->text);
  *place = NEW(binding, .variable = variable_new(name->text));
  return (*place)->variable;
}

bool means_the_same(datum *symbol, const scope *where, datum *other, const scope *where_other) {
  const binding *meaning = scope_find(where, identifier_of(symbol));
  return meaning == scope_find(where_other, identifier_of(other)) &&
         (meaning || strcmp(symbol->text, other->text) == 0);
}

bool is_keyword(datum *form, const char *name, const scope *where) {
  return form->kind == DATUM_SYMBOL && strcmp(form->text, name) == 0 &&
         means_the_same(form, where, library_symbol(name, 0), the_compilation.library);
}

// Forms

datum *datum_pair(datum *first, datum *rest, uint32_t line) {
  return NEW(datum, .kind = DATUM_PAIR, .line = line, .first = first, .rest = rest);
}

datum *datum_list(uint32_t line, datum *const items[]) {
  if (!*items) return NEW(datum, .kind = DATUM_EMPTY_LIST, .line = line);
  return datum_pair(*items, datum_list(line, items + 1), line);
}

datum *datum_after(datum *list, size_t count) {
  while (count-- > 0) list = list->rest;
  return list;
}

datum *datum_item(datum *list, size_t index) {
  return datum_after(list, index)->first;
}

void check_form(const datum *form, size_t least, size_t most, const char *usage) {
  size_t length = datum_length(form);
  if (length < least || length > most ||
      datum_after((datum *)form, length)->kind != DATUM_EMPTY_LIST)
    compilation_fail(form->line, "bad syntax; expected %s", usage);
}

void check_symbol(const datum *form, const char *usage) {
  if (form->kind != DATUM_SYMBOL) compilation_fail(form->line, "bad syntax; expected %s", usage);
}

// Each clause of a `cond` or a `let*` is a level of its own.
void expander_descend(const datum *form) {
  if (++the_compilation.depth > READER_MOST_DEPTH)
    compilation_fail(form->line, "forms are nested more than %d deep once macros are expanded",
                     READER_MOST_DEPTH);
}

void expander_ascend(void) {
  the_compilation.depth--;
}

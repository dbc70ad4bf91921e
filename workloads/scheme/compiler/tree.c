#include "workloads/scheme/compiler/tree.h"

#include "workloads/scheme/inline/values.h"

// About ten times the nodes of a program of 11,000 lines.
enum { MOST_NODES = 2000000 };

variable *variable_new(const char *name) {
  return NEW(variable, .name = name, .id = ++the_compilation.last_id);
}

procedure *procedure_new(const char *name) {
  return NEW(procedure, .name = name, .id = ++the_compilation.last_id);
}

node *node_make(node fields, node *first, node *second, node *third) {
  if (++the_compilation.node_count > MOST_NODES)
    compilation_fail(0, "the program expands to over %d expressions", MOST_NODES);
  node *made = memcpy(compilation_take(sizeof *made), &fields, sizeof fields);
  if (first) APPEND(made->operands, first);
  if (second) APPEND(made->operands, second);
  if (third) APPEND(made->operands, third);
  return made;
}

node *node_constant(const datum *constant) {
  return node_make((node){.kind = NODE_CONSTANT, .datum = constant}, NULL, NULL, NULL);
}

node *node_boolean(bool truth) {
  static const datum booleans[] = {{DATUM_BOOLEAN, .code = false}, {DATUM_BOOLEAN, .code = true}};
  return node_constant(&booleans[truth]);
}

node *node_variable(variable *referred) {
  return node_make((node){.kind = NODE_VARIABLE, .variable = referred}, NULL, NULL, NULL);
}

node *node_let(variable *bound, node *initial, node *body) {
  return node_make((node){.kind = NODE_LET, .variable = bound}, initial, body, NULL);
}

node *node_pair(node *first, node *rest) {
  return node_make((node){.kind = NODE_ALLOCATE, .number = TAG_PAIR}, first, rest, NULL);
}

bool node_is_false(const node *tree) {
  return tree->kind == NODE_CONSTANT && tree->datum && tree->datum->kind == DATUM_BOOLEAN &&
         !tree->datum->code;
}

bool node_never_returns(const node *tree) {
  return (tree->kind == NODE_KNOWN_CALL && tree->procedure->never_returns) ||
         (tree->kind == NODE_PRIMITIVE && tree->primitive->kind == PRIMITIVE_FAILS);
}

void node_visit_children(node *parent, void visit(node *child, void *context), void *context) {
  if (parent->kind == NODE_LAMBDA) visit(parent->procedure->body, context);
  if (parent->kind == NODE_FIX || parent->kind == NODE_LOOPS)
    FOR_EACH_IN (member, parent->procedures) visit(member->body, context);
  FOR_EACH_IN (child, parent->operands) visit(child, context);
}

bool variable_is_in(const variable *wanted, variable_list list) {
  FOR_EACH_IN (each, list)
    if (each == wanted) return true;
  return false;
}

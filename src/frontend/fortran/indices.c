// Gives the index of a `loop` construct its final value. OpenMP makes that index `lastprivate`, and
// flang makes it private and lacks the clause.
//
// Since the construct leaves the variable alone, a statement before it can assign the final value.
// That is right whatever reads it. It may slow a kernel down, though, so it is left out where the
// statements show that nothing can.
#include "frontend/fortran/directives.h"
#include "frontend/fortran/statements.h"
#include "support/words.h"

#include <stdlib.h>
#include <string.h>

// Returns whether the construct has its own copy of a variable that its directive does not name.
static bool confines(const char *directive, const char *name) {
    if (!directive || mentions(directive, name))
        return false;
    return starts_with(directive, "target")
               ? !strstr(directive, "defaultmap(")
               : strstr(directive, "default(") && !strstr(directive, "default(shared");
}

static bool is_in_loop_over(const statement *own, const char *name) {
    for (; own; own = own->parent)
        if (own->index && strcmp(own->index, name) == 0)
            return true;
    return false;
}

// An assignment defines the name before `=`, and so does an implied `do` for its whole statement.
static bool may_read(const statement *own, const char *name) {
    const char *rest = after_name(own->text, own->text, name);
    if (!rest || own->directive || is_in_loop_over(own->parent, name))
        return false;
    if (rest == (own->index ? own->bounds - 1 : own->text + strlen(name)) && *rest == '=')
        return after_name(own->text, rest, name);
    for (; rest; rest = after_name(own->text, rest, name))
        if (rest[0] == '=' && rest[1] != '=' && *(rest - strlen(name) - 1) == ',' &&
            find_outside(rest, ",)")[0] == ',')
            return false;
    return true;
}

// An attribute, such as `save`, `target` or `intent`, follows a comma, and may lead to a reader.
static bool declares_plainly(const statement *own, const char *name) {
    const char *colons = strstr(own->text, "::");
    return starts_with(own->text, "integer") && mentions(own->text, name) &&
           !strchr(colons ? colons : own->text + strcspn(own->text, " "), '=') &&
           !mentions(own->text, "function") && !(colons && find_outside(own->text, ",") < colons);
}

// The variable of a module, of a host or without a declaration may be read anywhere.
static bool may_be_read(const list *statements, const statement *loop, const char *name) {
    const statement *scope = loop->parent;
    while (scope->parent && !scope->is_procedure && !confines(scope->directive, name))
        scope = scope->parent;
    bool is_own = scope->directive;
    for (size_t i = scope->number; i < scope->end; i++) {
        const statement *next = statements->items[i];
        if (next->parent == scope && declares_plainly(next, name))
            is_own = true;
        else if (next->parent != loop && may_read(next, name))
            return true;
    }
    return !is_own;
}

static bool is_private(const char *directive, const char *name) {
    for (const char *next = directive; (next = after_name(directive, next, "private"));) {
        const char *found = after_name(directive, next, name);
        if (found && found <= find_outside(next + 1, ")"))
            return true;
    }
    return false;
}

static const char *final_value(arena *memory, const statement *loop) {
    const char *parts[] = {"", "", "1"}, *next = loop->bounds;
    for (size_t i = 0; i < LENGTH(parts) && *next; i++) {
        const char *end = find_outside(next, ",");
        parts[i] = arena_printf(memory, "%.*s", (int)(end - next), next);
        next = end + (*end != 0);
    }
    return arena_printf(memory, "%s=(%s)+(%s)*max(0,((%s)-(%s)+(%s))/(%s))", loop->index, parts[0],
                        parts[2], parts[1], parts[0], parts[2], parts[2]);
}

// Nothing may stand between `target` and its `teams`.
static bool has_room_before(const statement *construct) {
    const char *outer = construct->parent->directive;
    return !(outer && starts_with(outer, "target") && starts_with(construct->directive, "teams"));
}

static bool is_in_team(const statement *construct) {
    const statement *outer = construct->parent;
    while (outer && !outer->kind)
        outer = outer->parent;
    if (!starts_with(construct->directive, "loop"))
        return false;
    return outer ? outer->kind == BLOCK_CONSTRUCT && mentions(outer->directive, "parallel")
                 : strstr(construct->directive, "bind(parallel") != NULL;
}

static prelude plan_prelude(arena *memory, const list *statements, const statement *construct) {
    const char *collapse = strstr(construct->directive, "collapse(");
    unsigned long count = collapse ? strtoul(strchr(collapse, '(') + 1, NULL, 10) : 1;
    prelude planned = {construct->line, .statements = "", .is_in_team = is_in_team(construct)};
    SCOPED(list) nest = {0};
    for (const statement *next; (!count || nest.count < count) &&
                                (next = list_at(statements, construct->number + 1 + nest.count)) &&
                                next->index;)
        list_add(&nest, next);
    each_item(const statement *, loop, &nest) {
        if (is_private(construct->directive, loop->index) ||
            !may_be_read(statements, construct, loop->index))
            continue;
        planned.index = loop->index;
        planned.statements =
            arena_printf(memory, "%s%s\n", planned.statements, final_value(memory, loop));
        planned.is_impossible |= !has_room_before(construct);
        each_item(const statement *, other, &nest)
            planned.is_impossible |= mentions(other->bounds, loop->index);
    }
    return planned;
}

list plan_final_indices(arena *memory, const char *text) {
    list preludes = {0};
    SCOPED(list) statements = read_statements(memory, text);
    each_item(const statement *, next, &statements) {
        if (next->kind != GENERIC_LOOP)
            continue;
        prelude planned = plan_prelude(memory, &statements, next);
        if (planned.index)
            list_add(&preludes, arena_copy(memory, SPAN_OF(planned)));
    }
    return preludes;
}

// Parses OpenMP directives, and declares the edits that the rewrites share.
#ifndef FERRY_FRONTEND_OPENMP_REWRITES_DIRECTIVE_H
#define FERRY_FRONTEND_OPENMP_REWRITES_DIRECTIVE_H

#include "format/names.h"
#include "frontend/clang/tokens.h"
#include "frontend/openmp/rewrites/hints.h"

typedef struct directive {
    tokens *all;
    const rewrite_hints *hints;
    size_t first;      // its TOKEN_DIRECTIVE
    token_range words; // its names and clauses, which TOKEN_DIRECTIVE_END follows
    bool may_be_on_device;
} directive;

// This is one item of a clause's list, such as `s.a[i][0:n]`.
typedef struct list_item {
    token_range whole;
    size_t subscripts; // the first of the brackets with which it ends, or else its end
    size_t section;    // the first of those that has a colon, or else its end
} list_item;

// These are the parts of `[lower:length:stride]`. A part that is left out is empty.
typedef struct bounds {
    token_range lower, length, stride;
    bool is_section;
} bounds;

// This is a clause with a list, such as `reduction(inscan, + : a, b)`.
typedef struct list_clause {
    const token *name;
    token_range whole, modifiers, items;
} list_clause;

static inline bool is_empty(token_range range) {
    return range.first >= range.end;
}

// Tests for identifiers. An expression without any is certainly a constant.
bool has_names(const tokens *all, token_range range);

directive directive_at(tokens *all, const rewrite_hints *hints, size_t first);

// Lists of names have spaces between them. The first function looks only at the first word. The
// second returns the index of the first such name, as of `teams` in `target teams`, or 0.
bool directive_is(const directive *own, const char *names);
size_t directive_name(const directive *own, const char *names);
bool directive_begins_region(const directive *own);

// Tests for a stand-alone directive, which is one that has no statement.
bool stands_alone(const tokens *all, token_range words);
token_range directive_statement(const directive *own);

// Returns the `target` around a `teams`, since no code may go between them, or else `own` itself.
directive directive_outermost(const directive *own);

// Tests whether the text is the name, perhaps with a number that LLVM has appended.
bool is_numbered_name(const char *text, const token *name);

// These test for a hint on a line of the directive, or on any line of the whole construct.
bool directive_has_hint(const directive *own, hint_kind kind);
bool construct_has_hint(const directive *own, hint_kind kind);
bool construct_has_name(const directive *own, hint_kind kind, const token *name);

enum { THIS_TOKENS = 3 }; // of `this->`

// Returns the variable with all its subscripts if it is used at this token, or else an empty range.
token_range variable_use_at(const tokens *all, const token *variable, size_t index);

bool range_names(const tokens *all, token_range range, size_t variable);

// Returns the index after the statement that starts here.
size_t statement_end(const tokens *all, size_t first);

// Advances to the next clause that has one of these names. A zeroed `clause` starts at the first.
bool next_clause(const directive *own, const char *names, list_clause *clause);
bool has_clause(const directive *own, const char *names);
bool next_item(const directive *own, const list_clause *clause, list_item *item);
bool has_iterators(const directive *own, const list_clause *clause);
bounds bounds_in(const directive *own, token_range inside);
bounds bounds_at(const directive *own, size_t bracket);

// NOLINTBEGIN(bugprone-macro-parentheses): the first argument is declared
#define each_clause(name, own, names) for (list_clause name = {0}; next_clause(own, names, &name);)
#define each_list_item(name, own, clause) for (list_item name = {0}; next_item(own, clause, &name);)
#define each_clause_item(item, clause, own, names) \
    each_clause(clause, own, names)                \
        each_list_item(item, own, &clause)
// NOLINTEND(bugprone-macro-parentheses)

// Removes an item with its comma, and the whole clause with its last item.
void drop_item(const directive *own, const list_clause *clause, const list_item *item);

// Puts the clause in the place of all that have one of these names.
void set_clause(const directive *own, const char *names, const char *clause);

// Returns the text of a new directive. It and what follows it keep the line number of `own`.
const char *directive_line(const directive *own, const char *words);

// Puts text around the construct, such as a block with declarations.
void surround_construct(const directive *own, const char *before, const char *after);

// Makes clang fail at this directive.
void directive_refuse(const directive *own, const char *message);

// sections.c describes an array section by C expressions.

typedef struct dimension {
    const char *array; // what this dimension indexes, with earlier ones at their lower bounds
    const char *lower, *length, *stride;
    bool has_stride, has_length;
} dimension;

// A subscript that follows a section counts as one of length 1.
typedef struct section {
    const char *base, *first; // the item up to its first section, and its first element
    dimension *dimensions;
    size_t count;
} section;

// `whole` is the number of complete dimensions to add after those that the item names.
section read_section(const directive *own, const list_item *item, size_t whole);

// These rewrites take one directive at a time. rewrites.c has their order.
void rewrite_allocators(const directive *own);
void rewrite_bindings(const directive *own);
void rewrite_references(const directive *own);
void rewrite_loops(const directive *own);
void rewrite_implied_maps(const directive *own);
void rewrite_scalars(const directive *own);
void rewrite_members(const directive *own);
void rewrite_data_in_lambda(const directive *own);
void rewrite_reduced_arrays(const directive *own);
void rewrite_update(const directive *own);
void rewrite_scan(const directive *own);
void rewrite_array_reductions(const directive *own);
void rewrite_identities(const directive *own);

// Returns the declarations that C++ text needs for rewrite_identities().
const char *identities_prelude(void);

// Returns the end of what it has edited.
size_t rewrite_metadirective(const directive *own);

// This is for the host's text only.
void match_device_variant(const directive *own);

// These rewrites take a whole text.
void name_regions(tokens *all, const rewrite_hints *hints);
void rewrite_variable_templates(tokens *all);

// These are for the device's text only, which then needs the declarations of the prelude. The first
// must have been applied before the second, since one array's length may use another.
void rewrite_local_array_uses(tokens *all, const rewrite_hints *hints);
void rewrite_local_arrays(tokens *all, const rewrite_hints *hints);
const char *local_array_prelude(void);

// Turns a `loop` directive into `distribute` or `for`.
void replace_loop(const directive *own);

// Makes a single thread of a single team run the construct. Returns false if that is impossible.
bool serialize(const directive *own);

// Tests whether a clause with one of these names lists the variable.
bool names_variable(const directive *own, const char *clauses, token_range variable);

// Takes an item out of a `reduction`, and leaves the variable shared and mapped.
void share_reduction_item(const directive *own, const list_clause *clause, const list_item *item);

#endif

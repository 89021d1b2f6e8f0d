// Gives local names to the variables that clang 22.1 gets wrong in a clause.
//
// For a reduction of part of a global array, its device pass uses the host's address, or crashes.
// Both passes fail on several parts of a member array. In a template, a construct may go on using a
// member of `this` instead of its private copy.
#include "frontend/openmp/rewrites/directive.h"

#define ALIAS "__ferry_to_"
#define SHARING_CLAUSES "reduction private firstprivate lastprivate linear"

// An enclosing target region no longer names the variable, so it must map the alias explicitly.
static void map_on_region(const directive *own, const directive *region, size_t name) {
    tokens *all = own->all;
    if (names_variable(region, "map is_device_ptr has_device_addr private firstprivate",
                       (token_range){name, name + 1}))
        return;
    each_clause_item(item, clause, own, "reduction lastprivate linear")
        if (token_equals(&own->all->at[item.subscripts - 1], &own->all->at[name]))
            tokens_add_before(all, region->words.end, " map(tofrom: " ALIAS "%s)",
                              tokens_text(all, (token_range){item.subscripts - 1, item.whole.end}));
}

static void declare(const directive *own, directive outer, size_t name, const char *declaration) {
    if (outer.first != own->first && directive_begins_region(&outer))
        map_on_region(own, &outer, name);
    surround_construct(&outer, arena_printf(&own->all->memory, "{ %s", declaration), "}");
}

// `sizeof` needs the array itself, which it does not access.
static bool is_measured(const token *at) {
    while (token_is(at - 1, "("))
        at--;
    return token_is(at - 1, "sizeof");
}

// A member may be called `max`, as are a reduction's operator and the library's functions.
static bool is_namesake(const token *at) {
    if (token_is(at - 1, ":") && token_is(at - 2, ":"))
        return token_is(at - 3, "std") || token_is(at + 1, "(");
    return token_is(at + 1, ":") && token_is(at - 2, "reduction");
}

static void rename_uses(tokens *all, token_range range, size_t name) {
    for (size_t i = range.first; i < range.end; i++) {
        token_range use = variable_use_at(all, &all->at[name], i);
        if (is_empty(use) || is_namesake(&all->at[i]) ||
            (use.end == i + 1 && is_measured(&all->at[i])))
            continue;
        size_t own = token_is(&all->at[i], "this") ? i + THIS_TOKENS : i;
        tokens_drop(all, (token_range){i, own});
        if (!all->at[own].before)
            tokens_add_before(all, own, ALIAS);
    }
}

// Tests that the item has no alias yet, and that nothing but `this->` precedes its name.
static bool is_renamable(const directive *own, const list_item *item) {
    const token *name = &own->all->at[item->subscripts - 1];
    return !name->before && !is_empty(variable_use_at(own->all, name, item->whole.first));
}

static bool has_several_parts(const directive *own, size_t name) {
    size_t count = 0;
    each_clause_item(item, clause, own, "reduction")
        count += token_equals(&own->all->at[item.subscripts - 1], &own->all->at[name]);
    return count > 1;
}

void rewrite_reduced_arrays(const directive *own) {
    tokens *all = own->all;
    bool has_globals = own->may_be_on_device && construct_has_hint(own, GLOBAL_ARRAY);
    each_clause_item(item, clause, own, "reduction") {
        size_t name = item.subscripts - 1;
        // In nested constructs, a section of a reference to a pointer gives invalid IR.
        bool is_reference = own->may_be_on_device && starts_with(token_text(all, name), ALIAS);
        if (item.subscripts == item.whole.end || !is_renamable(own, &item) ||
            !(has_globals || is_reference ||
              (own->hints->is_cplusplus && has_several_parts(own, name))))
            continue;
        each_clause(other, own, "reduction")
            rename_uses(all, other.items, name);
        rename_uses(all, directive_statement(own), name);
        const char *array = tokens_text(all, (token_range){item.whole.first, item.subscripts});
        declare(own, directive_outermost(own), name,
                arena_printf(&all->memory, "__typeof__(%s[0]) *" ALIAS "%s = %s;", array,
                             token_text(all, name), array));
    }
}

// What a worksharing construct reduces or copies must be declared outside its `parallel`.
static directive binding_region(const directive *own) {
    bool shares_work = directive_is(own, "for sections single loop distribute");
    for (size_t i = own->first - 1; shares_work && i > 0; i--) {
        if (own->all->at[i].kind != TOKEN_DIRECTIVE)
            continue;
        directive outer = directive_at(own->all, own->hints, i);
        if (directive_name(&outer, "parallel teams") &&
            directive_statement(&outer).end > own->first)
            return directive_outermost(&outer);
    }
    return directive_outermost(own);
}

// Searches backwards through the blocks that enclose the directive.
static bool is_declared_static(const directive *own, size_t name) {
    const token *at = own->all->at;
    for (size_t i = own->first - 1; i > 0; i = smaller(at[i].partner ? at[i].partner : i, i) - 1) {
        if (!token_is(&at[i], "static"))
            continue;
        token_range declaration = {i, tokens_find(own->all, (token_range){i, own->first}, ";")};
        declaration.end = tokens_find(own->all, declaration, "{"); // a function has no semicolon
        if (range_names(own->all, declaration, name))
            return true;
    }
    return false;
}

// If clang has crashed, there is no IR to identify the members, so any non-static name may be one.
static bool may_be_member(const directive *own, size_t name) {
    return own->hints->is_cplusplus &&
           (construct_has_name(own, MEMBER_IN_CLAUSE, &own->all->at[name]) ||
            (own->hints->of[HAS_CRASHED].count && !is_declared_static(own, name)));
}

void rewrite_members(const directive *own) {
    tokens *all = own->all;
    each_clause_item(item, clause, own, SHARING_CLAUSES) {
        size_t name = item.subscripts - 1;
        if (!is_renamable(own, &item) || !may_be_member(own, name))
            continue;
        bool is_private = token_is(clause.name, "private");
        directive outer = is_private ? directive_outermost(own) : binding_region(own);
        rename_uses(all, (token_range){outer.words.first, directive_statement(&outer).end}, name);
        const char *member = tokens_text(all, (token_range){item.whole.first, item.subscripts});
        // The call keeps clang from folding the reference back into the member.
        declare(own, outer, name,
                arena_printf(&all->memory,
                             "__typeof__(%s) &" ALIAS
                             "%s = *(__typeof__(%s) *)__ferry_same((const void *)&%s);",
                             member, token_text(all, name), member, member));
    }
}

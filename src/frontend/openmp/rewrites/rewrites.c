#include "frontend/openmp/rewrites/rewrites.h"

#include "frontend/openmp/rewrites/directive.h"

// Each round can double the text of a metadirective's statement.
enum { MAX_ROUNDS = 16 };

// Writes `[[omp::directive(...)]]` on a statement as a pragma, for the rewrites to find.
static void unwrap_attributes(tokens *all, const rewrite_hints *hints, size_t start) {
    const token *at = all->at;
    directive place = {all, hints, .first = start};
    const char *lines = "";
    if (!token_is(&at[start + 2 + token_is(&at[start + 2], "using")], "omp"))
        return;
    for (size_t i = start; i < at[start].partner; i++) {
        if (!token_is(&at[i], "directive") || !token_is(&at[i + 1], "("))
            continue;
        if (token_is_among(&at[i + 2], "declare allocate threadprivate requires assumes begin end"))
            return;
        const char *words = tokens_text(all, tokens_inside(all, i + 1));
        lines = arena_printf(&all->memory, "%s%s", lines, directive_line(&place, words));
    }
    if (*lines) {
        tokens_drop(all, (token_range){start, at[start].partner + 1});
        tokens_add_before(all, start, "%s", lines);
    }
}

static void note_declarations(tokens *all, rewrite_hints *hints) {
    for (size_t i = 1; i + 4 < all->count; i++) {
        const token *at = &all->at[i];
        if (at->kind != TOKEN_DIRECTIVE || !token_is(&at[1], "declare"))
            continue;
        token_range name = tokens_inside(all, i + 3);
        name.end = tokens_find(all, name, ":");
        if (token_is(&at[2], "reduction"))
            hints_add(hints, DECLARED_REDUCTION, 0, tokens_text(all, name));
        else if (token_is(&at[2], "mapper"))
            hints_add(hints, HAS_MAPPERS, 0, "");
    }
}

typedef struct rewrite {
    void (*visit)(const directive *own);
    bool takes_outer_first; // otherwise the edits of outer constructs go around those of inner ones
} rewrite;

// Each rewrite sees the result of the earlier ones. Those of loops and maps need the variables
// under their original names, and a reduction that is done in place needs no identity.
static const rewrite directive_rewrites[] = {
    {rewrite_bindings, true},        {rewrite_references, false},      {rewrite_loops, false},
    {rewrite_implied_maps, false},   {rewrite_scalars, false},         {rewrite_members, true},
    {rewrite_data_in_lambda, false}, {rewrite_reduced_arrays, true},   {rewrite_update, false},
    {rewrite_scan, false},           {rewrite_array_reductions, true}, {rewrite_identities, false},
    {rewrite_allocators, false},
};

// In a region, both passes must get the same edits, to see the same variables in the same order.
static void apply(const rewrite *chosen, tokens *all, const rewrite_hints *hints, bool for_device) {
    SCOPED(list) found = {0};
    size_t region_end = 0;
    for (size_t i = 1; i < all->count; i++) {
        if (all->at[i].kind != TOKEN_DIRECTIVE || token_is(&all->at[i + 1], "declare"))
            continue;
        directive next = directive_at(all, hints, i);
        if (i >= region_end && directive_begins_region(&next))
            region_end = directive_statement(&next).end;
        next.may_be_on_device = i < region_end || for_device;
        list_add(&found, arena_copy(&all->memory, SPAN_OF(next)));
    }
    for (size_t i = 0; i < found.count; i++)
        chosen->visit(found.items[chosen->takes_outer_first ? i : found.count - 1 - i]);
}

// Clang 22.1 loses a device variable whose initializer has another IR type than the variable, as
// with padding or trailing zeros, unless it was used earlier. An alias counts as such a use.
static void add_prelude(tokens *all, const rewrite_hints *hints, bool for_device) {
    SCOPED(buffer) text = {0};
    if (hints->is_cplusplus)
        buffer_printf(&text,
                      "%s inline void *__ferry_same(const void *at) { return (void *)at; "
                      "} extern \"C\" { ",
                      identities_prelude());
    buffer_printf(&text, "int ferry_device_has_trait_(int, const char *); ");
    if (for_device && hints->of[LOCAL_ARRAY].count)
        buffer_printf(&text, "%s", local_array_prelude());
    buffer_printf(&text, "%s", hints->is_cplusplus ? "} " : "");
    each_hint(early, hints, for_device ? ALIAS_ON_DEVICE : ALIAS_ON_HOST)
        buffer_printf(&text, "static char __ferry_early_%zu __attribute__((alias(\"%s\"))); ",
                      text.size, early->name);
    bool is_module = hints->is_cplusplus && token_is_among(&all->at[1], "module export");
    size_t first = is_module ? statement_end(all, 1) : 1;
    tokens_add_before(all, first, "%s\n#line %u\n", buffer_text(&text), all->at[first].line);
}

// If there were edits, this applies them, splits the text again and returns true.
static bool next_round(tokens *all, buffer *text) {
    buffer edited = {0};
    if (!tokens_write(all, &edited))
        return false;
    tokens_free(all);
    buffer_free(text);
    *text = edited;
    *all = tokens_split(buffer_span(text));
    return true;
}

static bool resolve_metadirectives(tokens *all, const rewrite_hints *hints, buffer *text) {
    for (int round = 0; round < MAX_ROUNDS; round++) {
        for (size_t i = 1; i < all->count; i++) {
            if (all->at[i].kind == TOKEN_DIRECTIVE) {
                directive next = directive_at(all, hints, i);
                i = rewrite_metadirective(&next) - 1;
            }
        }
        if (!next_round(all, text))
            return round > 0;
    }
    die("a metadirective depends on more than %d conditions", MAX_ROUNDS - 1);
}

bool rewrite_directives(rewrite_hints *hints, span text, bool for_device, buffer *rewritten) {
    SCOPED(buffer) latest = {0};
    SCOPED(tokens) all = tokens_split(text);
    for (size_t i = 1; i + 3 < all.count; i++)
        if (tokens_open_attributes(all.at, i))
            unwrap_attributes(&all, hints, i);
    next_round(&all, &latest);
    note_declarations(&all, hints);
    bool is_rewritten = resolve_metadirectives(&all, hints, &latest);
    name_regions(&all, hints);
    if (hints->is_cplusplus)
        rewrite_variable_templates(&all);
    is_rewritten |= next_round(&all, &latest);
    if (for_device) {
        rewrite_local_array_uses(&all, hints);
        is_rewritten |= next_round(&all, &latest);
        rewrite_local_arrays(&all, hints);
    } else {
        apply(&(rewrite){match_device_variant, false}, &all, hints, false);
    }
    is_rewritten |= next_round(&all, &latest);
    for (size_t i = 0; i < LENGTH(directive_rewrites); i++) {
        apply(&directive_rewrites[i], &all, hints, for_device);
        is_rewritten |= next_round(&all, &latest);
    }
    if (is_rewritten || hints->of[for_device ? ALIAS_ON_DEVICE : ALIAS_ON_HOST].count)
        add_prelude(&all, hints, for_device);
    return tokens_write(&all, rewritten);
}

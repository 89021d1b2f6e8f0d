// Rewrites a `metadirective` that can be resolved only at run time. Clang 22.1 takes every
// `target_device` selector, and every `user` condition that is no constant, for false.
//
// The first such `when` becomes an `if`, with a copy of the directive and its statement in either
// branch. Further rounds take the others. The host must also choose a region's `teams` as the
// device does.
#include "format/hosts.h"
#include "frontend/openmp/rewrites/directive.h"

typedef struct variant {
    const char *condition; // a C expression, or NULL if clang can tell
    const char *selectors; // those that are left to clang, separated by commas
} variant;

// Returns the contents of a selector such as `kind(score(1): gpu)`, without its score.
static token_range properties_of(const tokens *all, size_t name) {
    token_range inside = tokens_inside(all, name + 1);
    if (token_is(&all->at[inside.first], "score") && token_is(&all->at[inside.first + 1], "("))
        inside.first = tokens_skip(all, inside.first + 1) + 1;
    return inside;
}

static void require(tokens *all, variant *found, const char *condition) {
    found->condition = arena_printf(&all->memory, "%s && (%s)",
                                    found->condition ? found->condition : "1", condition);
}

static void require_traits(tokens *all, token_range set, variant *found) {
    size_t number = tokens_find(all, set, "device_num");
    const char *device = number < set.end ? tokens_text(all, properties_of(all, number)) : "-1";
    require(all, found, "1");
    for (size_t i = set.first; i < set.end; i = tokens_skip(all, i)) {
        if (!token_is_among(&all->at[i], "kind arch isa vendor"))
            continue;
        token_range names = properties_of(all, i);
        for (size_t j = names.first; j < names.end; j += 2) {
            const char *name = token_text(all, j);
            const char *quote = *name == '"' ? "" : "\"";
            require(all, found,
                    arena_printf(&all->memory, "ferry_device_has_trait_(%s, %s%s%s)", device, quote,
                                 name, quote));
        }
    }
}

// Selectors come in sets: `name = {...}`.
static variant read_variant(const directive *own, const list_clause *when) {
    tokens *all = own->all;
    variant found = {.selectors = ""};
    for (size_t i = when->modifiers.first; i + 2 < when->modifiers.end;) {
        token_range set = tokens_inside(all, i + 2);
        bool is_user = token_is(&all->at[i], "user") && token_is(&all->at[set.first], "condition");
        if (token_is(&all->at[i], "target_device"))
            require_traits(all, set, &found);
        else if (is_user && has_names(all, properties_of(all, set.first)))
            require(all, &found, tokens_text(all, properties_of(all, set.first)));
        else
            found.selectors =
                arena_printf(&all->memory, "%s%s%s", found.selectors, *found.selectors ? ", " : "",
                             tokens_text(all, (token_range){i, set.end + 1}));
        i = set.end + 2;
    }
    return found;
}

static bool has_statement(const directive *own) {
    each_clause(clause, own, "when otherwise default")
        if (stands_alone(own->all, clause.items))
            return false;
    return true;
}

// No `if` may come between `target` and `teams`, so such a choice is left to clang.
static bool chooses_teams(const directive *own) {
    each_clause(clause, own, "when otherwise default")
        if (token_is(&own->all->at[clause.items.first], "teams"))
            return true;
    return false;
}

// Copies the directive with `clause` in place of `when`. If that is sure to match, the other
// clauses that need a run-time condition are dropped. If only one variant is left, the result is
// that directive itself, which the other rewrites can then see.
static const char *copy_directive(const directive *own, const list_clause *when, const char *clause,
                                  bool is_sure) {
    arena *memory = &own->all->memory;
    const char *words = "metadirective", *only = is_sure ? tokens_text(own->all, when->items) : "";
    bool has_choice = *clause && !is_sure;
    each_clause(next, own, "when otherwise default") {
        bool is_when = token_is(next.name, "when");
        if (next.whole.first == when->whole.first) {
            words = arena_printf(memory, "%s %s", words, clause);
        } else if (!is_when) {
            const char *fallback =
                tokens_text(own->all, tokens_inside(own->all, next.whole.first + 1));
            words = arena_printf(memory, "%s default(%s)", words, fallback);
            only = is_sure ? only : fallback;
        } else if (!is_sure || !read_variant(own, &next).condition) {
            words = arena_printf(memory, "%s %s", words, tokens_text(own->all, next.whole));
            has_choice = true;
        }
    }
    return has_choice || *only ? directive_line(own, has_choice ? words : only) : "";
}

static size_t branch_on(const directive *own, const list_clause *when, variant chosen) {
    tokens *all = own->all;
    size_t end = has_statement(own) ? directive_statement(own).end : own->words.end + 1;
    const token *last = &all->at[end - 1];
    const char *statement = all->at[own->words.end].start;
    const char *clause = arena_printf(&all->memory, "when(%s : %s)",
                                      *chosen.selectors ? chosen.selectors : "user={condition(1)}",
                                      tokens_text(all, when->items));
    tokens_drop(all, (token_range){own->first, own->words.end});
    tokens_add_before(all, own->first, "if (%s) {%s%.*s\n#line %u\n} else {%s", chosen.condition,
                      copy_directive(own, when, clause, !*chosen.selectors),
                      (int)(last->start + last->length - statement), statement,
                      all->at[own->first].line, copy_directive(own, when, "", false));
    tokens_add_after(all, end - 1, "\n#line %u\n}", last->line);
    return end;
}

size_t rewrite_metadirective(const directive *own) {
    if (!directive_is(own, "metadirective"))
        return own->words.end;
    each_clause(when, own, "when") {
        variant found = read_variant(own, &when);
        if (found.condition && !chooses_teams(own))
            return branch_on(own, &when, found);
    }
    each_clause(fallback, own, own->hints->of[HAS_NEWER_FORMS].count ? "otherwise" : "") {
        tokens_drop(own->all, (token_range){fallback.whole.first, fallback.whole.first + 1});
        tokens_add_after(own->all, fallback.whole.first, "default");
    }
    return own->words.end;
}

// Each pair is a trait of the host, and the device's trait of the same kind.
static void swap_trait(tokens *all, size_t name) {
    const char *const traits[] = {"host",   "nohost", "cpu", "gpu", host_infos[program_host].name,
                                  "nvptx64"};
    for (size_t i = 0; i < LENGTH(traits); i++) {
        if (!token_is(&all->at[name], traits[i]) &&
            !token_is(&all->at[name], arena_printf(&all->memory, "\"%s\"", traits[i])))
            continue;
        tokens_drop(all, (token_range){name, name + 1});
        tokens_add_after(all, name, "%s", traits[i ^ 1]);
    }
}

// The host takes the number of teams from its own variant. If the device's had no `teams`, each of
// them would run the whole region.
void match_device_variant(const directive *own) {
    if (!own->may_be_on_device || !directive_is(own, "metadirective") || !chooses_teams(own))
        return;
    each_clause(when, own, "when") {
        for (size_t i = when.modifiers.first; i + 2 < when.modifiers.end;) {
            token_range set = tokens_inside(own->all, i + 2);
            for (size_t j = set.first; token_is(&own->all->at[i], "device") && j < set.end; j++)
                swap_trait(own->all, j);
            i = set.end + 2;
        }
    }
}

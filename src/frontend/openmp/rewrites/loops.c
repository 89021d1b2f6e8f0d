// Rewrites the loops whose iterations clang 22.1 miscounts, or whose schedule its IR does not show.
#include "frontend/openmp/rewrites/directive.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_COLLAPSED = 16 };

typedef struct loop {
    token_range head, test, step;
    size_t counter;
    bool declares_counter, has_outer_bound;
} loop;

// Returns 0 if only clang can tell, as with the name of a constant.
static size_t count_loops(const directive *own) {
    list_clause collapse = {0};
    if (!next_clause(own, "collapse", &collapse))
        return 1;
    return collapse.items.first + 1 == collapse.items.end
               ? strtoul(own->all->at[collapse.items.first].start, NULL, 10)
               : 0;
}

// Skips the braces and the other statements with which a loop's body begins.
static size_t inner_loop(const tokens *all, size_t body) {
    size_t i = body;
    while (token_is(&all->at[body], "{") && i + 1 < all->count &&
           !token_is_among(&all->at[i], "for ) ] }"))
        i = token_is(&all->at[i], "{") ? i + 1 : statement_end(all, i);
    return i;
}

// Returns the `=` or the opening bracket that follows a counter's name, or else 0.
static size_t initializer_of(const tokens *all, token_range start) {
    size_t equals = tokens_find(all, start, "=");
    const token *last = &all->at[start.end - 1];
    return equals < start.end ? equals : token_is_among(last, ") }") ? last->partner : 0;
}

// Reads up to `wanted` nested loops, as long as they are plain `for` loops, and returns their
// number.
static size_t read_nest(const directive *own, size_t wanted, loop *nest) {
    const tokens *all = own->all;
    size_t count = 0;
    for (size_t i = own->words.end + 1;
         count < smaller(wanted, MAX_COLLAPSED) && token_is(&all->at[i], "for"); count++) {
        token_range head = tokens_inside(all, i + 1);
        size_t first = tokens_find(all, head, ";"),
               initializer = initializer_of(all, (token_range){head.first, first});
        size_t second = tokens_find(all, (token_range){first + 1, head.end}, ";");
        if (second == head.end || initializer <= head.first)
            break;
        nest[count] = (loop){head,
                             {first + 1, second},
                             {second + 1, head.end},
                             initializer - 1,
                             .declares_counter = initializer > head.first + 1};
        i = inner_loop(all, head.end + 1);
    }
    return count;
}

static bool is_result(const directive *own, const loop *inner) {
    return names_variable(own, "lastprivate", (token_range){inner->counter, inner->counter + 1});
}

static bool has_upper_bound(const tokens *all, const loop *own) {
    const token *test = &all->at[own->test.first];
    return token_equals(test, &all->at[own->counter]) && token_is(&test[1], "<");
}

// If a loop's bounds depend on an outer counter, clang evaluates them at that counter's first and
// last values. That fails if those depend on another counter too, if the loop tests with `!=`, or
// if it counts down in an unsigned type. It also gives wrong `lastprivate` values.
static size_t count_safe_loops(const directive *own, loop *nest, size_t count) {
    const tokens *all = own->all;
    for (size_t inner = 1; inner < count; inner++) {
        for (size_t outer = 0; outer < inner; outer++) {
            if (!range_names(all, nest[inner].head, nest[outer].counter))
                continue;
            if (!has_upper_bound(all, &nest[inner]) || has_clause(own, "lastprivate") ||
                nest[outer].has_outer_bound)
                return inner;
            nest[inner].has_outer_bound = true;
        }
    }
    return count;
}

// The loops that are left out become part of the body.
static void collapse_fewer(const directive *own, const loop *nest, size_t safe, size_t count) {
    tokens *all = own->all;
    each_clause(clause, own, "collapse") {
        tokens_add_before(all, clause.items.first, "%zu < (%s) ? %zu : (", safe,
                          tokens_text(all, clause.items), safe);
        tokens_add_after(all, clause.items.end - 1, ")");
    }
    for (const loop *next = nest + safe; next < nest + count; next++) {
        token_range counter = {next->counter, next->counter + 1};
        if (!next->declares_counter && !names_variable(own, "private lastprivate", counter))
            tokens_add_before(all, own->words.end, " private(%s)", tokens_text(all, counter));
        // `loop` can give the last values of its own counters alone.
        if (is_result(own, next) && !directive_is(own, "loop"))
            replace_loop(own);
    }
}

// Clang truncates the trip count to an integer, so that `i < 2.5` would stop after 1.
static void round_bound(tokens *all, const loop *own) {
    const token *at = all->at;
    size_t first = own->test.first, last = own->test.end - 1;
    bool is_reversed = !token_equals(&at[first], &at[own->counter]);
    size_t sign = is_reversed ? last - 1 - token_is(&at[last - 1], "=") : first + 1;
    bool allows_equal = token_is(&at[sign + 1], "=");
    if (!token_equals(&at[is_reversed ? last : first], &at[own->counter]) ||
        !token_is_among(&at[sign], "< >"))
        return;
    token_range bound = is_reversed ? (token_range){first, sign}
                                    : (token_range){sign + 1 + allows_equal, own->test.end};
    bool rounds_up = token_is(&at[sign], is_reversed ? ">" : "<") != allows_equal;
    const char *text = tokens_text(all, bound);
    tokens_drop(all, bound);
    tokens_add_before(all, bound.first, "(long)(%s) %s ((long)(%s) %s (%s))", text,
                      rounds_up ? "+" : "-", text, rounds_up ? "<" : ">", text);
}

// A constant bound is folded in the IR and gives no hint, so this also looks for a literal.
static bool may_be_float(const directive *own, const loop *outermost, const loop *inner) {
    const token *at = own->all->at;
    for (size_t i = inner->test.first; i < inner->test.end; i++)
        if (token_is(&at[i], ".") && isdigit((unsigned char)*at[i + 1].start))
            return true;
    return hints_have(own->hints, FLOAT_BOUND, at[outermost->head.first].line, "");
}

// Returns the amount of `i += amount`, `i = i + amount` and their kin, or an empty range for `i++`.
static token_range amount_of(const tokens *all, const loop *own) {
    size_t equals = tokens_find(all, own->step, "=");
    if (equals == own->step.end || token_is_among(&all->at[equals - 1], "+ -"))
        return (token_range){equals + 1, own->step.end};
    return token_equals(&all->at[equals + 1], &all->at[own->counter])
               ? (token_range){equals + 3, own->step.end}
               : (token_range){equals + 1, own->step.end - 2};
}

// Under a `collapse` of unknown depth, an inner loop may be an ordinary one, with any step.
static bool has_canonical_step(const tokens *all, const loop *own) {
    const token *first = &all->at[own->step.first], *last = &all->at[own->step.end - 1],
                *counter = &all->at[own->counter];
    if (own->step.end < own->step.first + 3 || tokens_find(all, own->step, ",") < own->step.end)
        return false;
    if (!token_equals(first, counter))
        return token_increments(first) && first + 2 == last && token_equals(last, counter);
    return token_is_among(&first[1], "+ -") ||
           (token_is(&first[1], "=") &&
            (token_equals(&first[2], counter)
                 ? token_is_among(&first[3], "+ -")
                 : token_equals(last, counter) && token_is(last - 1, "+")));
}

static bool is_plain_number(const tokens *all, token_range range) {
    const token *first = &all->at[range.first];
    return range.first + 1 == range.end && strspn(first->start, "0123456789") >= first->length;
}

// Most loops are plainly safe, and their files need no rewrite.
static bool may_wrap(const directive *own, const loop *inner) {
    const tokens *all = own->all;
    if (!has_canonical_step(all, inner))
        return false;
    token_range amount = amount_of(all, inner), start = {inner->counter + 2, inner->test.first - 1};
    if (inner->counter == inner->head.first + 1 &&
        token_is_among(&all->at[inner->head.first], "int long size_t") &&
        (is_empty(amount) || is_plain_number(all, amount)))
        return false;
    return !is_empty(amount) ||
           (has_clause(own, "collapse") && tokens_find(all, inner->step, "+") < inner->step.end &&
            tokens_find(all, inner->test, "=") < inner->test.end &&
            (!is_plain_number(all, start) || token_is(&all->at[start.first], "0")));
}

// To count the iterations, clang subtracts the step from a constant start. If either is `unsigned`,
// that wraps round, which a bound of 64 bits does not undo. Such a step becomes a `long`.
static void widen_step(tokens *all, const loop *own) {
    token_range amount = amount_of(all, own);
    const char *counter = token_text(all, own->counter);
    const char *text = is_empty(amount) ? "1" : tokens_text(all, amount);
    token_range old = is_empty(amount) ? own->step : amount;
    tokens_drop(all, old);
    tokens_add_before(
        all, old.first,
        "_Generic((%s), unsigned: (long)(%s), default: _Generic(*(__typeof__(%s) *)0, "
        "unsigned: (long)(%s), default: (%s)))",
        text, text, counter, text, text);
    if (is_empty(amount))
        tokens_add_before(all, old.first, "%s += ", counter);
}

// Clang gives `schedule(static, 1)` to a loop that asks for none, whose iterations Ferry may
// reorder. The modifier tells the two apart, and `static` implies it anyway.
static void mark_schedule(const directive *own) {
    each_clause(clause, own, "schedule")
        if (own->may_be_on_device && token_is(&own->all->at[clause.items.first], "static") &&
            tokens_find(own->all, clause.items, ",") < clause.items.end &&
            (is_empty(clause.modifiers) ||
             (clause.modifiers.end == clause.modifiers.first + 1 &&
              token_is(&own->all->at[clause.modifiers.first], "simd"))))
            tokens_add_before(own->all, clause.whole.first + 2, "monotonic%s ",
                              is_empty(clause.modifiers) ? ":" : ",");
}

void rewrite_loops(const directive *own) {
    loop nest[MAX_COLLAPSED];
    if (!directive_name(own, "for distribute simd loop taskloop"))
        return;
    size_t wanted = count_loops(own), count = read_nest(own, wanted ? wanted : MAX_COLLAPSED, nest);
    size_t safe = count_safe_loops(own, nest, count);
    if (has_clause(own, "collapse"))
        mark_schedule(own);
    if (safe < count && !has_clause(own, "ordered"))
        collapse_fewer(own, nest, safe, count);
    for (size_t i = 0; i < count; i++)
        if (may_wrap(own, &nest[i]))
            widen_step(own->all, &nest[i]);
    for (size_t i = 0; i < smaller(safe, larger(wanted, 1)); i++)
        if (!nest[i].has_outer_bound && may_be_float(own, &nest[0], &nest[i]))
            round_bound(own->all, &nest[i]);
}

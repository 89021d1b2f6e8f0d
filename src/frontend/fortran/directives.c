#include "frontend/fortran/directives.h"

#include "frontend/fortran/flang.h"
#include "frontend/fortran/statements.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { SENTINEL_BYTES = sizeof "!$omp" - 1, BREAK_AFTER = 30 };

// Returns what follows the line's sentinel, or NULL if it has none.
static const char *after_sentinel(const char *line, bool is_fixed) {
    if (!is_fixed || !strchr("cC*", *line))
        line += strspn(line, " \t");
    bool is_comment = *line == '!' || (is_fixed && *line && strchr("cC*", *line));
    return is_comment && strncasecmp(line + 1, "$omp", SENTINEL_BYTES - 1) == 0
               ? line + SENTINEL_BYTES
               : NULL;
}

// Joins the lines of the directive at `first`, and returns the index after them. It returns `first`
// if there is none, or if something else lies between its lines.
static size_t join_lines(const list *lines, size_t first, bool is_fixed, buffer *joined) {
    const char *text = after_sentinel(lines->items[first], is_fixed);
    for (size_t i = first; text;) {
        if (i > first)
            text += is_fixed ? 1 : text[strspn(text, " \t")] == '&' ? strspn(text, " \t") + 1 : 0;
        size_t length = strcspn(text, "!&\r");
        bool is_continued = text[length] == '&';
        buffer_append(joined, text, length);
        const char *next = ++i < lines->count ? after_sentinel(lines->items[i], is_fixed) : NULL;
        if (is_fixed ? !next || strchr(" 0\t", *next) : !is_continued)
            return i;
        text = next;
    }
    return first;
}

// Returns what follows these words, with any blanks between their letters, or NULL.
static const char *after_words(const char *text, const char *letters) {
    for (; *letters; letters++, text++)
        if (tolower((unsigned char)*(text += strspn(text, " \t"))) != *letters)
            return NULL;
    return text + strspn(text, " \t");
}

// Flang ignores the stride, and would move other elements.
static void refuse_stride(const char *open, const char *close) {
    for (const char *next = open + 1; next < close; next = find_outside(next, ",)") + 1) {
        const char *colon = find_outside(next, ":,)");
        colon = *colon == ':' ? find_outside(colon + 1, ":,)") : colon;
        const char *after_one = *colon == ':' ? after_words(colon + 1, "1") : ")";
        if (!after_one || !strchr(",)", *after_one))
            die("a 'target' directive has the section %.*s), whose stride flang ignores\n"
                "  Name a contiguous section.",
                (int)(close - open), open);
    }
}

// For a single subscript, flang takes the dimension's extent to be 1, and so maps a(:, j, k) at the
// wrong address. It is right for a(:, j:j, k). This takes and returns the position of a
// parenthesis.
static const char *write_subscripts(const char *open, buffer *out) {
    const char *close = find_outside(open + 1, ")");
    bool is_last_part = *close && strchr(",)", close[1 + strspn(close + 1, " \t")]);
    if (is_last_part)
        refuse_stride(open, close);
    const char *next = open;
    for (const char *end; is_last_part && *(end = find_outside(next + 1, ",)")) == ',';
         next = end) {
        buffer_append(out, next, (size_t)(end - next));
        if (find_outside(next + 1, ":,") == end)
            buffer_printf(out, ":%.*s", (int)(end - next - 1), next + 1);
    }
    buffer_append(out, next, (size_t)(close - next));
    return close;
}

static void write_items(const char *start, const char *end, buffer *out) {
    for (const char *next = start; next < end; next++) {
        if (*next == '(' && (next = write_subscripts(next, out)) >= end)
            return;
        buffer_append(out, next, 1);
    }
}

static bool is_clause(const char *name, const char *letters) {
    const char *rest = after_words(name + strspn(name, " \t,"), letters);
    return rest && *rest == '(';
}

static const char *last_word(const char *start, const char *end) {
    while (end > start && isblank((unsigned char)end[-1]))
        end--;
    while (end > start && (isalnum((unsigned char)end[-1]) || end[-1] == '_'))
        end--;
    return end;
}

// Any assignment of its chunks to threads satisfies a dynamic, guided or auto schedule.
static void write_schedule(const char *name, const char *open, const char *close, buffer *out) {
    const char *colon = find_outside(open + 1, ":)"), *kind = *colon == ':' ? colon + 1 : open + 1;
    const char *comma = find_outside(kind, ",)");
    schedule_tag tag = is_clause(name, "dist_schedule") ? TAG_TEAMS
                       : after_words(kind, "runtime")   ? TAG_RUNTIME
                                                        : TAG_THREADS;
    buffer_printf(out, "static,ftell(-%d)+(", tag);
    if (*comma == ',')
        buffer_printf(out, "%.*s))", (int)(close - comma - 1), comma + 1);
    else
        buffer_printf(out, "%d))", !after_words(kind, "static"));
}

typedef struct clause_edits {
    const char *dropped[2];
    bool corrects_items, notes_schedules;
} clause_edits;

static bool is_dropped(const char *name, const clause_edits *edits) {
    for (size_t i = 0; i < LENGTH(edits->dropped); i++)
        if (edits->dropped[i] && is_clause(name, edits->dropped[i]))
            return true;
    return false;
}

// Returns whether a clause was dropped.
static bool write_clauses(const char *text, const clause_edits *edits, buffer *out) {
    bool has_dropped = false;
    for (const char *open; (open = strchr(text, '('));) {
        const char *name = last_word(text, open), *close = find_outside(open + 1, ")");
        bool drops = is_dropped(name, edits);
        buffer_append(out, text, (size_t)((drops ? name : open + 1) - text));
        has_dropped |= drops;
        text = close + (*close != 0);
        if (drops)
            text += strspn(text, " \t,");
        else if (edits->corrects_items &&
                 (is_clause(name, "map") || is_clause(name, "to") || is_clause(name, "from")))
            write_items(open + 1, text, out);
        else if (edits->notes_schedules &&
                 (is_clause(name, "schedule") || is_clause(name, "dist_schedule")))
            write_schedule(name, open, close, out);
        else
            buffer_append(out, open + 1, (size_t)(text - open - 1));
    }
    buffer_printf(out, "%s", text);
    return has_dropped;
}

static void write_directive(const char *text, bool is_fixed, buffer *out) {
    buffer_printf(out, "!$omp ");
    for (size_t column = SENTINEL_BYTES; *text; text++, column++) {
        buffer_append(out, text, 1);
        if (is_fixed && column > BREAK_AFTER && strchr(",:()", *text) &&
            text[1 + strspn(text + 1, " \t")]) {
            buffer_printf(out, "\n!$omp&");
            column = SENTINEL_BYTES;
        }
    }
    buffer_printf(out, "\n");
}

typedef struct rewriter {
    arena *memory;
    const fortran_text *input;
    bool for_device, needs_later_omp_lib;
    const char *path; // of the current line
    size_t line;
    bool is_after_simd; // the latest `loop` has become a `simd`
    buffer out, changes;
} rewriter;

static void write_line_marker(rewriter *state) {
    buffer_printf(&state->out, "#line %zu \"%s\"\n", state->line, state->path);
}

// A line marker has a number, and perhaps a path. Flang's preprocessor writes the path first.
static void copy_line(rewriter *state, const char *line) {
    buffer_printf(&state->out, "%s\n", line);
    state->line++;
    const char *rest =
        after_words(line, "#line") ? after_words(line, "#line") : after_words(line, "#");
    if (!rest || (*rest != '"' && !isdigit((unsigned char)*rest)))
        return;
    const char *open = strchr(rest, '"'), *close = strrchr(rest, '"');
    state->line = strtoul(open == rest ? close + 1 : rest, NULL, 10);
    if (open != close)
        state->path = arena_printf(state->memory, "%.*s", (int)(close - open - 1), open + 1);
}

// Returns the text after each place where the notes name the current line.
static list notes_on_line(const rewriter *state) {
    const char *place =
        arena_printf(state->memory, "%s\":%zu:", basename(state->path), state->line);
    list found = {0};
    for (const char *next = state->input->notes; next && (next = strstr(next, place)); next++)
        if (next > state->input->notes && strchr("/\"", next[-1]))
            list_add(&found, next + strlen(place) + strcspn(next + strlen(place), " \n"));
    return found;
}

static bool is_bound_to_thread(const rewriter *state) {
    SCOPED(list) notes = notes_on_line(state);
    each_item(const char *, note, &notes)
        if (starts_with(note, " " THREAD_LOOP_WARNING))
            return true;
    return false;
}

static bool lists_name(const char *open, const char *name) {
    for (const char *next = open; *next && *next != ')'; next = find_outside(next + 1, ",)")) {
        const char *rest = after_words(next + 1, name);
        if (rest && strchr(",)", *rest))
            return true;
    }
    return false;
}

static bool makes_private(const char *text, const char *name) {
    for (const char *open; (open = strchr(text, '(')); text = find_outside(open + 1, ")")) {
        const char *clause = last_word(text, open), *rest = after_words(open + 1, "firstprivate");
        if (is_clause(clause, "defaultmap") && rest && !after_words(rest, ":scalar"))
            return true;
        if ((is_clause(clause, "firstprivate") || is_clause(clause, "private")) &&
            lists_name(open, name))
            return true;
    }
    return false;
}

// OpenMP does not count a string as a scalar, but flang does, and makes it `firstprivate`. The
// modifier tells adapt_flang_host_code() that the item is implicit.
static void map_strings(const rewriter *state, const char *directive, buffer *out) {
    SCOPED(list) notes = notes_on_line(state);
    each_item(const char *, note, &notes) {
        if (!starts_with(note, " " STRING_NOTE))
            continue;
        note += strlen(" " STRING_NOTE);
        const char *name = arena_printf(state->memory, "%.*s", (int)strcspn(note, "\n"), note);
        if (!makes_private(directive, name))
            buffer_printf(out, " map(close,tofrom:%s)", name);
    }
}

// Flang turns a `loop` that one thread runs into a `simd` whose index is private. For one that the
// source has, the index gets its final value.
static const char *loop_as_simd(rewriter *state, const char *directive, clause_edits *edits) {
    if (state->is_after_simd && after_words(directive, "endloop"))
        return "end simd";
    const char *clauses = after_words(directive, "loop");
    if (clauses || after_words(directive, "endsimd"))
        state->is_after_simd = clauses && is_bound_to_thread(state);
    if (!clauses || !state->is_after_simd)
        return directive;
    *edits = (clause_edits){.dropped = {"bind", "order"}};
    return arena_printf(state->memory, "simd %s", clauses);
}

// Flang cannot parse `parallel loop`, except after `target`.
static const char *loop_as_do(rewriter *state, const char *directive, clause_edits *edits) {
    const char *clauses = after_words(directive, "parallelloop");
    if (!clauses)
        return after_words(directive, "endparallelloop") ? "end parallel do" : directive;
    *edits = (clause_edits){.dropped = {"bind", "order"}};
    return arena_printf(state->memory, "parallel do %s", clauses);
}

static void note_change(rewriter *state, const char *directive) {
    for (; *directive; directive++)
        if (!isblank((unsigned char)*directive))
            buffer_printf(&state->changes, "%c", tolower((unsigned char)*directive));
}

// Returns false if the directive can stay. Flang refuses `depend` on the directives that only move
// data. Since target tasks run at once, a wait for all earlier tasks does what it would.
static bool rewrite(rewriter *state, const char *directive) {
    const char *rest = after_words(directive, "target");
    bool moves_data = rest && (after_words(rest, "update") || after_words(rest, "enterdata") ||
                               after_words(rest, "exitdata"));
    clause_edits edits = {{moves_data ? "depend" : NULL}, rest, state->for_device};
    SCOPED(buffer) changed = {0};
    const char *known = loop_as_do(state, loop_as_simd(state, directive, &edits), &edits);
    if (write_clauses(known, &edits, &changed) && moves_data) {
        buffer_printf(&state->out, "!$omp taskwait\n");
        write_line_marker(state);
    }
    if (rest)
        map_strings(state, directive, &changed);
    const char *text = buffer_text(&changed);
    if (strcmp(text, directive) == 0)
        return false;
    note_change(state, text);
    write_directive(text + strspn(text, " \t"), state->input->is_fixed, &state->out);
    return true;
}

// A line that is continued like this suits both forms of source.
static void write_statements(const char *text, buffer *out) {
    enum { FIXED_COLUMNS = 66 };
    for (const char *start = "      "; *text;) {
        int length = (int)smaller(strcspn(text, "\n"), FIXED_COLUMNS);
        bool is_last = text[length] == '\n';
        buffer_printf(out, "%s%.*s%s\n", start, length, text, is_last ? "" : "&");
        start = is_last ? "      " : "     &";
        text += length + is_last;
    }
}

static void write_prelude(rewriter *state, size_t first) {
    each_item(const prelude *, next, &state->input->preludes) {
        if (next->line != first || is_bound_to_thread(state))
            continue;
        if (next->is_impossible)
            die("flang " FERRY_LLVM_MAJOR " does not give '%s' its final value after the 'loop' "
                "construct at %s:%zu\n  Name it in 'private', and assign that value if it is read.",
                next->index, state->path, state->line);
        note_change(state, next->statements);
        buffer_printf(&state->out, "%s", next->is_in_team ? "!$omp single\n" : "");
        write_statements(next->statements, &state->out);
        buffer_printf(&state->out, "%s", next->is_in_team ? "!$omp end single\n" : "");
        write_line_marker(state);
    }
}

// Returns the text in the parentheses of the first such clause from `text` on, or NULL.
static const char *find_clause(const char *text, const char *letters) {
    for (const char *open; (open = strchr(text, '(')); text = find_outside(open + 1, ")"))
        if (is_clause(last_word(text, open), letters))
            return open + 1;
    return NULL;
}

// The object comes after any modifiers.
static void call_interop(const char *action, const char *clauses, buffer *out) {
    const char *device = find_clause(clauses, "device"), *end;
    device = device ? device : "-1)";
    for (const char *next = clauses; (next = find_clause(next, action)); next = end) {
        while (*(end = find_outside(next, ":)")) == ':')
            next = end + 1;
        buffer_printf(out, "call ferry_interop_%s(0_8,0_4,%.*s,%sint(%.*s,4),0_4,0_8,0_4)\n",
                      action, (int)(end - next), next, strcmp(action, "init") == 0 ? "0_4," : "",
                      (int)(find_outside(device, ")") - device), device);
    }
}

// Flang cannot compile `interop`. A wait for all earlier tasks satisfies any `depend`. Returns
// false for any other directive, and for one without an action, which flang reports.
static bool rewrite_interop(rewriter *state, const char *directive) {
    static const char *const actions[] = {"init", "use", "destroy"};
    const char *clauses = after_words(directive, "interop");
    SCOPED(buffer) calls = {0};
    for (size_t i = 0; clauses && i < LENGTH(actions); i++)
        call_interop(actions[i], clauses, &calls);
    if (!calls.size)
        return false;
    note_change(state, directive);
    buffer_printf(&state->out, "%s", find_clause(clauses, "depend") ? "!$omp taskwait\n" : "");
    write_statements("block\nuse " LATER_OMP_LIB
                     ", only: ferry_interop_init, ferry_interop_use, ferry_interop_destroy\n",
                     &state->out);
    write_line_marker(state);
    write_statements(buffer_text(&calls), &state->out);
    write_statements("end block\n", &state->out);
    return true;
}

// The replacement is no intrinsic module.
static void replace_in_use(rewriter *state, char *line, const char *statement) {
    const char *start = after_words(statement, "use");
    char *name = start ? strcasestr(start, "omp_lib") : NULL;
    const size_t length = strlen("omp_lib");
    if (!name || name[length] == '_' || isalnum((unsigned char)name[length]) ||
        (name != start && name != after_words(start, "::") &&
         name != after_words(start, ",intrinsic::")))
        return;
    memset(line + (start - line), ' ', (size_t)(name - start));
    memcpy(name, LATER_OMP_LIB, sizeof LATER_OMP_LIB - 1);
    note_change(state, line);
}

// A semicolon after the start of a string or a comment may be only text.
static void replace_omp_lib(rewriter *state, char *line) {
    const char *rest = after_words(line, "!$") ? after_words(line, "!$") : line;
    do {
        replace_in_use(state, line, rest);
        rest += strcspn(rest, ";!'\"");
    } while (*rest++ == ';');
}

// Returns the index after the line or the directive at `first`.
static size_t rewrite_lines(rewriter *state, const list *lines, size_t first) {
    SCOPED(buffer) directive = {0};
    size_t end = join_lines(lines, first, state->input->is_fixed, &directive);
    if (end > first)
        write_prelude(state, first);
    else if (state->needs_later_omp_lib)
        replace_omp_lib(state, lines->items[first]);
    if (end > first && (rewrite_interop(state, buffer_text(&directive)) ||
                        rewrite(state, buffer_text(&directive)))) {
        state->line += end - first;
        write_line_marker(state);
        return end;
    }
    for (end = larger(end, first + 1); first < end; first++)
        copy_line(state, lines->items[first]);
    return end;
}

rewriting rewrite_fortran_directives(arena *memory, const fortran_text *input, bool for_device) {
    SCOPED(list) lines = {0};
    for (char *rest = arena_printf(memory, "%s", input->text), *line; (line = strsep(&rest, "\n"));)
        list_add(&lines, line);
    rewriter state = {memory,      input,    for_device, needs_later_omp_lib(input->text),
                      input->path, .line = 1};
    write_line_marker(&state);
    for (size_t i = 0; i < lines.count;)
        i = rewrite_lines(&state, &lines, i);
    const char *changes = arena_printf(memory, "%s", buffer_text(&state.changes));
    buffer_free(&state.changes);
    span text = text_span(arena_printf(memory, "%s", buffer_text(&state.out)));
    buffer_free(&state.out);
    return (rewriting){*changes ? text : (span){0}, changes};
}

#include "frontend/fortran/statements.h"

#include "support/words.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyz0123456789_"

const char *after_name(const char *text, const char *from, const char *name) {
    for (const char *next = from; (next = strstr(next, name)); next++)
        if ((next == text || !strchr(NAME_LETTERS "%", next[-1])) &&
            strspn(next, NAME_LETTERS) == strlen(name))
            return next + strlen(name);
    return NULL;
}

bool mentions(const char *text, const char *name) {
    return after_name(text, text, name);
}

const char *find_outside(const char *text, const char *wanted) {
    for (int depth = 0; *text && (depth || !strchr(wanted, *text)); text++)
        depth += (*text == '(') - (*text == ')');
    return text;
}

// The last of the names in a combined directive decides. A longer name comes before its beginning.
static construct_kind kind_of(const char *directive) {
    static const struct {
        const char *patterns;
        construct_kind kind;
    } names[] = {
        {"taskloop* do* simd* distribute*", LOOP_CONSTRUCT},
        {"loop*", GENERIC_LOOP},
        {"taskgroup* taskwait* taskyield* data* update* enter* exit*", NO_CONSTRUCT},
        {"target* teams* parallel* task*", BLOCK_CONSTRUCT},
    };
    construct_kind kind = NO_CONSTRUCT;
    for (size_t i = 0; i < LENGTH(names);) {
        const char *rest = match_word(directive + (*directive == ' '), names[i].patterns);
        kind = rest ? names[i].kind : kind;
        directive = rest ? rest : directive;
        i = rest ? 0 : i + 1;
    }
    return kind;
}

// Returns the start of the next statement, and counts the lines up to there.
static const char *take_text(const char *text, size_t *line, buffer *own) {
    for (char quote = 0, last = 0; *text; text++) {
        if (starts_with(text, "&\n") && strchr(text + 1, '&')) {
            text = strchr(text + 1, '&');
            ++*line;
        } else if (*text == '\n' || (!quote && *text == ';')) {
            *line += *text == '\n';
            return text + 1;
        } else if (quote || *text == '\'' || *text == '"') {
            quote = (char)(quote == *text ? 0 : quote ? quote : *text);
            buffer_append(own, text, 1);
        } else if (*text != ' ' ||
                   (isalnum((unsigned char)last) && isalpha((unsigned char)text[1]))) {
            buffer_printf(own, "%c", tolower((unsigned char)(last = *text)));
        }
    }
    return text;
}

static const char *after_label(const char *text, unsigned long *label) {
    *label = strtoul(text, NULL, 10);
    return text + strspn(text, "0123456789, ");
}

static const char *after_construct_name(const char *text) {
    const char *colon = text + strspn(text, NAME_LETTERS);
    return colon[0] == ':' && colon[1] != ':' ? colon + 1 : text;
}

// Returns whether it starts a loop. Fixed form tells that from an assignment only by the comma.
static bool read_do(arena *memory, statement *own) {
    const char *rest = match_word(after_construct_name(own->text), "do*");
    if (!rest)
        return false;
    rest = after_label(rest, &own->last_label);
    const char *equals = find_outside(rest, "=");
    if (!*equals)
        return !*rest || match_word(rest, "while(* concurrent(*");
    if (!*find_outside(equals, ",") || *find_outside(rest, ":"))
        return false;
    own->index = arena_printf(memory, "%.*s", (int)(equals - rest), rest);
    own->bounds = equals + 1;
    return true;
}

static bool starts_procedure(const statement *own) {
    const char *text = own->text;
    if (*find_outside(text, "=") || starts_with(text, "end") || strpbrk(text, "'\"") ||
        strstr(text, "::"))
        return false;
    const char *name = after_name(text, text, "subroutine");
    name = name ? name : after_name(text, text, "function");
    return (name && *name == ' ') || starts_with(text, "program ");
}

static bool starts_block(const statement *own) {
    return strcmp(after_construct_name(own->text), "block") == 0;
}

static bool opens(arena *memory, statement *own) {
    if (own->directive)
        return (own->kind = kind_of(own->directive)) != NO_CONSTRUCT;
    own->is_procedure = starts_procedure(own);
    return own->is_procedure || read_do(memory, own) || starts_block(own);
}

static bool closes(const statement *own, const statement *open) {
    const char *rest = match_word(own->directive ? own->directive : own->text, "end*");
    if (!rest || *find_outside(rest, "="))
        return false;
    rest += *rest == ' ';
    if (own->directive)
        return open->kind == BLOCK_CONSTRUCT && kind_of(rest) == BLOCK_CONSTRUCT;
    return open->is_procedure ? !*rest || match_word(rest, "subroutine* function* program*")
                              : match_word(rest, "do* block*") != NULL;
}

static bool starts_with_end(const char *text) {
    text += strspn(text, " \n");
    return starts_with(text, "!$omp") &&
           strncasecmp(text + strspn(text, "!$omp "), "end", strlen("end")) == 0;
}

// A loop takes its directive with it, and so does a `block` that has none to end it.
static statement *close_statement(statement *open, const statement *last, const char *rest) {
    open->end = last->number + 1;
    statement *outer = open->parent;
    bool is_whole_body =
        outer->kind != BLOCK_CONSTRUCT ||
        (outer->number + 1 == open->number && starts_block(open) && !starts_with_end(rest));
    return outer->kind && is_whole_body ? close_statement(outer, last, rest) : outer;
}

list read_statements(arena *memory, const char *text) {
    list all = {0};
    statement *open = arena_copy(memory, SPAN_OF(((statement){.text = ""})));
    list_add(&all, open);
    for (size_t line = 0; *text;) {
        statement *own = arena_copy(
            memory, SPAN_OF(((statement){.line = line, .number = all.count, .parent = open})));
        SCOPED(buffer) letters = {0};
        text = take_text(text, &line, &letters);
        const char *whole = arena_printf(memory, "%s", buffer_text(&letters));
        own->directive = match_word(whole, "!$omp*");
        if (own->directive)
            own->directive += *own->directive == ' ';
        unsigned long label;
        own->text =
            after_label(whole + (starts_with(whole, "!$") && !own->directive ? 2 : 0), &label);
        if (!*own->text || (strchr("#!", *own->text) && !own->directive))
            continue;
        list_add(&all, own);
        if (label && open->last_label == label)
            while (open->last_label == label)
                open = close_statement(open, own, text);
        else if (open->parent && closes(own, open))
            open = close_statement(open, own, text);
        else if (opens(memory, own))
            open = own;
    }
    for (; open; open = open->parent)
        open->end = all.count;
    return all;
}

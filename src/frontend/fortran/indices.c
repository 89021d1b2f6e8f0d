// Refuses a program that reads the index after a `loop` that several threads run. OpenMP makes that
// index `lastprivate`, and flang makes it private and lacks the clause.
#include "frontend/fortran/fortran.h"
#include "support/words.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyz0123456789_"

// Returns the statements and directives in lower case, without their strings. Only a blank between
// two names stays.
static list statements_of(arena *memory, const char *text) {
    list statements = {0};
    SCOPED(buffer) own = {0};
    for (char quote = 0, last = 0; *text; text++) {
        if (*text == '&' && text[1] == '\n' && strchr(text + 1, '&')) {
            text = strchr(text + 1, '&');
        } else if (*text == '\n' && starts_with(text + 1, "!$omp&")) {
            text = strchr(text, '&');
        } else if (*text == '\n' || (!quote && *text == ';')) {
            list_add(&statements, arena_printf(memory, "%s", buffer_text(&own)));
            buffer_free(&own);
            own = (buffer){0};
            quote = last = 0;
        } else if (quote || *text == '\'' || *text == '"') {
            quote = (char)(quote == *text ? 0 : quote ? quote : *text);
        } else if (*text != ' ' ||
                   (isalnum((unsigned char)last) && isalpha((unsigned char)text[1]))) {
            buffer_printf(&own, "%c", tolower((unsigned char)(last = *text)));
        }
    }
    return statements;
}

// Returns what follows the next mention of a name, other than as a component, or NULL.
static const char *after_name(const char *statement, const char *from, const char *name) {
    for (const char *next = from; (next = strstr(next, name)); next++)
        if ((next == statement || !strchr(NAME_LETTERS "%", next[-1])) &&
            strspn(next, NAME_LETTERS) == strlen(name))
            return next + strlen(name);
    return NULL;
}

// Returns what follows `do`, or NULL for another statement.
static const char *after_do(const char *statement) {
    const char *colon = statement + strspn(statement, NAME_LETTERS);
    statement = *colon == ':' ? colon + 1 : statement;
    return starts_with(statement, "do ")  ? statement + strlen("do ")
           : strcmp(statement, "do") == 0 ? ""
                                          : NULL;
}

static bool ends(const char *statement, const char *patterns) {
    const char *rest = match_word(statement, "end*");
    return rest && !strchr(rest, '=') && match_word(rest + (*rest == ' '), patterns);
}

static size_t after_loop(const list *statements, size_t next) {
    int depth = 0;
    do {
        const char *statement = statements->items[next++];
        depth += (after_do(statement) != NULL) - ends(statement, "do*");
    } while (depth && next < statements->count);
    return next;
}

// An implied `do`, a call and a `read` may define it too.
static bool may_define(const char *statement, const char *name) {
    for (const char *rest = statement; (rest = after_name(statement, rest, name));)
        if (rest[0] == '=' && rest[1] != '=')
            return true;
    return after_name(statement, statement, "call") || after_name(statement, statement, "read");
}

static bool is_read_next(const list *statements, size_t next, const char *name) {
    for (const char *statement; (statement = list_at(statements, next)); next++) {
        if (match_word(statement, "end contains else* case* block") ||
            ends(statement, "subroutine* function* program* procedure* block*"))
            return false;
        if (!match_word(statement, "!* #*") && after_name(statement, statement, name))
            return !may_define(statement, name);
    }
    return false;
}

static void check_loop(arena *memory, const list *statements, size_t next, const char *path) {
    const char *directive = statements->items[next++], *collapse = strstr(directive, "collapse(");
    unsigned long count = collapse ? strtoul(strchr(collapse, '(') + 1, NULL, 10) : 1;
    const char *private = strstr(directive, "private(");
    size_t end = 0;
    for (; count && next < statements->count; next++) {
        const char *header = after_do(statements->items[next]);
        if (match_word(statements->items[next], "#*") || !*(const char *)statements->items[next])
            continue;
        if (!header)
            return;
        const char *name = arena_printf(memory, "%.*s", (int)strspn(header, NAME_LETTERS), header);
        end = end ? end : after_loop(statements, next);
        if (!(private && after_name(directive, private, name)) &&
            is_read_next(statements, end, name))
            die("'%s' reads '%s' after a 'loop' construct over it, which flang " FERRY_LLVM_MAJOR
                " does not give its final value\n  Assign that value after the construct.",
                path, name);
        count--;
    }
}

void refuse_lost_indices(arena *memory, const char *text, const char *path) {
    SCOPED(list) statements = statements_of(memory, text);
    for (size_t i = 0; i < statements.count; i++) {
        const char *directive = match_word(statements.items[i], "!$omp*");
        const char *loop = directive ? after_name(directive, directive, "loop") : NULL;
        if (loop && !strstr(directive, " end ") &&
            !memchr(directive, '(', (size_t)(loop - directive)))
            check_loop(memory, &statements, i, path);
    }
}

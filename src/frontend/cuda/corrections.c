#include "frontend/cuda/corrections.h"

#include "frontend/clang/tokens.h"

#include <stdlib.h>
#include <string.h>

static bool ends_statement(const token *at) {
    return !at->length || token_is_among(at, "; { }");
}

// Returns the nearest token with this text that comes earlier in the statement, or else 0.
static size_t find_before(const tokens *all, size_t index, const char *text) {
    for (; !ends_statement(&all->at[index]); index--)
        if (token_is(&all->at[index], text))
            return index;
    return 0;
}

static void drop_token(tokens *all, size_t index) {
    if (index)
        tokens_drop(all, (token_range){index, index + 1});
}

// nvcc finds a member template such as `traits<T>::cast<4>` in the primary template.
static void add_template_keyword(tokens *all, size_t index) {
    for (const token *at = &all->at[index]; !ends_statement(at) && !token_is(at, "("); at++) {
        bool is_member =
            token_is_among(at - 1, ": .") || (token_is(at - 1, ">") && token_is(at - 2, "-"));
        if (is_member && token_is_name(at) && token_is(at + 1, "<")) {
            tokens_add_before(all, (size_t)(at - all->at), "template ");
            return;
        }
    }
}

// The error is in the pragma's line, or at the statement after it.
static void drop_unroll(tokens *all, size_t index) {
    if (token_is(&all->at[index], "}"))
        index--;
    size_t name = find_before(all, index, "unroll"), end = name;
    if (name < 3 || !token_is(&all->at[name - 1], "pragma"))
        return;
    while (all->at[end].length && all->at[end].line == all->at[name].line)
        end++;
    tokens_drop(all, (token_range){name - 2, end});
}

// nvcc takes `extern __shared__` with a size for a definition.
static void drop_extern(tokens *all, size_t index) {
    while (!ends_statement(&all->at[index + 1]))
        index++;
    drop_token(all, find_before(all, index, "extern"));
}

// nvcc runs no constructor for a __shared__ variable. The declaration becomes that of a type, and
// the name a constant reference into a union, which lambdas do not capture.
static void skip_constructor(tokens *all, size_t index) {
    size_t specifier = find_before(all, index, "__shared__"), end = index;
    while (!ends_statement(&all->at[end]))
        end++;
    if (!specifier || !token_is(&all->at[end], ";") || find_before(all, end - 1, "="))
        return;
    if (!all->at[specifier].is_dropped) {
        drop_token(all, find_before(all, index, "static"));
        drop_token(all, specifier);
        tokens_add_before(all, specifier, "typedef");
    }
    const char *name = token_text(all, index);
    tokens_add_before(all, index, "__type_of_");
    tokens_add_after(all, end,
                     " __shared__ __align__(__alignof__(__type_of_%s)) "
                     "__ferry_unconstructed<__type_of_%s> __place_of_%s; "
                     "static constexpr auto &%s = __place_of_%s.value;",
                     name, name, name, name, name);
}

// Returns the start of a name such as `outer::inner<T>::name`.
static size_t start_of_name(const tokens *all, size_t index) {
    while (index > 3 && token_is(&all->at[index - 1], ":") && token_is(&all->at[index - 2], ":")) {
        index -= 3;
        for (int depth = 0; index && (depth || token_is(&all->at[index], ">")); index--)
            depth += token_is(&all->at[index], ">") - token_is(&all->at[index], "<");
    }
    return index;
}

static void add_specifier(tokens *all, size_t index, const char *specifier) {
    if (!find_before(all, index, specifier) && !find_before(all, index, "__global__"))
        tokens_add_before(all, start_of_name(all, index), "%s ", specifier);
}

// nvcc gives a function all the execution spaces that any of its declarations has.
static void add_device(tokens *all, size_t index) {
    add_specifier(all, index, "__device__");
}

static void add_both_spaces(tokens *all, size_t index) {
    add_specifier(all, index, "__host__");
    add_specifier(all, index, "__device__");
}

static const struct correction {
    const char *message; // a part of it
    void (*apply)(tokens *all, size_t index);
} corrections[] = {
    {"'template' keyword", add_template_keyword},
    {"reference to overloaded function could not be resolved", add_template_keyword},
    {"reference to non-static member function must be called", add_template_keyword},
    {"to follow '#pragma unroll'", drop_unroll},
    {"'; must be positive", drop_unroll},
    {"cannot be 'extern'", drop_extern},
    {"initialization is not supported for __shared__", skip_constructor},
    {"out-of-line definition of", add_device},
    {"__global__ function '", NULL}, // a kernel has no other execution space
    {"cannot overload __host__", add_both_spaces},
    {"cannot overload __device__", add_both_spaces},
};

static size_t find_token(const tokens *all, span source, const diagnostic *error) {
    for (size_t i = 1; i + 1 < all->count && all->at[i].line <= error->line; i++) {
        if (all->at[i].line < error->line)
            continue;
        size_t offset = (size_t)(all->at[i].start - (const char *)source.data);
        const uint8_t *newline = memrchr(source.data, '\n', offset);
        if (error->column == (newline ? offset - (size_t)(newline - source.data) : offset + 1))
            return i;
    }
    return 0;
}

// Each instance of a template repeats its errors.
bool correct_errors(span source, const char *path, const list *diagnostics, buffer *corrected) {
    SCOPED(tokens) all = tokens_split_source(source);
    SCOPED(map) seen = {0};
    each_item(const diagnostic *, error, diagnostics) {
        const struct correction *known = corrections;
        while (known < corrections + LENGTH(corrections) && !strstr(error->message, known->message))
            known++;
        bool applies = known < corrections + LENGTH(corrections) && known->apply &&
                       strcmp(error->path, path) == 0;
        size_t index = applies ? find_token(&all, source, error) : 0;
        if (index && map_add(&seen, &all.at[index]))
            known->apply(&all, index);
    }
    return tokens_write(&all, corrected);
}

static char *without_colors(arena *memory, const char *text) {
    char *plain = arena_printf(memory, "%s", text), *end = plain;
    for (; *text; text++) {
        if (*text == '\033' && strchr(text, 'm'))
            text = strchr(text, 'm');
        else
            *end++ = *text;
    }
    *end = 0;
    return plain;
}

// Reads `PATH:LINE:COLUMN`, which ends at the line's zero.
static bool read_place(char *line, diagnostic *found) {
    unsigned *numbers[] = {&found->column, &found->line};
    for (size_t i = 0; i < LENGTH(numbers); i++) {
        char *colon = strrchr(line, ':');
        *numbers[i] = colon ? (unsigned)strtoul(colon + 1, NULL, 10) : 0;
        if (!*numbers[i])
            return false;
        *colon = 0;
    }
    found->path = line;
    return true;
}

// Of the notes, only these two show another place at which the error can be corrected.
list read_diagnostics(arena *memory, const char *text) {
    list found = {0};
    char *rest = without_colors(memory, text);
    diagnostic next = {.message = ""};
    for (char *line; (line = strsep(&rest, "\n"));) {
        char *end = strstr(line, ": error: ");
        if (end || strstr(line, ": warning: "))
            next.message = end ? end + strlen(": error: ") : "";
        end = end ? end : strstr(line, ": note: expanded from macro");
        end = end ? end : strstr(line, ": note: previous declaration is here");
        if (end)
            *end = 0;
        if (end && read_place(line, &next))
            list_add(&found, arena_copy(memory, SPAN_OF(next)));
    }
    return arena_keep_list(memory, found);
}

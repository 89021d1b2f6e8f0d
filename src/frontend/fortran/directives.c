#include "frontend/fortran/directives.h"

#include <ctype.h>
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
        size_t length = strcspn(text, is_fixed ? "!\r" : "!&\r");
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

// Returns the first of these characters outside further parentheses, or the end of the text.
static const char *find_outside(const char *text, const char *wanted) {
    for (int depth = 0; *text && (depth || !strchr(wanted, *text)); text++)
        depth += (*text == '(') - (*text == ')');
    return text;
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

// Flang refuses `depend` on the directives that only move data. Returns whether one was dropped.
static bool write_clauses(const char *text, bool drops_dependences, buffer *out) {
    bool has_dropped = false;
    for (const char *open; (open = strchr(text, '('));) {
        const char *name = last_word(text, open), *close = find_outside(open + 1, ")");
        bool is_dropped = drops_dependences && is_clause(name, "depend");
        buffer_append(out, text, (size_t)((is_dropped ? name : open + 1) - text));
        has_dropped |= is_dropped;
        text = close + (*close != 0);
        if (is_dropped)
            text += strspn(text, " \t,");
        else if (is_clause(name, "map") || is_clause(name, "to") || is_clause(name, "from"))
            write_items(open + 1, text, out);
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

// Returns false if the directive can stay. Since target tasks run at once, a wait for all earlier
// tasks does what the dependences would.
static bool rewrite(const char *directive, const char *place, bool is_fixed, buffer *out) {
    const char *rest = after_words(directive, "target");
    if (!rest)
        return false;
    bool moves_data = after_words(rest, "update") || after_words(rest, "enterdata") ||
                      after_words(rest, "exitdata");
    SCOPED(buffer) changed = {0};
    if (write_clauses(directive, moves_data, &changed))
        buffer_printf(out, "!$omp taskwait\n%s", place);
    if (strcmp(buffer_text(&changed), directive) == 0)
        return false;
    write_directive(buffer_text(&changed) + strspn(directive, " \t"), is_fixed, out);
    return true;
}

static const char *line_marker(arena *memory, size_t index, const char *path) {
    return arena_printf(memory, "#line %zu \"%s\"\n", index + 1, path);
}

span rewrite_fortran_directives(arena *memory, const char *text, const char *path, bool is_fixed) {
    SCOPED(list) lines = {0};
    for (char *rest = arena_printf(memory, "%s", text), *line; (line = strsep(&rest, "\n"));)
        list_add(&lines, line);
    SCOPED(buffer) out = {0};
    bool has_changed = false;
    buffer_printf(&out, "%s", line_marker(memory, 0, path));
    for (size_t i = 0; i < lines.count;) {
        SCOPED(buffer) directive = {0};
        size_t end = join_lines(&lines, i, is_fixed, &directive);
        if (end > i &&
            rewrite(buffer_text(&directive), line_marker(memory, i, path), is_fixed, &out)) {
            buffer_printf(&out, "%s", line_marker(memory, i = end, path));
            has_changed = true;
        } else {
            for (end = larger(end, i + 1); i < end; i++)
                buffer_printf(&out, "%s\n", (const char *)lines.items[i]);
        }
    }
    return has_changed ? text_span(arena_printf(memory, "%s", buffer_text(&out))) : (span){0};
}

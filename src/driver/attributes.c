#include "driver/attributes.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static const char *const namespaces[] = {"sycl", "intel", "cl"};

// The others of these namespaces are hints.
static const char *const kept[] = {"reqd_work_group_size", "reqd_sub_group_size", "device_has"};

// A word, a literal, or any other one character.
typedef struct token {
    const char *start;
    uint32_t length;
    uint32_t partner; // of a bracket: the index of the other, if it has one
    bool is_dropped;
    char *addition; // goes after it
} token;

typedef struct tokens {
    token *at; // an empty one comes first, and another last
    size_t count;
} tokens;

static bool is_word(char letter) {
    return isalnum((unsigned char)letter) || letter == '_' || letter == '$' || letter & 0x80;
}

static const char *find(const char *from, const char *end, const char *text) {
    const char *found = memmem(from, (size_t)(end - from), text, strlen(text));
    return found ? found : end;
}

static const char *after_quoted(const char *next, const char *end) {
    char quote = *next++;
    while (next < end && *next != quote && *next != '\n')
        next += *next == '\\' && next + 1 < end ? 2 : 1;
    return next < end ? next + 1 : end;
}

static const char *after_raw_string(const char *quote, const char *end) {
    size_t length = (size_t)(find(quote, end, "(") - quote) - 1;
    for (const char *next = quote + length + 1; (next = find(next, end, ")")) < end; next++)
        if ((size_t)(end - next) > length + 1 && memcmp(next + 1, quote + 1, length) == 0 &&
            next[length + 1] == '"')
            return next + length + 2;
    return end;
}

static const char *after_token(const char *start, const char *end) {
    if (*start == '"' || *start == '\'')
        return after_quoted(start, end);
    const char *next = start;
    while (next < end && (is_word(*next) || (*next == '\'' && isdigit((unsigned char)*start))))
        next++;
    if (next == start)
        return start + 1;
    bool is_raw = next < end && *next == '"' && next[-1] == 'R' && next - start <= 3;
    return is_raw ? after_raw_string(next, end) : next;
}

static tokens split(span text) {
    const char *start = (const char *)text.data, *end = start + text.size;
    buffer all = {0};
    list open = {0};
    buffer_append(&all, &(token){.start = start}, sizeof(token));
    for (const char *next = start; next < end && !all.failed;) {
        if (isspace((unsigned char)*next) || *next == '#') {
            next = *next == '#' ? find(next, end, "\n") : next + 1;
            continue;
        }
        uint32_t index = (uint32_t)(all.size / sizeof(token));
        token found = {.start = next, .length = (uint32_t)(after_token(next, end) - next)};
        if (*next == '(' || *next == '[')
            list_add(&open, (void *)(uintptr_t)index);
        if ((*next == ')' || *next == ']') && open.count) {
            found.partner = (uint32_t)(uintptr_t)list_pop(&open);
            ((token *)all.data)[found.partner].partner = index;
        }
        buffer_append(&all, &found, sizeof found);
        next += found.length;
    }
    buffer_append(&all, &(token){.start = end}, sizeof(token));
    list_free(&open);
    if (all.failed)
        die("out of memory");
    return (tokens){(token *)all.data, all.size / sizeof(token)};
}

static bool is(const token *found, const char *text) {
    return found->length == strlen(text) && memcmp(found->start, text, found->length) == 0;
}

static bool is_among(const token *found, const char *const *words, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (is(found, words[i]))
            return true;
    return false;
}

// Whether `[[` stands here, with `]]` for its end.
static bool opens_list(const token *at, size_t i) {
    return is(&at[i], "[") && is(&at[i + 1], "[") && at[i + 1].partner &&
           at[i].partner == at[i + 1].partner + 1;
}

// A lambda takes an annotation only right after its parameters; all else after its attributes.
static size_t place_for(const token *at, size_t list_start) {
    size_t i = list_start - 1;
    for (bool goes_on = true; goes_on;) {
        size_t other = at[i].partner;
        if (is(&at[i], "]") && opens_list(at, other))
            i = other - 1;
        else if (is(&at[i], ")") && other && is(&at[other - 1], "noexcept"))
            i = other - 2;
        else if (is(&at[i], "noexcept") || is(&at[i], "mutable") || is(&at[i], "constexpr"))
            i--;
        else
            goes_on = false;
    }
    const token *before = is(&at[i], ")") && at[i].partner ? &at[at[i].partner - 1] : at;
    if (is(before, "]") || is(before, ">"))
        return i;
    for (i = at[list_start].partner; opens_list(at, i + 1);)
        i = at[i + 1].partner;
    return i;
}

static void annotate(token *at, size_t name, token *place) {
    buffer text = {0};
    buffer_printf(&text, "%s __attribute__((annotate(\"ferry.%.*s\"",
                  place->addition ? place->addition : "", (int)at[name].length, at[name].start);
    for (size_t i = name + 2; is(&at[name + 1], "(") && i < at[name + 1].partner; i++)
        buffer_printf(&text, "%s%.*s",
                      i == name + 2                                       ? ", "
                      : at[i - 1].start + at[i - 1].length == at[i].start ? ""
                                                                          : " ",
                      (int)at[i].length, at[i].start);
    buffer_printf(&text, "))) ");
    if (text.failed)
        die("out of memory");
    free(place->addition);
    place->addition = (char *)text.data;
}

static void drop(token *at, size_t first, size_t end) {
    while (first < end)
        at[first++].is_dropped = true;
}

static bool has_token_of_several_lines(const token *at, size_t first, size_t end) {
    while (first < end && !memchr(at[first].start, '\n', at[first].length))
        first++;
    return first < end;
}

// Returns whether the list has changed. It may begin with `using sycl:`.
static bool rewrite_list(token *at, size_t start) {
    size_t end = at[start + 1].partner, i = start + 2;
    bool has_prefix = is(&at[i], "using"), has_ours = false, has_others = false;
    if ((has_prefix && !is_among(&at[i + 1], namespaces, LENGTH(namespaces))) ||
        has_token_of_several_lines(at, start, end))
        return false;
    for (i += has_prefix ? 3 : 0; i < end; i++) {
        size_t first = i;
        while (i < end && !is(&at[i], ","))
            i = larger(i, at[i].partner) + 1;
        bool is_ours = has_prefix || (first + 3 < i && is(&at[first + 1], ":") &&
                                      is_among(&at[first], namespaces, LENGTH(namespaces)));
        size_t name = has_prefix ? first : first + 3;
        if (is_ours && is_among(&at[name], kept, LENGTH(kept)))
            annotate(at, name, &at[place_for(at, start)]);
        if (is_ours)
            drop(at, first, i);
        has_ours |= is_ours;
        has_others |= !is_ours && first < i;
    }
    if (has_ours && !has_others)
        drop(at, start, end + 2);
    return has_ours;
}

bool rewrite_attributes(span text, buffer *rewritten) {
    if (text.size > UINT32_MAX / 2)
        die("the source is larger than 2 GiB after preprocessing");
    tokens all = split(text);
    bool has_changed = false;
    for (size_t i = 1; i + 1 < all.count; i++) {
        if (opens_list(all.at, i)) {
            has_changed |= rewrite_list(all.at, i);
            i = all.at[i].partner;
        }
    }
    for (size_t i = 0; has_changed && i + 1 < all.count; i++) {
        const token *next = &all.at[i];
        const char *end = next->start + next->length;
        buffer_append(rewritten, next->is_dropped ? " " : next->start,
                      next->is_dropped ? 1 : next->length);
        if (next->addition)
            buffer_printf(rewritten, "%s", next->addition);
        buffer_append(rewritten, end, (size_t)(next[1].start - end));
        free(next->addition);
    }
    free(all.at);
    return has_changed;
}

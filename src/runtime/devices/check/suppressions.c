#include "runtime/devices/check/suppressions.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_SHOWN_BYTES = 60 };

const char *const finding_names[FINDING_KINDS] = {
    [FINDING_RACE] = "race",
    [FINDING_QUEUE_RACE] = "queue-race",
    [FINDING_OUT_OF_BOUNDS] = "out-of-bounds",
    [FINDING_USE_AFTER_FREE] = "use-after-free",
    [FINDING_INVALID_POINTER] = "invalid-pointer",
    [FINDING_MISALIGNED] = "misaligned",
    [FINDING_UNWRITTEN] = "unwritten",
    [FINDING_BARRIER] = "barrier",
    [FINDING_MISUSE] = "misuse",
    [FINDING_DEADLOCK] = "deadlock",
};

static span after(span text, size_t count) {
    return (span){text.data + count, text.size - count};
}

static span trimmed(span text) {
    while (text.size && isspace(text.data[0]))
        text = after(text, 1);
    while (text.size && isspace(text.data[text.size - 1]))
        text.size--;
    return text;
}

static const uint8_t *find(span text, span part) {
    return memmem(text.data, text.size, part.data, part.size);
}

// Takes the text up to the next separator off `rest`, and returns it without that separator.
static span take_until(span *rest, const char *separator) {
    const uint8_t *end = find(*rest, text_span(separator));
    span taken = {rest->data, end ? (size_t)(end - rest->data) : rest->size};
    *rest = after(*rest, end ? taken.size + strlen(separator) : taken.size);
    return taken;
}

static bool begins_with(span text, span part) {
    return text.size >= part.size && memcmp(text.data, part.data, part.size) == 0;
}

// Parsing

// A '#' within a word starts no comment, since the name of a lambda has one.
static span without_comment(span line) {
    for (size_t i = 0; i < line.size; i++)
        if (line.data[i] == '#' && (i == 0 || isspace(line.data[i - 1])))
            line.size = i;
    return trimmed(line);
}

static unsigned kinds_named(span name) {
    for (unsigned kind = 0; kind < FINDING_DEADLOCK; kind++)
        if (strlen(finding_names[kind]) == name.size &&
            strncasecmp(finding_names[kind], (const char *)name.data, name.size) == 0)
            return 1U << kind;
    return name.size == 1 && *name.data == '*' ? (1U << FINDING_DEADLOCK) - 1 : 0;
}

static bool refuse(buffer *problem, size_t line, span shown, const char *mistake) {
    buffer_printf(problem, "line %zu: '%.*s' %s", line, (int)smaller(shown.size, MAX_SHOWN_BYTES),
                  shown.data, mistake);
    return false;
}

static bool parse_rule(suppression *rule, buffer *problem) {
    span rest = rule->text, kind = trimmed(take_until(&rest, ":"));
    rule->kinds = kinds_named(kind);
    rule->pattern = trimmed(rest);
    if (memchr(rule->text.data, 0, rule->text.size))
        return refuse(problem, rule->line, text_span("\\0"), "is no text: save the file as UTF-8");
    if (!rule->pattern.size)
        return refuse(problem, rule->line, rule->text, "is not of the form 'kind:pattern'");
    if (rule->kinds)
        return true;
    refuse(problem, rule->line, kind, "is none of the kinds ");
    for (unsigned known = 0; known < FINDING_DEADLOCK; known++)
        buffer_printf(problem, "%s, ", finding_names[known]);
    buffer_printf(problem, "and *");
    return false;
}

bool suppressions_parse(span text, suppressions *parsed, buffer *problem) {
    span byte_order_mark = text_span("\xef\xbb\xbf");
    size_t lines = 1;
    for (size_t i = 0; i < text.size; i++)
        lines += text.data[i] == '\n';
    *parsed = (suppressions){calloc(lines, sizeof(suppression)), 0};
    if (!parsed->rules) {
        buffer_printf(problem, "the host is out of memory");
        return false;
    }
    if (begins_with(text, byte_order_mark))
        text = after(text, byte_order_mark.size);
    for (size_t line = 1; text.size; line++) {
        suppression *rule = &parsed->rules[parsed->count];
        *rule = (suppression){without_comment(take_until(&text, "\n")), .line = line};
        if (rule->text.size && !parse_rule(rule, problem))
            return false;
        parsed->count += rule->text.size > 0;
    }
    return true;
}

// Matching

// "heat.c:17" must not match line 170.
static bool ends_in_line_number(span pattern) {
    size_t end = pattern.size;
    while (end && isdigit(pattern.data[end - 1]))
        end--;
    return end && end < pattern.size && pattern.data[end - 1] == ':';
}

// Each part between two stars takes its first occurrence, which leaves the most for the others.
static bool matches(span pattern, span text) {
    bool at_start = pattern.data[0] == '^', has_dollar = pattern.data[pattern.size - 1] == '$',
         at_end = has_dollar || ends_in_line_number(pattern);
    pattern = (span){pattern.data + at_start, pattern.size - at_start - has_dollar};
    for (; memchr(pattern.data, '*', pattern.size); at_start = false) {
        span part = take_until(&pattern, "*");
        const uint8_t *found = find(text, part);
        if (!found || (at_start && found != text.data))
            return false;
        text = after(text, (size_t)(found - text.data) + part.size);
    }
    if (at_end && !at_start && text.size > pattern.size)
        text = after(text, text.size - pattern.size);
    return (!at_end || text.size == pattern.size) &&
           (at_start ? begins_with(text, pattern) : find(text, pattern) != NULL);
}

// The name of a kernel, or of the function of a target region, stands in quotes.
static bool matches_command(span pattern, const char *command) {
    const char *open = strchr(command, '\''), *close = strrchr(command, '\'');
    const char *name = open ? open + 1 : command;
    return matches(pattern, (span){(const uint8_t *)name,
                                   close != open ? (size_t)(close - name) : strlen(name)});
}

static bool matches_frame(span pattern, span file_and_line) {
    const uint8_t *colon = memrchr(file_and_line.data, ':', file_and_line.size);
    return matches(pattern, file_and_line) ||
           (colon &&
            matches(pattern, (span){file_and_line.data, (size_t)(colon - file_and_line.data)}));
}

static bool matches_side(span pattern, finding_side side) {
    for (span rest = text_span(side.functions ? side.functions : ""); rest.size;)
        if (matches(pattern, take_until(&rest, "\n")))
            return true;
    for (span rest = text_span(side.place ? side.place : ""); rest.size;)
        if (matches_frame(pattern, take_until(&rest, ", called from ")))
            return true;
    return side.command && matches_command(pattern, side.command);
}

suppression *suppressions_match(const suppressions *all, const finding *found) {
    for (size_t i = 0; i < all->count; i++) {
        suppression *rule = &all->rules[i];
        if (rule->kinds >> found->kind & 1 && (matches_side(rule->pattern, found->sides[0]) ||
                                               matches_side(rule->pattern, found->sides[1])))
            return rule;
    }
    return NULL;
}

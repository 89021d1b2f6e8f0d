#include "compiler/ir/text.h"

#include <ctype.h>
#include <string.h>

static bool is_in_word(char letter) {
    return isalnum((unsigned char)letter) || (letter && strchr("-$._%@!#", letter));
}

// LLVM writes a quote inside a string as \22.
static size_t token_length(const char *text) {
    size_t length = 1 + (*text == '"' ? strcspn(text + 1, "\"") : 0);
    if (*text == '"')
        return length + (text[length] != 0);
    while (is_in_word(*text) && is_in_word(text[length]))
        length++;
    return length;
}

static bool matches(const char *text, const char *old) {
    size_t length = strlen(old);
    return strncmp(text, old, length) == 0 &&
           !(is_in_word(old[length - 1]) && is_in_word(text[length]));
}

void rewrite_ir_text(const char *text, const phrase *phrases, size_t count, buffer *result) {
    for (const char *next = text; *next;) {
        if (*next == '!' && (next == text || next[-1] == '\n')) {
            next += strcspn(next, "\n");
            continue;
        }
        const phrase *found = phrases;
        while (found < phrases + count && !matches(next, found->old))
            found++;
        size_t length = found < phrases + count ? strlen(found->old) : token_length(next);
        if (found < phrases + count)
            buffer_append(result, found->replacement, strlen(found->replacement));
        else
            buffer_append(result, next, length);
        next += length;
        if (found < phrases + count && next[-1] == '(' && strchr(next, ')'))
            next = strchr(next, ')') + 1;
    }
}

#include "frontend/cuda/spelling.h"

#include "frontend/clang/tokens.h"

#include <ctype.h>

static bool has_chevrons(const tokens *all, size_t index, const char *chevron) {
    return index + 3 < all->count && token_is(&all->at[index], chevron) &&
           token_is(&all->at[index + 1], chevron) && token_is(&all->at[index + 2], chevron);
}

static void join_chevrons(tokens *all, size_t index, const char *joined) {
    if (all->at[index + 2].start == all->at[index].start + 2)
        return;
    tokens_drop(all, (token_range){index, index + 3});
    tokens_add_before(all, index, "%s", joined);
}

// nvcc takes `<<<{1, 2}, {3, 4}>>>` for sizes.
static void name_braced_sizes(tokens *all, size_t first, size_t end) {
    for (size_t i = first; i < end; i = tokens_skip(all, i))
        if (token_is(&all->at[i], "{") && (i == first || token_is(&all->at[i - 1], ",")))
            tokens_add_before(all, i, "dim3");
}

// Visual Studio's editor writes a launch as `kernel << <1, 2>> > ()`.
static void correct_launch(tokens *all, size_t opening) {
    for (size_t i = opening + 3; i < all->count && !token_is(&all->at[i], ";"); i++) {
        if (has_chevrons(all, i, ">") && token_is(&all->at[i + 3], "(")) {
            join_chevrons(all, opening, "<<<");
            join_chevrons(all, i, ">>>");
            name_braced_sizes(all, opening + 3, i);
            return;
        }
    }
}

// A letter before a digit is a modifier of an operand.
static void escape_registers(tokens *all, size_t index) {
    const char *text = token_text(all, index);
    SCOPED(buffer) escaped = {0};
    for (const char *next = text; *next; next++) {
        bool is_register =
            *next == '%' && isalpha((unsigned char)next[1]) && !isdigit((unsigned char)next[2]);
        bool is_escaped = starts_with(next, "%%");
        buffer_append(&escaped, next, 1);
        if (is_register || is_escaped)
            buffer_append(&escaped, "%", 1);
        next += is_escaped;
    }
    if (escaped.size == all->at[index].length)
        return;
    tokens_drop(all, (token_range){index, index + 1});
    tokens_add_before(all, index, "%s", buffer_text(&escaped));
}

// In assembly with operands, clang wants %%laneid where nvcc also takes %laneid.
static void correct_assembly(tokens *all, size_t keyword) {
    size_t opening = keyword + 1 + token_is_among(&all->at[keyword + 1], "volatile __volatile__");
    if (!token_is(&all->at[opening], "(") || !all->at[opening].partner)
        return;
    token_range inside = tokens_inside(all, opening);
    size_t colon = tokens_find(all, inside, ":");
    for (size_t i = inside.first; i < colon && colon < inside.end; i++)
        if (all->at[i].start[0] == '"')
            escape_registers(all, i);
}

bool correct_spelling(span source, buffer *corrected) {
    SCOPED(tokens) all = tokens_split_source(source);
    for (size_t i = 1; i + 2 < all.count; i++) {
        if (token_is_among(&all.at[i], "asm __asm __asm__"))
            correct_assembly(&all, i);
        else if (has_chevrons(&all, i, "<") && !token_is(&all.at[i - 1], "operator"))
            correct_launch(&all, i);
    }
    return tokens_write(&all, corrected);
}

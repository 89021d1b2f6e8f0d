#include "compiler/ptx/parse.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_%"

typedef struct parser {
    arena *memory;
    const char *next;
    bool has_failed;
} parser;

static char peek(parser *state) {
    for (;;) {
        const char *at = state->next, *end = starts_with(at, "/*") ? strstr(at + 2, "*/") : NULL;
        if (isspace((unsigned char)*at))
            state->next++;
        else if (starts_with(at, "//"))
            state->next += strcspn(at, "\n");
        else if (end)
            state->next = end + 2;
        else
            return *at;
    }
}

static bool accept(parser *state, char mark) {
    bool is_there = !state->has_failed && peek(state) == mark;
    state->next += is_there;
    return is_there;
}

static void expect(parser *state, char mark) {
    state->has_failed |= !accept(state, mark);
}

static const char *take_letters(parser *state, const char *letters) {
    size_t length = strspn(state->next, letters);
    state->has_failed |= length == 0;
    state->next += length;
    return arena_printf(state->memory, "%.*s", (int)length, state->next - length);
}

static uint64_t take_digits(parser *state, int base) {
    char *end;
    uint64_t number = strtoull(state->next, &end, base);
    state->has_failed |= end == state->next;
    state->next = end;
    return number;
}

// After 0f or 0d come the bits of a float or a double.
static double take_real_bits(parser *state, bool is_float) {
    state->next += 2;
    uint64_t bits = take_digits(state, 16);
    double wide;
    float narrow;
    memcpy(&wide, &bits, sizeof wide);
    memcpy(&narrow, &(uint32_t){(uint32_t)bits}, sizeof narrow);
    return is_float ? (double)narrow : wide;
}

static double take_decimal(parser *state) {
    char *end;
    double value = strtod(state->next, &end);
    state->next = end;
    return value;
}

static ptx_operand take_number_operand(parser *state) {
    const char *at = state->next;
    int prefix = *at == '0' ? tolower((unsigned char)at[1]) : 0;
    if (prefix == 'f' || prefix == 'd')
        return (ptx_operand){PTX_REAL, .real = take_real_bits(state, prefix == 'f')};
    if (at[strspn(at, "0123456789")] == '.')
        return (ptx_operand){PTX_REAL, .real = take_decimal(state)};
    state->next += prefix == 'b' ? 2 : 0;
    uint64_t number = take_digits(state, prefix == 'b' ? 2 : 0);
    state->next += *state->next == 'U';
    return (ptx_operand){PTX_INTEGER, .number = number};
}

static ptx_operand take_name(parser *state) {
    ptx_operand name = {PTX_NAME, .name = take_letters(state, NAME_LETTERS ".")};
    if (accept(state, '<')) {
        name.number = take_digits(state, 10);
        expect(state, '>');
    }
    return name;
}

static ptx_operand *keep(parser *state, ptx_operand operand) {
    operand.parts = arena_keep_list(state->memory, operand.parts);
    return arena_copy(state->memory, SPAN_OF(operand));
}

static ptx_operand *take_scalar(parser *state) {
    bool is_negated = accept(state, '!'), is_negative = accept(state, '-');
    ptx_operand operand = accept(state, '$')
                              ? (ptx_operand){PTX_ARGUMENT, .number = take_digits(state, 10)}
                          : isdigit((unsigned char)peek(state)) ? take_number_operand(state)
                                                                : take_name(state);
    state->has_failed |= is_negative && operand.kind < PTX_INTEGER;
    operand.is_negated = is_negated;
    operand.number = is_negative ? -operand.number : operand.number;
    operand.real = is_negative ? -operand.real : operand.real;
    return keep(state, operand);
}

static ptx_operand *take_parts(parser *state, ptx_operand_kind kind, char separator, char end) {
    ptx_operand whole = {.kind = kind};
    do
        list_add(&whole.parts, take_scalar(state));
    while (accept(state, separator));
    expect(state, end);
    return keep(state, whole);
}

static ptx_operand *take_any_operand(parser *state) {
    if (accept(state, '['))
        return take_parts(state, PTX_ADDRESS, '+', ']');
    if (accept(state, '{'))
        return take_parts(state, PTX_VECTOR, ',', '}');
    ptx_operand *first = take_scalar(state), pair = {.kind = PTX_PAIR};
    if (!accept(state, '|'))
        return first;
    list_add(&pair.parts, first);
    list_add(&pair.parts, take_scalar(state));
    return keep(state, pair);
}

static void take_instruction(parser *state, ptx_instruction *made) {
    made->guard = accept(state, '@') ? take_scalar(state) : NULL;
    accept(state, '.');
    const char *start = state->next, *end;
    do {
        list_add(&made->words, take_letters(state, NAME_LETTERS ":"));
        end = state->next;
    } while (accept(state, '.'));
    made->text = arena_printf(state->memory, "%.*s", (int)(end - start), start);
    if (accept(state, ';'))
        return;
    do
        list_add(&made->operands, take_any_operand(state));
    while (accept(state, ','));
    expect(state, ';');
}

const char *ptx_parse(arena *memory, const char *text, list *instructions) {
    parser state = {memory, text, false};
    while (peek(&state)) {
        const char *start = state.next;
        ptx_instruction made = {.text = *start == '{' ? "{" : "}"};
        if (accept(&state, ';'))
            continue;
        if (accept(&state, '{') || accept(&state, '}'))
            list_add(&made.words, made.text);
        else
            take_instruction(&state, &made);
        made.words = arena_keep_list(memory, made.words);
        made.operands = arena_keep_list(memory, made.operands);
        if (state.has_failed)
            return arena_printf(memory, "%.*s", (int)strcspn(start, ";\n"), start);
        list_add(instructions, arena_copy(memory, SPAN_OF(made)));
    }
    return NULL;
}

// Formats a kernel's printf() records with the host's own printf(), one conversion at a time.
#include "runtime/services.h"

#include <stdlib.h>
#include <string.h>
#include <wchar.h>

// A faulty kernel can overwrite its console, so nothing in a record is trusted.
static const void *take_text(reader *from, size_t letter_bytes) {
    uint64_t bytes = take_number(from);
    if (bytes == NULL_STRING)
        return NULL;
    const uint8_t *text = from->rest.data;
    from->failed |= bytes % letter_bytes || bytes > from->rest.size ||
                    round_up(bytes + sizeof(wchar_t), sizeof bytes) > from->rest.size;
    if (from->failed || memcmp(text + bytes, &(wchar_t){0}, sizeof(wchar_t)) != 0) {
        from->failed = true;
        return L"";
    }
    size_t padded = round_up(bytes + sizeof(wchar_t), sizeof bytes);
    from->rest = (span){text + padded, from->rest.size - padded};
    return text;
}

typedef struct stars {
    int values[2];
    unsigned count;
} stars;

#define PRINT(value)                                                      \
    (taken.count == 0   ? fprintf(output, format, value)                  \
     : taken.count == 1 ? fprintf(output, format, taken.values[0], value) \
                        : fprintf(output, format, taken.values[0], taken.values[1], value))

#pragma clang diagnostic ignored "-Wformat-nonliteral"

static void print_argument(reader *from, argument_kind kind, const char *format, stars taken,
                           FILE *output) {
    if (kind == TAKES_STRING || kind == TAKES_WIDE_STRING) {
        const void *text = take_text(from, kind == TAKES_STRING ? 1 : sizeof(wchar_t));
        if (!from->failed)
            PRINT(text);
        return;
    }
    union {
        uint64_t words[2];
        double real;
        long double wide;
    } value = {{take_number(from)}};
    value.words[1] = kind == TAKES_LONG_DOUBLE ? take_number(from) : 0;
    if (from->failed)
        return;
    if (kind == TAKES_INT)
        PRINT((int)value.words[0]);
    else if (kind == TAKES_DOUBLE)
        PRINT(value.real);
    else if (kind == TAKES_LONG_DOUBLE)
        PRINT(value.wide);
    else
        PRINT(value.words[0]);
}

static const char *print_record(reader *from, FILE *output) {
    const char *text = take_text(from, 1);
    for (conversion next; text && !from->failed; text = next.end) {
        bool has_more = next_conversion(text, &next);
        fwrite(text, 1, (size_t)(next.start - text), output);
        if (!has_more || next.kind == IS_UNSUPPORTED)
            return has_more ? next.start : NULL;
        stars taken = {0};
        if (next.takes_width)
            taken.values[taken.count++] = (int)take_number(from);
        if (next.precision == PRECISION_IS_ARGUMENT)
            taken.values[taken.count++] = (int)take_number(from);
        char *format = strndup(next.start, (size_t)(next.end - next.start));
        if (next.kind == TAKES_NOTHING)
            fputc('%', output);
        else if (format)
            print_argument(from, next.kind, format, taken, output);
        free(format);
    }
    return NULL;
}

// Where a record found no room, or its kernel stopped before it began, there are zeros.
const char *console_print(span records, FILE *output) {
    const char *unsupported = NULL;
    flockfile(output);
    for (reader all = {records, false}; all.rest.size >= sizeof(uint64_t);) {
        uint64_t head = take_number(&all), bytes = head & ~RECORD_IS_COMPLETE;
        if (bytes < sizeof head || bytes % sizeof head || bytes - sizeof head > all.rest.size)
            continue;
        reader record = {{all.rest.data, bytes - sizeof head}, false};
        all.rest = (span){all.rest.data + record.rest.size, all.rest.size - record.rest.size};
        const char *problem = head & RECORD_IS_COMPLETE ? print_record(&record, output) : NULL;
        unsupported = unsupported ? unsupported : problem;
    }
    funlockfile(output);
    return unsupported;
}

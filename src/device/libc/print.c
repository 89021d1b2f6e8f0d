// printf() and its kin. They copy their arguments to the console, and the host formats them.
#include "device/libc/libc.h"

#include <ferry/kernel.h>

// Walks through a record once to measure it, and once more to write it.
typedef struct writer {
    uint64_t *words; // NULL while measuring
    size_t count;
    const uint8_t *arguments;
} writer;

static void put(writer *to, uint64_t word) {
    if (to->words)
        to->words[to->count] = word;
    to->count++;
}

// No more than `limit` letters are read, since a string that has a precision need not end.
OUT_OF_LINE static void put_string(writer *to, const uint8_t *text, size_t letter_bytes,
                                   size_t limit) {
    size_t bytes = 0;
    for (; text && bytes / letter_bytes < limit; bytes += letter_bytes)
        // NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): a string ends in a zero
        if (letter_bytes == 1 ? !text[bytes] : !*(const uint32_t *)(text + bytes))
            break;
    put(to, text ? bytes : NULL_STRING);
    for (size_t start = 0; text && start < bytes + sizeof(uint32_t); start += sizeof(uint64_t)) {
        uint64_t word = 0;
        for (size_t i = start; to->words && i < bytes && i < start + sizeof word; i++)
            word |= (uint64_t)text[i] << 8 * (i - start);
        put(to, word);
    }
}

static const void *next_argument(writer *from, size_t bytes) {
    from->arguments += -(uintptr_t)from->arguments % bytes + bytes;
    return from->arguments - bytes;
}

static int put_int(writer *to) {
    int value = *(const int *)next_argument(to, sizeof value);
    put(to, (uint64_t)value);
    return value;
}

static void put_argument(writer *to, conversion next) {
    if (next.takes_width)
        put_int(to);
    int precision = next.precision == PRECISION_IS_ARGUMENT ? put_int(to) : next.precision;
    if (next.kind == TAKES_INT) {
        put_int(to);
    } else if (next.kind == TAKES_STRING || next.kind == TAKES_WIDE_STRING) {
        put_string(to, *(const uint8_t *const *)next_argument(to, sizeof(void *)),
                   next.kind == TAKES_STRING ? 1 : sizeof(uint32_t),
                   precision < 0 ? SIZE_MAX : (size_t)precision);
    } else if (next.kind != TAKES_NOTHING) {
        size_t count = next.kind == TAKES_LONG_DOUBLE ? 2 : 1;
        const uint64_t *words = next_argument(to, count * sizeof *words);
        for (size_t i = 0; i < count; i++)
            put(to, words[i]);
    }
}

OUT_OF_LINE static size_t put_record(uint64_t *words, const line_tag *tag, const char *format,
                                     const void *arguments) {
    writer to = {words, 1, arguments};
    if (tag) {
        put(&to, tag->stream);
        put(&to, tag->work_item);
        put(&to, tag->is_last);
    }
    put_string(&to, (const uint8_t *)format, 1, SIZE_MAX);
    for (conversion next; next_conversion(format, &next) && next.kind != IS_UNSUPPORTED;
         format = next.end)
        put_argument(&to, next);
    return to.count * sizeof(uint64_t);
}

// One atomic both takes the room and fixes the order. Once a record has not fitted, no later one
// does.
OUT_OF_LINE int ferry_write_record(console *out, const line_tag *tag, const char *format,
                                   const void *arguments) {
    uint64_t bytes = put_record(NULL, tag, format, arguments), capacity = out->capacity;
    uint64_t start = __atomic_fetch_add(&out->wanted, bytes, __ATOMIC_RELAXED);
    if (start + bytes > capacity) {
        __atomic_fetch_add(&out->lost, 1, __ATOMIC_RELAXED);
        return -1;
    }
    uint64_t *words = &out->records[start / sizeof(uint64_t)];
    *(volatile uint64_t *)words = bytes;
    put_record(words, tag, format, arguments);
    __ferry_system_fence(__ATOMIC_RELEASE);
    *(volatile uint64_t *)words = bytes | RECORD_IS_COMPLETE | (tag ? RECORD_IS_PIECE : 0);
    return 0;
}

// The compiler packs the arguments, each at its own alignment.
int vprintf(const char *format, const void *arguments) {
    return ferry_write_record(__ferry_header()->console, NULL, format, arguments);
}

// For <sycl/stream.hpp>. The host keeps together what a work-item prints up to a last piece.
void ferry_print_piece_(uint64_t stream, unsigned is_last, const char *format,
                        const void *arguments) {
    uint64_t row = ferry_global_id(2) * ferry_global_size(1) + ferry_global_id(1);
    line_tag tag = {stream, row * ferry_global_size(0) + ferry_global_id(0), is_last};
    ferry_write_record(__ferry_header()->console, &tag, format, arguments);
}

int puts(const char *text) {
    return vprintf("%s\n", (const void *)&text);
}

int putchar(int letter) {
    return vprintf("%c", &letter) < 0 ? -1 : (unsigned char)letter;
}

// Implements printf() and the like. They copy arguments to a ring buffer for the host to format.
#include "device/libc/libc.h"

#include <ferry/kernel.h>

// The `check` device would take the ring for a race and the wait for a deadlock, so there libferry
// keeps the records.
uint64_t __ferry_hook_reserve(console *out, uint64_t words);
void __ferry_hook_put(console *out, uint64_t place, uint64_t word);

// A writer goes through a record once to measure it, and once more to write it.
typedef struct writer {
    console *out; // NULL while measuring
    uint64_t place, mask;
    const uint8_t *arguments;
} writer;

static void put(writer *to, uint64_t word) {
    if (to->out && __ferry_heap_is_hooked)
        __ferry_hook_put(to->out, to->place, word);
    else if (to->out)
        *(volatile uint64_t *)&to->out->records[to->place & to->mask] = word;
    to->place++;
}

// At most `limit` characters are read, since a string that has a precision need not be terminated.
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
        for (size_t i = start; to->out && i < bytes && i < start + sizeof word; i++)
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

// Writes a record except for its first word, and returns the position after it.
OUT_OF_LINE static uint64_t put_record(console *out, uint64_t start, const line_tag *tag,
                                       const char *format, const void *arguments) {
    writer to = {out, start + 1, out ? out->capacity - 1 : 0, arguments};
    if (tag) {
        put(&to, tag->stream);
        put(&to, tag->work_item);
        put(&to, tag->is_last);
    }
    put_string(&to, (const uint8_t *)format, 1, SIZE_MAX);
    for (conversion next; next_conversion(format, &next) && next.kind != IS_UNSUPPORTED;
         format = next.end)
        put_argument(&to, next);
    return to.place;
}

static void publish(console *out, uint64_t start, uint64_t words, const line_tag *tag,
                    const char *format, const void *arguments) {
    uint64_t mask = out->capacity - 1, head = words * sizeof(uint64_t);
    put(&(writer){out, start, mask, NULL}, head);
    put_record(out, start, tag, format, arguments);
    __ferry_system_fence(__ATOMIC_RELEASE);
    put(&(writer){out, start, mask, NULL},
        head | RECORD_IS_COMPLETE | (tag ? RECORD_IS_FRAGMENT : 0));
}

// Returns whether to try again.
static bool ask_for_room(volatile console *out, uint64_t polls) {
    if (out->has_given_up || (polls > out->poll_limit && !out->has_answered)) {
        out->has_given_up = true;
        return false;
    }
    if (!out->is_full)
        out->is_full = true;
    __ferry_system_fence(__ATOMIC_SEQ_CST);
    return true;
}

// One atomic reserves the space and decides the order. Where lanes run in lockstep, one that has
// space must write inside the loop, since the others may be waiting for its record to be printed.
OUT_OF_LINE int ferry_write_record(console *out, const line_tag *tag, const char *format,
                                   const void *arguments) {
    volatile console *shared = out;
    uint64_t words = put_record(NULL, 0, tag, format, arguments),
             capacity = __ferry_heap_is_hooked ? UINT64_MAX : out->capacity;
    if (words > capacity) {
        shared->oversized_bytes = words * sizeof(uint64_t);
        return -1;
    }
    uint64_t start = __ferry_heap_is_hooked
                         ? __ferry_hook_reserve(out, words)
                         : __atomic_fetch_add(out->next_place, words, __ATOMIC_RELAXED);
    enum { WRITTEN = 0, LOST = -1, WAITING = 1 };
    volatile int state = WAITING;
    for (uint64_t polls = 0; state == WAITING; polls++) {
        if (__ferry_heap_is_hooked || start + words - shared->taken <= capacity) {
            publish(out, start, words, tag, format, arguments);
            state = WRITTEN;
        } else if (!ask_for_room(shared, polls)) {
            state = LOST;
        }
    }
    return state;
}

// The compiler packs the arguments, each at its own alignment.
int vprintf(const char *format, const void *arguments) {
    return ferry_write_record(__ferry_header()->console, NULL, format, arguments);
}

// <sycl/stream.hpp> calls this. The host joins a work-item's output up to a call with `is_last`.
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

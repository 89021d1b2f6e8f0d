// What some code generators get wrong: structs by value, overlapping copies, wide members, and
// variables that start with pointers.
#include "check.h"

#include <stdint.h>

enum { ITEMS = 40, CELLS = 37 };

typedef struct row {
    int cells[CELLS];
} row;

typedef struct wide {
    char tag;
    __int128 value;
} wide;

typedef struct slice {
    const int *start;
    long count;
} slice;

typedef float quad __attribute__((vector_size(16)));

static const int primes[] = {2, 3, 5, 7, 11};
static const slice slices[] = {{primes + 1, 2}, {primes, 5}, {primes + 4, 1}};
static const wide constants[] = {{'a', (__int128)3 << 70}, {'b', -5}};
static const char *const words[] = {"one", "three", "seventeen"};
FERRY_GLOBAL _Alignas(512) long zeros[1000];
FERRY_GLOBAL long *cursor = zeros + 500;

__attribute__((noinline)) static int spoil(row copy, int i) {
    copy.cells[i % CELLS] = -1;
    return copy.cells[(i + 1) % CELLS] + copy.cells[i % CELLS];
}

__attribute__((noinline)) static slice rest_of(slice whole) {
    return (slice){whole.start + 1, whole.count - 1};
}

static uint64_t digest(int i, const row *given, const wide *members) {
    row own = *(const row *)__builtin_assume_aligned(given, 16);
    uint64_t sum = (uint64_t)spoil(own, i);
    memmove(own.cells + i % 3, own.cells + i % 5, 20 * sizeof(int));
    memmove((char *)own.cells + i % 7, (char *)own.cells + i % 4, (size_t)i);
    memset(own.cells + 30, i, (size_t)i % 9);
    for (int k = 0; k < CELLS; k++)
        sum = 31 * sum + (uint64_t)own.cells[k];
    for (slice part = slices[i % 3]; part.count > 0; part = rest_of(part))
        sum = 7 * sum + (uint64_t)*part.start;
    __int128 product = constants[i % 2].value * members[i].value + members[i].tag;
    quad lanes = (quad){1, 2, 3, 4} * (float)i;
    lanes[i % 4] = 0.5F;
    __int128 bits;
    memcpy(&bits, &lanes, sizeof bits);
    return sum + (uint64_t)((product ^ bits) >> 60) + strlen(words[i % 3]) +
           (uint64_t)constants[i % 2].tag;
}

FERRY_KERNEL void digest_all(const row *given, const wide *members, uint64_t *out) {
    int i = (int)ferry_global_id(0);
    out[i] = digest(i, given, members) + (uint64_t)cursor[i] + (uintptr_t)zeros % 512;
    cursor[i]++;
}

int main(void) {
    ferry_queue *queue = open_queue();
    row *given = zeroed_pinned(queue, sizeof *given);
    wide *members = zeroed_pinned(queue, ITEMS * sizeof *members);
    uint64_t *out = zeroed_pinned(queue, ITEMS * sizeof *out);
    for (int i = 0; i < ITEMS; i++) {
        given->cells[i % CELLS] = 1000003 * i;
        members[i] = (wide){(char)i, 12345L * i - 99};
    }
    for (uint64_t round = 0; round < 2; round++) {
        ferry_launch(queue, ferry_range(ITEMS), digest_all, given, members, out);
        CHECK_OK(ferry_wait(queue));
        for (int i = 0; i < ITEMS; i++)
            CHECK(out[i] == digest(i, given, members) + round);
    }
}

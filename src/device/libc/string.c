// The functions of <string.h> and <stdlib.h> that compilers themselves call or leave as calls.
#include <stddef.h>

void *memcpy(void *restrict to, const void *restrict from, size_t bytes) {
    return __builtin_memcpy(to, from, bytes);
}

void *memmove(void *to, const void *from, size_t bytes) {
    return __builtin_memmove(to, from, bytes);
}

void *memset(void *to, int value, size_t bytes) {
    return __builtin_memset(to, value, bytes);
}

// What _FORTIFY_SOURCE makes of them.

static void check_room(size_t bytes, size_t room) {
    if (bytes > room)
        __builtin_trap();
}

void *__memcpy_chk(void *restrict to, const void *restrict from, size_t bytes, size_t room) {
    check_room(bytes, room);
    return __builtin_memcpy(to, from, bytes);
}

void *__memmove_chk(void *to, const void *from, size_t bytes, size_t room) {
    check_room(bytes, room);
    return __builtin_memmove(to, from, bytes);
}

void *__memset_chk(void *to, int value, size_t bytes, size_t room) {
    check_room(bytes, room);
    return __builtin_memset(to, value, bytes);
}

int memcmp(const void *left, const void *right, size_t bytes) {
    const unsigned char *a = left, *b = right;
    for (size_t i = 0; i < bytes; i++)
        if (a[i] != b[i])
            return a[i] - b[i];
    return 0;
}

size_t strlen(const char *text) {
    size_t length = 0;
    while (text[length])
        length++;
    return length;
}

int abs(int value) {
    return __builtin_abs(value);
}

long labs(long value) {
    return __builtin_labs(value);
}

long long llabs(long long value) {
    return __builtin_llabs(value);
}

// cmocka, with the headers that it needs before it.
#ifndef TESTS_UNIT_UNIT_H
#define TESTS_UNIT_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static inline size_t below(unsigned *seed, size_t limit) {
    return (size_t)rand_r(seed) % limit;
}

#endif

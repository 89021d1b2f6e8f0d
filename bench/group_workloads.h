// The problems of the benchmark of group operations, and how their results are checked.
//
// Each work-item loads one number, and takes part in one operation for each round. One round shows
// the operation as programs meet it, and many show its own cost.
#ifndef BENCH_GROUP_WORKLOADS_H
#define BENCH_GROUP_WORKLOADS_H

#include "workloads.h"

#include <string.h>

enum { ITEMS = 1 << 26, MANY_ROUNDS = 16, TIMINGS = 15, CHUNK = 8, SAMPLE_STEP = 1021 };

// The group sizes that each version tries.
#define EACH_SIZE(apply) apply(128) apply(256) apply(512)

// Small, so that sums of floats are exact.
#define IN_ROUND(number, round) (((number) ^ (round)) & 15)
#define IS_CHOSEN(number, round) (((number) >> (round) % 8 & 1) != 0)

typedef enum group_result { TOTAL_IN_LEADER, TOTAL, INCLUSIVE, EXCLUSIVE } group_result;

static inline unsigned *input_numbers(void) {
    unsigned *numbers = (unsigned *)malloc(ITEMS * sizeof *numbers);
    for (unsigned i = 0; i < ITEMS; i++) {
        unsigned mixed = i * 2654435761U;
        numbers[i] = (mixed ^ mixed >> 15) * 2246822519U >> 8;
    }
    return numbers;
}

// For the work-item `own` of the `width` from `first` on. A ballot group is those that chose alike.
static inline unsigned expected_sum(const unsigned *first, int width, int own, int rounds,
                                    group_result kind, bool by_ballot) {
    unsigned sum = 0;
    int end = kind == INCLUSIVE ? own + 1 : kind == EXCLUSIVE ? own : width;
    for (int round = 0; round < rounds; round++)
        for (int i = 0; i < end; i++)
            if (!by_ballot || IS_CHOSEN(first[i], round) == IS_CHOSEN(first[own], round))
                sum += IN_ROUND(first[i], (unsigned)round);
    return sum;
}

// Checks a sample of the groups.
static inline void check_groups(const char *name, const unsigned *in, const unsigned *out,
                                int width, int rounds, group_result kind, bool by_ballot) {
    for (long group = 0; group < ITEMS / width; group += SAMPLE_STEP)
        for (int own = 0; own < (kind == TOTAL_IN_LEADER ? 1 : width); own++)
            require(out[kind == TOTAL_IN_LEADER ? group : group * width + own] ==
                        expected_sum(in + group * width, width, own, rounds, kind, by_ballot),
                    name);
}

// The chosen numbers, in any order.
static inline void check_chosen(const char *name, const unsigned *in, const unsigned *out,
                                unsigned count) {
    unsigned long chosen = 0, difference = 0;
    for (unsigned long i = 0; i < ITEMS; i++) {
        chosen += IS_CHOSEN(in[i], 0);
        difference += IS_CHOSEN(in[i], 0) ? (unsigned long)in[i] * in[i] : 0;
        difference -= i < count ? (unsigned long)out[i] * out[i] : 0;
    }
    require(chosen == count && difference == 0, name);
}

#endif

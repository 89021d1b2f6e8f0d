// Seeded random data constructs on sections of arrays, against a model of OpenMP's rules.
#include "check.h"

#include <omp.h>

enum { ARRAYS = 3, LENGTH = 24, STEPS = 6000, UNKNOWN = -1 };

// An array has at most one mapped section, which later ones lie within.
typedef struct model {
    int references, start, length;
    int host[LENGTH], device[LENGTH];
} model;

static unsigned seed = 11;

static int below(int limit) {
    return rand_r(&seed) % limit;
}

static void copy(int *to, const int *from, int start, int length) {
    memcpy(to + start, from + start, (size_t)length * sizeof *to);
}

static void model_enter(model *array, int start, int length, bool copies, bool always) {
    if (array->references++ == 0) {
        array->start = start;
        array->length = length;
        for (int i = 0; i < LENGTH; i++)
            array->device[i] = UNKNOWN;
    }
    if (copies && (always || array->references == 1))
        copy(array->device, array->host, start, length);
}

static void model_exit(model *array, int start, int length, bool copies, bool always) {
    if (array->references == 0)
        return;
    array->references--;
    if (copies && (always || array->references == 0))
        copy(array->host, array->device, start, length);
}

// NOLINTBEGIN(bugprone-branch-clone): the branches differ in their clauses
static void enter(int *p, model *array, int start, int length) {
    int kind = below(3);
    if (kind == 0) {
#pragma omp target enter data map(alloc : p[start : length])
    } else if (kind == 1) {
#pragma omp target enter data map(to : p[start : length])
    } else {
#pragma omp target enter data map(always, to : p[start : length])
    }
    model_enter(array, start, length, kind > 0, kind == 2);
}

static void leave(int *p, model *array, int start, int length) {
    int kind = below(4);
    if (kind == 0) {
#pragma omp target exit data map(release : p[start : length])
    } else if (kind == 1) {
#pragma omp target exit data map(from : p[start : length])
    } else if (kind == 2) {
#pragma omp target exit data map(always, from : p[start : length])
    } else {
#pragma omp target exit data map(delete : p[start : length])
        array->references = 0;
    }
    model_exit(array, start, length, kind > 0, kind == 2);
}

static void update(int *p, model *array, int start, int length) {
    bool upward = below(2);
    if (upward) {
#pragma omp target update to(p[start : length])
    } else {
#pragma omp target update from(p[start : length])
    }
    if (array->references)
        copy(upward ? array->device : array->host, upward ? array->host : array->device, start,
             length);
}

// NOLINTEND(bugprone-branch-clone)

static void compute(int *p, model *array, int start, int length) {
    int place = start + below(length), value = below(1000);
#pragma omp target map(p[start : length])
    p[place] = value;
    model_enter(array, start, length, true, false);
    array->device[place] = value;
    model_exit(array, start, length, true, false);
}

int main(void) {
    static void (*const actions[])(int *, model *, int, int) = {enter, leave, update, compute};
    static int values[ARRAYS][LENGTH];
    static model models[ARRAYS];
    for (int step = 0; step < STEPS; step++) {
        int which = below(ARRAYS), *p = values[which], place = below(LENGTH);
        model *array = &models[which];
        p[place] = array->host[place] = step;
        int first = array->references ? array->start : 0,
            room = array->references ? array->length : LENGTH;
        int skip = below(room);
        actions[below(4)](p, array, first + skip, 1 + below(room - skip));
        for (int i = 0; i < LENGTH; i++) {
            bool is_mapped =
                array->references && i >= array->start && i < array->start + array->length;
            CHECK(array->host[i] == UNKNOWN || p[i] == array->host[i]);
            CHECK(omp_target_is_present(p + i, omp_get_default_device()) == is_mapped);
        }
    }
}

// Map types, reference counts, sections, structs and attached pointers.
#include "check.h"

#include <omp.h>

enum { N = 100 };

static bool is_present(const void *pointer) {
    return omp_target_is_present(pointer, omp_get_default_device());
}

static void check_map_types(void) {
    int to = 1, from = 2, both = 3, scratch = 4, scalar = 5, array[3] = {1, 2, 3}, own[2] = {6, 7};
#pragma omp target map(to : to) map(from : from) map(tofrom : both) map(alloc : scratch) \
    firstprivate(own)
    {
        scratch = 10;
        own[0] += own[1];
        from = to + scratch + scalar + own[0];
        to = scalar = 0;
        both *= 2;
        array[1] = omp_is_initial_device() ? -1 : 20;
    }
    CHECK(to == 1 && from == 29 && both == 6 && scratch == 4 && scalar == 5 && own[0] == 6);
    CHECK(array[0] == 1 && array[1] == 20 && !is_present(array));
}

static void check_reference_counts(void) {
    int value = 1, seen = 0;
#pragma omp target enter data map(to : value)
    value = 2;
#pragma omp target enter data map(to : value)
#pragma omp target map(tofrom : value) map(from : seen)
    seen = value++;
    CHECK(seen == 1 && value == 2);
    value = 50;
#pragma omp target map(always, tofrom : value)
    value++;
    CHECK(value == 51);
    value = 0;
#pragma omp target exit data map(from : value)
    CHECK(value == 0 && is_present(&value));
#pragma omp target exit data map(from : value)
    CHECK(value == 51 && !is_present(&value));

    for (int i = 0; i < 3; i++) {
#pragma omp target enter data map(alloc : value)
    }
#pragma omp target exit data map(release : value)
    CHECK(is_present(&value));
#pragma omp target exit data map(delete : value)
    CHECK(!is_present(&value));
#pragma omp target exit data map(from : value)
#pragma omp target update from(value)
    CHECK(value == 51);
}

static void check_sections(void) {
    int *p = calloc(N, sizeof *p), grid[4][5] = {{0}};
#pragma omp target data map(tofrom : p[10 : 20])
    {
        CHECK(!is_present(p) && is_present(p + 29) && !is_present(p + 30));
        int *end = p + 30;
        // Neither pointer points into the section.
#pragma omp target
        for (int *next = p + 10; next < end; next++)
            *next = (int)(next - p);
#pragma omp target update from(p[12 : 2])
        CHECK(p[11] == 0 && p[12] == 12 && p[13] == 13 && p[14] == 0);
        p[20] = -1;
#pragma omp target update to(p[20 : 1])
#pragma omp target map(present, alloc : p[20 : 5])
        p[21] += p[20];
    }
    CHECK(p[9] == 0 && p[10] == 10 && p[20] == -1 && p[21] == 20 && p[29] == 29 && p[30] == 0);

#pragma omp target map(grid[1 : 2][ : ])
    grid[2][4] = 7;
    // The region maps all of `grid` by itself, and makes do with the part that is there.
#pragma omp target data map(grid[2 : 1][ : ])
#pragma omp target
    grid[2][4]++;
    CHECK(grid[2][4] == 8);

    int *none = NULL, is_null = 0;
#pragma omp target map(none[ : 0]) map(from : is_null)
    is_null = none == NULL;
    CHECK(is_null);
    free(p);
}

// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): the padding is what is tested
typedef struct vector {
    char tag;
    int length;
    double *values;
    _Alignas(32) double sum;
    int untouched;
} vector;

static void check_structs(void) {
    double values[N] = {1, 2, 3};
    vector v = {.length = 3, .values = values, .untouched = 9}, *p = &v;
#pragma omp target map(to : v.length, v.values[ : 3]) map(from : v.sum)
    v.sum = v.values[0] + v.values[v.length - 1] + (double)((size_t)&v.sum % 32);
    CHECK(v.sum == 4 && v.values == values && v.untouched == 9);

#pragma omp target enter data map(to : p[ : 1])
#pragma omp target enter data map(to : p->values[1 : 2])
    v.length = 2;
    // Neither update may disturb the attached pointer, on either side.
#pragma omp target update to(v)
#pragma omp target
    p->sum = p->values[p->length] *= 10;
#pragma omp target update from(v)
    CHECK(v.sum == 30 && v.values == values && values[2] == 3);
#pragma omp target exit data map(from : p->values[1 : 2])
#pragma omp target exit data map(from : p[ : 1])
    CHECK(values[2] == 30 && v.values == values && !is_present(&v) && !is_present(values + 1));
}

static void check_pointer_arrays(void) {
    int *rows[N], **table = rows, sum = 0;
#pragma omp target enter data map(to : table[ : N])
    for (int i = 0; i < N; i++) {
        rows[i] = calloc(2, sizeof(int));
        rows[i][1] = i;
#pragma omp target update to(table[i : 1])
#pragma omp target enter data map(to : table[i][ : 2])
    }
#pragma omp target teams distribute parallel for reduction(+ : sum)
    for (int i = 0; i < N; i++)
        sum += table[i][0] = table[i][1] + 1;
    for (int i = 0; i < N; i++) {
#pragma omp target exit data map(from : table[i][ : 2])
        CHECK(rows[i][0] == i + 1);
        free(rows[i]);
    }
#pragma omp target exit data map(delete : table[ : 0])
    CHECK(sum == N * (N + 1) / 2 && !is_present(rows));
}

static void check_device_pointers(void) {
    int cells[4] = {0}, *p = cells, *seen = NULL;
#pragma omp target data map(p[ : 4])
    {
#pragma omp target data use_device_ptr(p)
        {
            seen = p;
#pragma omp target is_device_ptr(p)
            p[1] = 5;
        }
#pragma omp target data use_device_addr(cells)
#pragma omp target has_device_addr(cells)
        cells[2] = 6;
        CHECK(seen != cells && seen == omp_get_mapped_ptr(cells, omp_get_default_device()));
        CHECK(p == cells && cells[1] == 0);
    }
    CHECK(cells[1] == 5 && cells[2] == 6);
}

#pragma omp declare target
int total = 10;
static int calls;
const int primes[] = {2, 3, 5};
int *cursor = &total;
static int next_prime(void) {
    return primes[calls++];
}
#pragma omp end declare target

int linked[N];
#pragma omp declare target link(linked)

static void check_declared_variables(void) {
    CHECK(is_present(&total) && is_present(&calls) && !is_present(linked));
#pragma omp target map(tofrom : total, calls)
    *cursor += next_prime();
#pragma omp target
    total += next_prime();
    CHECK(total == 10 && calls == 0);
#pragma omp target update from(total)
    CHECK(total == 15);
    total = 100;
    linked[3] = 1;
#pragma omp target update to(total)
#pragma omp target exit data map(delete : total)
#pragma omp target map(linked)
    linked[4] = linked[3] + total + next_prime();
    CHECK(linked[4] == 106 && !is_present(linked));
}

static void add_first(const int *from, int *to, int count) {
#pragma omp target
    for (int i = 0; i < count; i++)
        to[i] += from[0];
}

// A region is compiled for arrays that are apart, and again once they are not.
static void check_overlapping_arguments(void) {
    int a[4] = {1, 1, 1, 1}, b[4] = {5}, c[4] = {0}, device = omp_get_default_device();
#pragma omp target data map(a, b)
    {
        add_first(b, a, 4);
        add_first(a + 1, a, 4);
        add_first(b, a, 4);
        CHECK(omp_target_associate_ptr(c, omp_get_mapped_ptr(b, device), sizeof c, 0, device) == 0);
        add_first(c, b, 3);
        CHECK(omp_target_disassociate_ptr(c, device) == 0);
        add_first(omp_get_mapped_ptr(b + 1, device), b, 4);
    }
    CHECK(a[0] == 17 && a[1] == 17 && a[2] == 23 && a[3] == 23);
    CHECK(b[0] == 20 && b[1] == 20 && b[2] == 30 && b[3] == 20);
}

int main(void) {
    check_overlapping_arguments();
    check_map_types();
    check_reference_counts();
    check_sections();
    check_structs();
    check_pointer_arrays();
    check_device_pointers();
    check_declared_variables();
}

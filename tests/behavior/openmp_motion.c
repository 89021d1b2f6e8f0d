// Mappers, sections with strides, and copies that run as tasks or beside each other.
#include "check.h"

#include <omp.h>

typedef struct vector {
    int length, untouched;
    double *values;
} vector;

#pragma omp declare mapper(vector v) map(v.length, v.values[0 : v.length])
#pragma omp declare mapper(length_only : vector v) map(to : v.length)

static void check_mappers(void) {
    enum { COUNT = 50 };
    static double storage[COUNT][COUNT];
    vector rows[COUNT];
    for (int i = 0; i < COUNT; i++)
        rows[i] = (vector){i, -1, storage[i]};
#pragma omp target teams distribute map(rows)
    for (int i = 0; i < COUNT; i++)
        for (int j = 0; j < rows[i].length; j++)
            rows[i].values[j] += i + j;
    CHECK(storage[49][48] == 97 && storage[49][49] == 0 && rows[9].values == storage[9]);

    vector *some = rows + 10;
    int length = 0;
#pragma omp target map(mapper(length_only), to : some[0 : 1]) map(length)
    length = some->length;
    CHECK(length == 10);

#pragma omp target enter data map(to : some[0 : 4])
    for (int i = 10; i < 14; i++)
        storage[i][0] = -i;
#pragma omp target update to(some[1 : 2 : 2])
#pragma omp target map(always, to : some[0 : 1])
    for (int i = 0; i < 4; i++)
        some[i].values[1] = some[i].values[0];
#pragma omp target exit data map(from : some[0 : 4])
    CHECK(storage[10][1] == -10 && storage[11][1] == -11 && storage[12][1] == 12 &&
          storage[13][1] == -13);
    CHECK(!omp_target_is_present(storage[11], omp_get_default_device()));
}

enum { SIDE = 9 };

typedef struct range {
    int first, count, step;
} range;

static range random_range(unsigned *seed, int step) {
    range chosen = {rand_r(seed) % SIDE, 0, step};
    chosen.count = rand_r(seed) % ((SIDE - 1 - chosen.first) / chosen.step + 2);
    return chosen;
}

static bool holds(range part, int index) {
    int offset = index - part.first;
    return offset >= 0 && offset % part.step == 0 && offset / part.step < part.count;
}

static void check_random_sections(void) {
    static struct {
        char ahead[24];
        short cells[SIDE][SIDE][SIDE];
    } cube;
    short *flat = &cube.cells[0][0][0];
    // NOLINTNEXTLINE(clang-analyzer-deadcode.DeadStores): a directive reads it.
    short (*planes)[SIDE][SIDE] = cube.cells;
    for (int i = 0; i < SIDE * SIDE * SIDE; i++)
        flat[i] = (short)(i + 1);
    unsigned seed = 1;
#pragma omp target data map(to : cube)
    for (int round = 0; round < 200; round++) {
        range a = random_range(&seed, 2), b = random_range(&seed, 1), c = random_range(&seed, 3);
        memset(cube.cells, 0, sizeof cube.cells);
        if (round % 3 == 0) {
#pragma omp target update from( \
        cube.cells[a.first : a.count : 2][b.first : b.count][c.first : c.count : 3])
        } else if (round % 3 == 1) {
            c = (range){0, SIDE, 1};
#pragma omp target update from(planes[a.first : a.count : 2][b.first : b.count][0 : SIDE]) nowait
#pragma omp taskwait
        } else {
            b = (range){b.first, 1, 1};
#pragma omp target update from(cube.cells[a.first : a.count : 2][b.first][c.first : c.count : 3])
        }
        for (int i = 0; i < SIDE * SIDE * SIDE; i++)
            CHECK(flat[i] ==
                  (holds(a, i / SIDE / SIDE) && holds(b, i / SIDE % SIDE) && holds(c, i % SIDE)
                       ? i + 1
                       : 0));
    }
}

static void check_copies_as_tasks(void) {
    int device = omp_get_default_device(), host = omp_get_initial_device();
    int source[4][4], back[4][4] = {{0}}, *cells = omp_target_alloc(sizeof source, device);
    omp_depend_t order;
#pragma omp depobj(order) depend(inout : source)
#pragma omp task depend(depobj : order) shared(source)
    for (int i = 0; i < 16; i++)
        source[i / 4][i % 4] = i;
    size_t volume[] = {2, 3}, to[] = {0, 1}, from[] = {2, 0}, sizes[] = {4, 4};
    CHECK(omp_target_memcpy_async(cells, source, sizeof source, 0, 0, device, host, 1, &order) ==
          0);
    CHECK(omp_target_memset_async(cells + 12, 0, sizeof(int), device, 1, &order) == cells + 12);
    CHECK(omp_target_memcpy_rect_async(back, cells, sizeof(int), 2, volume, to, from, sizes, sizes,
                                       host, device, 1, &order) == 0);
    volume[0] = 0;
#pragma omp taskwait
    CHECK(back[0][0] == 0 && back[0][1] == 8 && back[1][1] == 0 && back[1][3] == 14 &&
          back[2][1] == 0);
#pragma omp depobj(order) destroy
    CHECK(omp_pause_resource(omp_pause_soft, device) == 0);
    CHECK(omp_target_memcpy(back, cells, sizeof back, 0, 0, host, device) == 0 && back[3][3] == 15);
    omp_target_free(cells, device);
}

// Large enough to be copied while other threads use the table. Each chunk is mapped again at once.
static void check_pipeline(int *cells, int chunks, int size) {
    static int increments[20000] = {[19999] = 1};
    for (int i = 0; i < chunks * size; i++)
        cells[i] = i;
    for (int round = 0; round < 3; round++) {
        for (int *part = cells; part < cells + (size_t)chunks * size; part += size) {
#pragma omp target teams distribute parallel for map(part[0 : size]) map(to : increments) \
    depend(inout : part[0]) nowait
            for (int i = 0; i < size; i += 61)
                part[i] += increments[19999];
        }
    }
#pragma omp taskwait
    for (int i = 0; i < chunks * size; i++)
        CHECK(cells[i] == i + (i % size % 61 ? 0 : 3));
}

static void check_pipelines(void) {
    enum { CELLS = 9000001 };
    int *pageable = malloc(CELLS * sizeof(int));
    int *pinned = omp_alloc(CELLS * sizeof(int), llvm_omp_target_host_mem_alloc);
    CHECK(pageable && pinned && omp_target_is_accessible(pinned, 4, omp_get_default_device()));
    check_pipeline(pageable, 12, 30000);
    check_pipeline(pageable, 1, CELLS);
    check_pipeline(pinned, 12, 30000);
    free(pageable);
    omp_free(pinned, llvm_omp_target_host_mem_alloc);
}

static void check_constants_are_not_copied_back(void) {
    static const int small[] = {1, 2, 3}, large[30000] = {[29999] = 4};
    int sum = 0, index = 2;
#pragma omp target map(sum)
    sum = small[index] + large[29997 + index];
    CHECK(sum == 7);
}

static void check_interop(void) {
    omp_interop_t object = omp_interop_none;
    int result, ready = 0;
#pragma omp task depend(out : ready) shared(ready)
    ready = 1;
#pragma omp interop init(targetsync : object) depend(in : ready)
    CHECK(ready == 1);
    const char *name = omp_get_interop_str(object, omp_ipr_fr_name, &result);
    if (runs_on(open_queue(), "cuda")) {
        CHECK(result == omp_irc_success && strcmp(name, "cuda_driver") == 0);
        CHECK(omp_get_interop_ptr(object, omp_ipr_targetsync, &result) &&
              result == omp_irc_success);
        CHECK(!omp_get_interop_int(object, omp_ipr_device_context, &result) &&
              result == omp_irc_type_ptr);
    } else if (runs_on(open_queue(), "hip")) {
        CHECK(result == omp_irc_success && strcmp(name, "hip") == 0);
    } else {
        CHECK(object == omp_interop_none && !name && result == omp_irc_empty);
    }
#pragma omp interop use(object)
#pragma omp interop destroy(object)
    CHECK(object == omp_interop_none);
}

static void print_shape(void) {
    int teams = 0, threads = 0;
#pragma omp target teams map(teams, threads)
#pragma omp parallel
    if (omp_get_team_num() + omp_get_thread_num() == 0) {
        teams = omp_get_num_teams();
        threads = omp_get_num_threads();
    }
    printf("%d teams of %d\n", teams, threads);
}

int main(int argc, char **argv) {
    if (has_role(argc, argv, "shape")) {
        print_shape();
        return 0;
    }
    expect_child("shape", SETTINGS("OMP_NUM_TEAMS=5", "OMP_TEAMS_THREAD_LIMIT= 7\r"), 0,
                 "5 teams of 7");
    check_mappers();
    check_random_sections();
    check_copies_as_tasks();
    check_pipelines();
    check_constants_are_not_copied_back();
    check_interop();
}

// Each misuse of a tile or an asynchronous copy that `check` must report, beside the same kernel
// without it, and the launches that every device must refuse.
#include "check.h"

enum { LANES = 8, CELLS = 256 };
enum { NONE, MISALIGNED, DIFFERENT, ABSENT, UNAWAITED, UNCOMMITTED, MISALIGNED_COPY };

FERRY_KERNEL void use_tile(float *cells, int bug) {
    FERRY_LOCAL _Alignas(16) float copy[CELLS];
    size_t id = ferry_local_id(0);
    ferry_async_copy(copy + 4 * id, cells + 4 * id + (bug == MISALIGNED_COPY), 16);
    if (bug != UNCOMMITTED)
        ferry_async_commit();
    ferry_async_wait(bug == UNAWAITED);
    ferry_barrier();
    ferry_tile_sums(float, 8, 4) tile;
    if (bug != ABSENT || id > 0)
        ferry_tile_load(&tile, copy + (bug == DIFFERENT ? 4 * (id % 2) : 0), 4, FERRY_ROW_MAJOR);
    ferry_tile_store(&tile, cells + CELLS / 2, bug == MISALIGNED ? 5 : 4, FERRY_ROW_MAJOR);
}

static int run(int bug, size_t items) {
    ferry_queue *q = open_queue();
    float *cells = zeroed_pinned(q, CELLS * sizeof *cells);
    ferry_launch(q, ferry_with_groups(ferry_range(items), items), use_tile, cells, bug);
    if (ferry_wait(q) == FERRY_OK)
        return 0;
    puts(ferry_last_error());
    return 2;
}

int main(int argc, char **argv) {
    if (argc > 1)
        return run(*argv[1] - '0', argv[1][1] ? LANES - 1 : LANES);
    static const char *const reports[] = {
        [NONE] = "",
        [MISALIGNED] = "a tile whose address or stride is no multiple of 16 bytes",
        [DIFFERENT] = "a tile whose lanes name different matrices",
        [ABSENT] = "that only some members reach",
        [UNAWAITED] = "An asynchronous copy to it has started",
        [UNCOMMITTED] = "An asynchronous copy to it has started",
        [MISALIGNED_COPY] = "an asynchronous copy that is not aligned to its size",
    };
    const char *const *checked = SETTINGS("FERRY_DEVICE=check", "FERRY_SUBGROUP_SIZE=8");
    for (int bug = NONE; bug <= MISALIGNED_COPY; bug++)
        expect_child((char[]){(char)('0' + bug), 0}, checked, bug != NONE, reports[bug]);
    expect_child("0-", SETTINGS("FERRY_DEVICE=cpu", "FERRY_SUBGROUP_SIZE=8"), 2,
                 "a sub-group that lacks some of its lanes");
    expect_child("0", SETTINGS("FERRY_DEVICE=cpu", "FERRY_SUBGROUP_SIZE=4"), 2,
                 "need sub-groups of 8, 16, 32, 64 or 128 lanes, not 4");
}

#include "runtime/ranks.h"

#include <ctype.h>
#include <stdlib.h>

// Slurm comes last, since the others run within its jobs. Its count is a list such as "4(x2),3",
// which starts with the largest.
static const struct launcher {
    const char *rank, *count;
} launchers[] = {
    {"OMPI_COMM_WORLD_LOCAL_RANK", "OMPI_COMM_WORLD_LOCAL_SIZE"},
    {"MV2_COMM_WORLD_LOCAL_RANK", "MV2_COMM_WORLD_LOCAL_SIZE"},
    {"MPI_LOCALRANKID", "MPI_LOCALNRANKS"},
    {"SLURM_LOCALID", "SLURM_STEP_TASKS_PER_NODE"},
};

static bool read_leading_number(const char *name, uint64_t *number) {
    char storage[32];
    const char *text = setting(name, storage, sizeof storage);
    *number = text ? strtoull(text, NULL, 10) : 0;
    return text && isdigit((unsigned char)*text);
}

void ranks_take_share(device **devices, unsigned *count) {
    char storage[16];
    const char *wish = setting("FERRY_SHARE_DEVICES", storage, sizeof storage);
    unsigned gpus = 0;
    for (unsigned i = 0; i < *count; i++)
        gpus += devices[i]->info.is_gpu;
    if (gpus < 2 || (wish && is_negative(wish)))
        return;
    for (const struct launcher *next = launchers; next < launchers + LENGTH(launchers); next++) {
        uint64_t rank, ranks;
        if (!read_leading_number(next->rank, &rank) || !read_leading_number(next->count, &ranks))
            continue;
        uint64_t step = rank < ranks ? smaller(ranks, gpus) : gpus;
        unsigned kept = 0;
        for (unsigned i = 0, gpu = 0; i < *count; i++)
            if (!devices[i]->info.is_gpu || gpu++ % step == rank % step)
                devices[kept++] = devices[i];
        LOG("local rank %lu of %lu takes %u of %u devices, from %s on", rank, ranks, kept, *count,
            devices[0]->id);
        *count = kept;
        return;
    }
}

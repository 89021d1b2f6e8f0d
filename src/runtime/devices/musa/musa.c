// The back end for Moore Threads' GPUs. It has never run on such a GPU. Their musa.h agrees with
// cuda.h in all that cuda_family/api.h lists, with "mu" for "cu".
#include "runtime/devices/cuda_family/family.h"

#include <stdio.h>
#include <sys/stat.h>

static ferry_status load_api(void) {
#define ENTRY(name, suffix, parameters) {"mu" #name suffix, offsetof(cuda_driver, name), false},
    static const entry_point entries[] = {
        {"muLaunchHostFunc", offsetof(cuda_driver, LaunchHostFunc), .is_optional = true},
        CUDA_FUNCTIONS(ENTRY)};
#undef ENTRY
    return load_driver("Moore Threads driver",
                       (const char *const[]){"libmusa.so.1", "libmusa.so.4", "libmusa.so", NULL},
                       entries, LENGTH(entries), &musa_vendor.api);
}

// An image also depends on the version of the SDK's compiler.
static ferry_status describe(const int *values, device *found) {
    snprintf(found->target, sizeof found->target, "mp_%d%d", values[ASK_MAJOR], values[ASK_MINOR]);
    char path[PATH_MAX];
    struct stat file;
    if (find_in_toolkit(&musa_target_info, "bin/llc", path) && stat(path, &file) == 0)
        found->fingerprint = (digest){(uint64_t)file.st_size, (uint64_t)file.st_mtim.tv_sec};
    return FERRY_OK;
}

family_vendor musa_vendor = {
    .target = &musa_target_info,
    .title = "MUSA",
    .prefix = "mu",
    .attributes = CUDA_ATTRIBUTES(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK),
    .properties = CUDA_PROPERTIES,
    .first_own_fault = 769,
    .last_own_fault = 799,
    .plain_local_bytes = SIZE_MAX,
    .max_stack_bytes = SIZE_MAX,
    .load_api = load_api,
    .describe = describe,
};

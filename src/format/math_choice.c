#include "format/math_choice.h"

#include "support/settings.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#define LIBDEVICE "libdevice/libdevice.10.bc"

// Where each vendor's library is installed: under a variable's folder, or else at a fixed path.
static const struct place {
    const char *target, *variable, *path;
} places[] = {
    {"sm_", "CUDA_HOME", "/nvvm/" LIBDEVICE},
    {"sm_", "CUDA_PATH", "/nvvm/" LIBDEVICE},
    {"sm_", NULL, "/usr/local/cuda/nvvm/" LIBDEVICE},
    {"sm_", NULL, "/opt/cuda/nvvm/" LIBDEVICE},
    {"sm_", NULL, "/usr/lib/nvidia-cuda-toolkit/" LIBDEVICE},
    {"gfx", "ROCM_PATH", "/amdgcn/bitcode/ocml.bc"},
    {"gfx", NULL, "/opt/rocm/amdgcn/bitcode/ocml.bc"},
    {"mp_3", "MUSA_HOME", "/mtgpu/bitcode/libdevice.31.bc"},
    {"mp_3", NULL, MUSA_FOLDER "/mtgpu/bitcode/libdevice.31.bc"},
    {"mp_2", "MUSA_HOME", "/mtgpu/bitcode/libdevice.bc"},
    {"mp_2", NULL, MUSA_FOLDER "/mtgpu/bitcode/libdevice.bc"},
};

static bool try_library(math_choice *choice, const char *folder, const char *path) {
    struct stat file;
    snprintf(choice->vendor_library, sizeof choice->vendor_library, "%s%s", folder, path);
    if (stat(choice->vendor_library, &file) != 0 || !S_ISREG(file.st_mode)) {
        *choice->vendor_library = 0;
        return false;
    }
    snprintf(choice->stamp, sizeof choice->stamp, "%ld %ld.%ld", file.st_size, file.st_mtim.tv_sec,
             file.st_mtim.tv_nsec);
    return true;
}

const char *choose_math(const char *target, math_choice *choice) {
    char storage[PATH_MAX];
    *choice = (math_choice){.level = MATH_UNSET};
    const char *level = setting("FERRY_MATH", storage, sizeof storage);
    if (level && !math_level_named(level, &choice->level))
        return "FERRY_MATH must be 'default', 'fast' or 'portable'";
    for (const struct place *next = places; next < places + LENGTH(places); next++) {
        if (!starts_with(target, next->target))
            continue;
        const char *named = setting("FERRY_VENDOR_MATH", storage, sizeof storage);
        if (named)
            return is_negative(named) || try_library(choice, "", named)
                       ? NULL
                       : "FERRY_VENDOR_MATH must be 'off', or the path of the vendor's bitcode "
                         "file";
        const char *folder = next->variable ? setting(next->variable, storage, sizeof storage) : "";
        if (folder && try_library(choice, folder, next->path))
            break;
    }
    return NULL;
}

#include "frontend/cuda/toolkit.h"

#include "support/words.h"

#include <stdlib.h>
#include <string.h>

static bool is_toolkit_folder(arena *memory, const char *folder) {
    return is_regular_file(arena_printf(memory, "%s/crt/host_config.h", folder)) ||
           is_regular_file(arena_printf(memory, "%s/hip/amd_detail/amd_hip_runtime.h", folder));
}

// Thrust, CUB and libcu++ have a folder of their own from CUDA 13 on, which nvcc searches unasked.
static void add_cccl(arena *memory, const char *headers, list *flags) {
    if (is_regular_file(arena_printf(memory, "%s/cccl/cub/cub.cuh", headers)))
        add_flags(flags, memory, FOR_ALL, "-idirafter", arena_printf(memory, "%s/cccl", headers));
}

// nvcc finds its toolkit's libraries and their headers unasked, such as cuSPARSE's. The linker
// searches that folder after all others.
static void add_installed_toolkit(arena *memory, const char *top, list *flags) {
    const char *headers = arena_printf(memory, "%s/include", top);
    add_cccl(memory, headers, flags);
    if (!is_toolkit_folder(memory, headers))
        return;
    add_flags(flags, memory, FOR_ALL, "-idirafter", headers);
    add_flags(flags, memory, FOR_LINK, "-Xlinker", arena_printf(memory, "-L%s/lib64", top));
}

// Clang searches a folder that both -I and -idirafter name only in the later place.
void prefer_own_headers(options *given, list *flags) {
    arena *memory = &given->memory;
    add_flags(flags, memory, FOR_ALL, "-isystem", installed_path(memory, "include/cuda"));
    const char *previous = "";
    each_item(const argument *, entry, &given->arguments) {
        const char *folder =
            strcmp(previous, "-I") == 0 ? entry->word : match_word(entry->word, "-I*");
        if (folder && *folder && is_toolkit_folder(memory, folder)) {
            add_flags(flags, memory, FOR_ALL, "-idirafter", folder);
            add_cccl(memory, folder, flags);
        }
        previous = entry->word;
    }
    const char *const toolkits[] = {getenv("CUDA_HOME"), getenv("CUDA_PATH"), "/usr/local/cuda"};
    for (size_t i = 0; i < LENGTH(toolkits); i++)
        if (toolkits[i])
            add_installed_toolkit(memory, toolkits[i], flags);
}

// A build for nvcc names GCC's OpenMP library, and CMake does so by its path. Clang's objects need
// libomp, and would get wrong thread numbers from the other.
static bool is_libgomp(const argument *entry) {
    return entry->is_input ? match_word(basename(entry->word), "libgomp.so* libgomp.a")
                           : match_word(entry->word, "-lgomp");
}

void replace_toolkit(options *given) {
    list arguments = {0};
    prefer_own_headers(given, &arguments);
    each_item(const argument *, entry, &given->arguments) {
        if (is_libgomp(entry))
            add_flags(&arguments, &given->memory, FOR_LINK, "-l:" FERRY_LIBOMP);
        else if (entry->is_input || !match_word(entry->word, TOOLKIT_LIBRARIES))
            list_add(&arguments, entry);
    }
    list_free(&given->arguments);
    given->arguments = arguments;
}

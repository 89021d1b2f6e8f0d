#include "frontend/cuda/toolkit.h"

#include "format/hosts.h"
#include "support/words.h"

#include <stdlib.h>
#include <string.h>

static list installed_toolkits(void) {
    const char *const named[] = {getenv("CUDA_HOME"), getenv("CUDA_PATH"), "/usr/local/cuda"};
    list tops = {0};
    for (size_t i = 0; i < LENGTH(named); i++)
        if (named[i])
            list_add(&tops, named[i]);
    return tops;
}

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
    SCOPED(list) toolkits = installed_toolkits();
    each_item(const char *, top, &toolkits)
        add_installed_toolkit(memory, top, flags);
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

// NVIDIA has no static libcuda, so a file of that name is the stand-in of `ferry env`.
static bool names_driver(const options *given) {
    each_item(const argument *, entry, &given->arguments)
        if (entry->is_input ? match_word(basename(entry->word), "libcuda.a")
                            : match_word(entry->word, "-lcuda"))
            return true;
    return false;
}

// The build's own toolkit is the one from which it takes other libraries.
static const char *find_driver_stub(arena *memory, const char *link_folders) {
    SCOPED(list) folders = {0}, toolkits = installed_toolkits();
    for (char *rest = arena_printf(memory, "%s", link_folders); rest && *rest;)
        list_add(&folders, strsep(&rest, ":"));
    each_item(const char *, top, &toolkits)
        list_add(&folders, arena_printf(memory, "%s/lib64", top));
    each_item(const char *, folder, &folders) {
        const char *stub = arena_printf(memory, "%s/stubs/libcuda.so", folder);
        if (is_regular_file(stub))
            return stub;
    }
    return NULL;
}

void add_vendor_driver(options *given, const char *link_folders, list *command) {
    if (!names_driver(given) || program_host != OWN_HOST ||
        options_have(given, "-static -static-pie -r"))
        return;
    const char *stub = find_driver_stub(&given->memory, link_folders);
    if (stub)
        add_words(command, "-Wl,--push-state,--as-needed,-Bdynamic", "-Xlinker", stub,
                  "-Wl,--pop-state");
}

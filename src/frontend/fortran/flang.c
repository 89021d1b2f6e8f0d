#include "frontend/fortran/flang.h"

#include "frontend/openmp/openmp.h"
#include "support/settings.h"

#include <limits.h>
#include <string.h>
#include <unistd.h>

bool has_openmp(const options *given) {
    return map_get(&given->languages, &openmp_language);
}

// Flang lies beside clang.
static const char *find_flang(arena *memory) {
    static const char clang[] = FERRY_DEFAULT_CLANG;
    const char *path = setting("FERRY_FLANG", arena_allocate(memory, PATH_MAX, 1), PATH_MAX);
    if (!path)
        path = arena_printf(memory, "%.*sflang", (int)(sizeof clang - sizeof "clang"), clang);
    if (strchr(path, '/') && access(path, X_OK) != 0)
        die("Fortran needs flang, and there is none at '%s'\n"
            "  Install the package flang-" FERRY_LLVM_MAJOR ", or name flang " FERRY_LLVM_MAJOR
            " in FERRY_FLANG.",
            path);
    return path;
}

list flang_command(options *given, unsigned uses) {
    list command = {0};
    add_words(&command, find_flang(&given->memory), "-Qunused-arguments", "-D__FERRY__");
    if (has_openmp(given))
        add_words(&command, "-fopenmp", "-fopenmp-version=52");
    select_flags(&given->arguments, uses, &command);
    return command;
}

#include "frontend/fortran/flang.h"

#include "frontend/openmp/openmp.h"
#include "support/llvm_tools.h"
#include "support/scratch.h"

#include <errno.h>
#include <string.h>

bool has_openmp(const options *given) {
    return map_get(&given->languages, &openmp_language);
}

void write_for_flang(const char *name, span text) {
    const char *path = scratch_exact_path(name);
    if (!write_file(path, text))
        die("cannot write '%s': %s", path, strerror(errno));
}

list flang_command(options *given, unsigned uses) {
    list command = {0};
    add_words(&command, require_llvm_compiler("flang", "FERRY_FLANG"), "-Qunused-arguments",
              "-D__FERRY__");
    if (has_openmp(given))
        add_words(&command, "-fopenmp", "-fopenmp-version=52");
    SCOPED(list) own = {0};
    list_add_all(&own, &command);
    select_flags(&given->arguments, uses, &own);
    if (uses & FOR_PARSE) {
        stand_in_for_mpi(&given->memory, &own);
        write_later_omp_lib(&given->memory);
        add_words(&command, "-I", scratch_folder());
    }
    select_flags(&given->arguments, uses, &command);
    return command;
}

#include "frontend/fortran/flang.h"

#include "frontend/openmp/openmp.h"
#include "support/llvm_tools.h"

bool has_openmp(const options *given) {
    return map_get(&given->languages, &openmp_language);
}

list flang_command(options *given, unsigned uses) {
    list command = {0};
    add_words(&command, require_llvm_compiler("flang", "FERRY_FLANG"), "-Qunused-arguments",
              "-D__FERRY__");
    if (has_openmp(given))
        add_words(&command, "-fopenmp", "-fopenmp-version=52");
    select_flags(&given->arguments, uses, &command);
    return command;
}

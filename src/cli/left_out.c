// Stands in for the parts of LLVM that cmake/unused_llvm.cmake keeps out of the executable.
#include "support/tool.h"

_Noreturn void left_out_of_llvm(void);

void left_out_of_llvm(void) {
    die("this needs a part of LLVM that Ferry leaves out\n"
        "  Take it off the lists in cmake/unused_llvm.cmake, and build Ferry again.");
}

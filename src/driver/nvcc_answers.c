#include "driver/nvcc_answers.h"

#include "frontend/cuda/toolkit.h"
#include "support/command_line.h"

#include <stdio.h>

void print_nvcc_version(void) {
    printf("Ferry " FERRY_VERSION ", which accepts the flags of\n"
           "nvcc: NVIDIA (R) Cuda compiler driver\n"
           "Cuda compilation tools, release " CUDA_MAJOR "." CUDA_MINOR ", V" CUDA_MAJOR
           "." CUDA_MINOR ".0\n");
}

// CMake links with the program of the last line. Where it links with another language's compiler,
// it adds what follows each -l in the line for `ld`, which is the only way to give it a run path.
void print_nvcc_steps(arena *memory) {
    const char *top = installed_path(memory, "libexec/ferry-env");
    const char *libraries = arena_printf(memory, "\"-L%s/lib64\"", top);
    fprintf(stderr, "#$ TOP=%s\n#$ PATH=%s/bin\n#$ INCLUDES=\"-I%s/include\"\n#$ LIBRARIES=%s\n",
            top, top, top, libraries);
    fprintf(stderr, "#$ device pass -arch compute_%d\n", USUAL_ARCHITECTURE / 10);
    fprintf(stderr, "ld %s \"-l-Wl,-rpath,'%s/lib64'\" -lstdc++ -lm\n", libraries, top);
    fprintf(stderr, "#$ \"%s/bin/nvcc\" %s -lcudadevrt -lcudart_static\n", top, libraries);
}

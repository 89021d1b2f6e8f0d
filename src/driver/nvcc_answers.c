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

void print_nvcc_steps(arena *memory) {
    const char *top = installed_path(memory, "libexec/ferry-env");
    const char *libraries = arena_printf(memory, "\"-L%s/lib64\"", top);
    fprintf(stderr, "#$ TOP=%s\n#$ PATH=%s/bin\n#$ INCLUDES=\"-I%s/include\"\n#$ LIBRARIES=%s\n",
            top, top, top, libraries);
    fprintf(stderr, "#$ device pass -arch compute_%d\n", USUAL_ARCHITECTURE / 10);
    fprintf(stderr, "#$ \"%s\" %s -lcudadevrt -lcudart_static\n",
            installed_path(memory, "bin/ferry-c++"), libraries);
}

// Prints what build systems read from nvcc's output, in the form in which they look for it.
#ifndef FERRY_DRIVER_NVCC_ANSWERS_H
#define FERRY_DRIVER_NVCC_ANSWERS_H

#include "support/tool.h"

void print_nvcc_version(void);

// CMake learns from `nvcc -v` where the toolkit is, what the default architecture is, and how to
// link.
void print_nvcc_steps(arena *memory);

#endif

// Gives the flags of NVIDIA's nvcc their meaning in clang's.
#ifndef FERRY_DRIVER_NVCC_FLAGS_H
#define FERRY_DRIVER_NVCC_FLAGS_H

#include "support/tool.h"

// Returns the translated command line, which the caller frees. Under another name than nvcc, only
// those flags are translated to which clang gives no meaning of its own.
list translate_nvcc_flags(arena *memory, const list *words, bool is_nvcc);

#endif

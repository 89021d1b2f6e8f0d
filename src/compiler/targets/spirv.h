// The parts of the SPIR-V target.
#ifndef FERRY_COMPILER_TARGETS_SPIRV_H
#define FERRY_COMPILER_TARGETS_SPIRV_H

#include "compiler/legalize/legalize.h"

// A kernel's parameters. Only one whose traits call it cooperative has the last.
enum { BLOCK_PARAMETER, DATA_PARAMETER, LOCAL_PARAMETER };

// Moves all variables but the local ones into the image's data, which the kernel has a parameter
// for.
void move_to_data(compilation *job);

// Replaces atomics and fences by SPIR-V's built-in functions.
void call_atomic_builtins(compilation *job);

#endif

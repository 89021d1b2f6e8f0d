// Finds what the source calls a kernel's arguments, and which types it gives them. Both functions
// need the kernel as the front end has left it.
#ifndef FERRY_COMPILER_ARGUMENT_NAMES_H
#define FERRY_COMPILER_ARGUMENT_NAMES_H

#include "compiler/ir/arguments.h"

// Returns a name such as "grid.size[1]" for the member at this offset in the slot with this index.
// Without debug information, or if the slot holds no struct or lambda, it returns NULL.
const char *name_member(ir *code, LLVMValueRef kernel, const argument_layout *layout, size_t index,
                        uint64_t offset);

// OpenMP passes each scalar in an integer of 64 bits. Returns the scalar's type, or else NULL.
LLVMTypeRef source_type_of_parameter(const ir *code, LLVMValueRef parameter);

#endif

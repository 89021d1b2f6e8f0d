// Gives C kernels their structs by value on a host that passes those as pointers.
#ifndef FERRY_FRONTEND_C_STRUCTS_H
#define FERRY_FRONTEND_C_STRUCTS_H

#include "compiler/ir/ir.h"

// The host's arena owns the list.
list kernels_with_indirect_structs(ir *host);

// Marks those parameters `byval`, given a parse of the same source with debug information.
void size_indirect_structs(const ir *host, const list *kernels, span typed_bitcode);

// Marks the device's copy of a kernel likewise.
void copy_struct_sizes(const ir *device, LLVMValueRef kernel, const ir *host, LLVMValueRef stub);

// Gives the host's stub its calling convention back.
void drop_struct_sizes(LLVMValueRef stub);

#endif

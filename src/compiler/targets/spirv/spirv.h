// The parts of the SPIR-V target.
#ifndef FERRY_COMPILER_TARGETS_SPIRV_SPIRV_H
#define FERRY_COMPILER_TARGETS_SPIRV_SPIRV_H

#include "compiler/legalize/legalize.h"
#include "compiler/targets/common/common.h"
#include "format/spirv.h"

// These values are from section 3.27 of the SPIR-V specification.
enum { SCOPE_CROSS_DEVICE, SCOPE_DEVICE, SCOPE_WORKGROUP, SCOPE_SUB_GROUP };

#define CONTROL_BARRIER "_Z22__spirv_ControlBarrieriii"

static inline bool is_group_barrier(LLVMValueRef instruction) {
    return ir_calls(instruction, CONTROL_BARRIER) &&
           ir_is_constant(LLVMGetOperand(instruction, 0), SCOPE_WORKGROUP);
}

// Moves all but the local variables into the image's data, which the kernel gets as a parameter.
void move_globals_to_data_block(compilation *compile);

// In a kernel that has barriers and can abort, an abort ends the whole group.
void converge_aborts(compilation *compile);

// Makes a kernel with barriers one loop around them, for PoCL. They must be in the legalized entry.
void merge_barriers(compilation *compile);

// private_variables.c: these are parts of finalize(). The last adds to the image's traits.
void realign_private_variables(const ir *code);
void start_private_lifetimes(const ir *code);
void count_private_variables(compilation *compile);

// Replaces atomics and fences by SPIR-V's built-in functions.
void call_atomic_builtins(compilation *compile);

#endif

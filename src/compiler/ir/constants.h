// Replaces global variables by addresses that are known only while the kernel runs.
#ifndef FERRY_COMPILER_IR_CONSTANTS_H
#define FERRY_COMPILER_IR_CONSTANTS_H

#include "compiler/ir/ir.h"

// Builds the address of variable number `index`, at the builder's position.
typedef LLVMValueRef address_builder(ir *code, size_t index, void *context);

// Rewrites all instructions that refer to one of the variables, also inside constant expressions.
// Each function computes the addresses that it needs once, on entry.
void replace_variables(ir *code, const list *variables, address_builder *build, void *context);

#endif

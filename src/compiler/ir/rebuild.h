// Changes that LLVM's C API can make only by rebuilding a function or an instruction. The functions
// of rebuild.c return the replacement.
#ifndef FERRY_COMPILER_IR_REBUILD_H
#define FERRY_COMPILER_IR_REBUILD_H

#include "compiler/ir/ir.h"

// Appends a pointer parameter. The caller must then update each call with add_argument().
LLVMValueRef add_parameter(ir *code, LLVMValueRef old);
LLVMValueRef add_argument(ir *code, LLVMValueRef call, LLVMValueRef pointer);

// Builds the same pure operation on other operands, without its flags. The instruction must not be
// a call, nor extract from an aggregate or a vector.
LLVMValueRef build_like(const ir *code, LLVMValueRef instruction, LLVMTypeRef result,
                        LLVMValueRef *operands);

// In LLVM 22.1, LLVMSetFastMathFlags() can only add flags. This can also clear them.
LLVMValueRef replace_fast_math_flags(ir *code, LLVMValueRef instruction, LLVMFastMathFlags flags);

// Returns a new, unnamed function that only calls this one, which must not be variadic.
LLVMValueRef add_wrapper(ir *code, LLVMValueRef callee);

// Moves the body into a new internal function, which it returns. The old one becomes a wrapper.
LLVMValueRef split_off_body(ir *code, LLVMValueRef function);

// The new variable is in the generic address space. It keeps the initial value if the type is the
// same, and otherwise the caller must give it one.
LLVMValueRef rebuild_variable(ir *code, LLVMValueRef old, LLVMTypeRef type);

// constants.c

// Builds the address of variable number `index`, at the builder's position.
typedef LLVMValueRef address_builder(ir *code, size_t index, void *context);

// Rewrites all instructions that refer to one of the variables, also inside constant expressions.
// Each function computes the addresses that it needs once, on entry.
void replace_variables(ir *code, const list *variables, address_builder *build, void *context);

#endif

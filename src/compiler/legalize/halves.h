// An integer of up to 128 bits as two of 64, and arithmetic on it.
#ifndef FERRY_COMPILER_LEGALIZE_HALVES_H
#define FERRY_COMPILER_LEGALIZE_HALVES_H

#include "compiler/ir/build.h"

enum { HALF_BITS = 64 };

typedef struct halves {
    LLVMValueRef low, high;
} halves;

// Keeps the lowest `bits`, and fills the rest with zeros or with the sign.
halves halves_extend(const ir *code, halves value, unsigned bits, bool is_signed);

// These take all 128 bits. Division looks only at the low halves.
halves halves_apply(const ir *code, LLVMOpcode opcode, halves a, halves b);
LLVMValueRef halves_compare(const ir *code, LLVMIntPredicate test, halves a, halves b);
halves halves_select(const ir *code, LLVMValueRef condition, halves a, halves b);

#endif

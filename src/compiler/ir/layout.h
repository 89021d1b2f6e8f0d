// A function's blocks in the order in which they stand, which for clang is that of the source.
#ifndef FERRY_COMPILER_IR_LAYOUT_H
#define FERRY_COMPILER_IR_LAYOUT_H

#include "compiler/ir/ir.h"

typedef struct layout_block {
    LLVMBasicBlockRef block;
    // Of the blocks that jump here. A block starts a loop if the latest is not before it.
    size_t earliest_source, latest_source;
} layout_block;

typedef struct layout {
    layout_block *at; // the arena's
    size_t count;
} layout;

layout layout_of(ir *code, LLVMValueRef function);

// Where blocks are in the order of the source, each of these closes a loop.
size_t count_jumps_back(LLVMValueRef function);

#endif

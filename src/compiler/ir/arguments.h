// The layout of a kernel's arguments in the argument buffer, which the host stub gives the entry.
//
// The arguments are the parameters of the kernel's IR, not of its source: a host's ABI splits
// some structs and passes others `byval`. Users' objects contain stubs, so this layout can never
// change.
#ifndef FERRY_COMPILER_IR_ARGUMENTS_H
#define FERRY_COMPILER_IR_ARGUMENTS_H

#include "compiler/ir/ir.h"

typedef struct argument_slot {
    const char *name;
    LLVMTypeRef type; // of what the slot holds
    bool by_value;    // the parameter is a `byval` pointer to the slot's value
    uint64_t offset, size;
    unsigned alignment;
} argument_slot;

typedef struct argument_layout {
    argument_slot *slots; // owned by the arena
    unsigned count;
    uint64_t size;
} argument_layout;

argument_layout lay_out_arguments(ir *code, LLVMValueRef kernel);

// Whether the parameter is a plain pointer to the caller's copy of an object.
bool is_passed_by_pointer(LLVMValueRef function, unsigned index);

// Makes a pointer parameter stand for the bytes that it points to, which a launch then copies.
void pass_by_value(const ir *code, LLVMValueRef kernel, unsigned index, uint64_t bytes,
                   uint64_t alignment);

// Adds to `offsets` the argument buffer offset of each argument from which a pointer in the entry
// may derive. Returns false if the pointer may come from anywhere else.
bool trace_to_arguments(LLVMValueRef entry, LLVMValueRef pointer, map *offsets);

// Returns where a word of 8 bytes of the arguments lies in the argument buffer.
uintptr_t offset_of_word(unsigned word);

// Returns the bits of `among` for the argument words from which the address of a plain load or
// store may derive. Returns 0 if it may derive from anything else, and for any other instruction.
uint64_t words_behind(LLVMValueRef entry, LLVMValueRef access, uint64_t among);

// Whether the pointer derives from one in the launch header, which leads only to Ferry's own
// memory.
bool is_from_header(LLVMValueRef entry, LLVMValueRef pointer);

#endif

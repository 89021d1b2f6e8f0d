// Reads C++ types from debug information, which knows members and captures that the IR does not.
#ifndef FERRY_COMPILER_IR_DEBUG_TYPES_H
#define FERRY_COMPILER_IR_DEBUG_TYPES_H

#include "compiler/ir/ir.h"

#include <llvm-c/DebugInfo.h>

// These are operand indexes of LLVM's debug information nodes, and DWARF's tags.
enum { SCOPE = 1, NAME = 2, SIGNATURE = 4, PARAMETERS = 5, BASE_TYPE = 5, ELEMENTS = 6 };
enum {
    TAG_ARRAY = 0x01,
    TAG_CLASS = 0x02,
    TAG_MEMBER = 0x0d,
    TAG_POINTER = 0x0f,
    TAG_REFERENCE = 0x10,
    TAG_STRUCT = 0x13,
    TAG_UNION = 0x17,
    TAG_INHERITANCE = 0x1c,
    TAG_RVALUE_REFERENCE = 0x42,
};

// A node may be NULL. The arena owns all lists and texts. Operands and parameters are values.
list operands_of(ir *code, LLVMMetadataRef node);
LLVMMetadataRef operand_of(ir *code, LLVMMetadataRef node, size_t index);
unsigned tag_of(LLVMMetadataRef type);
bool is_reference(LLVMMetadataRef type);
uint64_t bytes_of(LLVMMetadataRef type);

// Returns a member's, pointer's or array's base type, skipping (sizeless) typedefs and qualifiers.
LLVMMetadataRef base_of(ir *code, LLVMMetadataRef type);

bool is_named(LLVMMetadataRef type, const char *wanted);
bool is_class(LLVMMetadataRef type); // or a struct or union
bool is_closure(LLVMMetadataRef type);

// Returns the members and base classes that lie at a constant offset in the object.
list members_of(ir *code, LLVMMetadataRef type);
list parameters_of(ir *code, LLVMValueRef function);

// Returns the type of the object that a kernel gets for one of its parameters_of().
LLVMMetadataRef argument_type(ir *code, LLVMValueRef parameter);

// These take a type, a member or a function.
const char *debug_name_of(ir *code, LLVMMetadataRef node);
const char *debug_file_of(ir *code, LLVMMetadataRef node);

// Tells whether a file is one of Ferry's headers or of the system's.
bool is_library_file(ir *code, LLVMMetadataRef file);

// Drops the types and variables from the module's debug information.
void keep_only_lines(const ir *code);

#endif

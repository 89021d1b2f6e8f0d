// A thin layer over LLVM's C API. Each section below names the file that defines it.
#ifndef FERRY_COMPILER_IR_IR_H
#define FERRY_COMPILER_IR_IR_H

#include "format/names.h"
#include "support/tool.h"

#include <llvm-c/Core.h>
#include <llvm-c/Target.h>
#include <llvm-c/TargetMachine.h>

// In the neutral IR, local variables alone have an address space.
enum { LOCAL_ADDRESS_SPACE = 3 };

// The scopes of atomics in the neutral IR, which are NVPTX's.
#define GROUP_SCOPE "block"
#define DEVICE_SCOPE "device"
#define SYSTEM_SCOPE ""

// A module with its own context, builder, common types and arena.
typedef struct ir {
    LLVMContextRef context;
    LLVMModuleRef module;
    LLVMBuilderRef builder;
    LLVMTypeRef void_type, i1, i8, i32, i64, pointer;
    arena memory;
} ir;

// The body of any of these loops may erase the current element.
#define EACH(type, name, first, next)                                                           \
    for (type name = (first), name##_after = NULL; (name) && (name##_after = next(name), true); \
         (name) = name##_after)
#define each_function(name, module) \
    EACH(LLVMValueRef, name, LLVMGetFirstFunction(module), LLVMGetNextFunction)
#define NEXT_DEFINITION(function) ir_definition_from(LLVMGetNextFunction(function))
#define each_definition(name, module) \
    EACH(LLVMValueRef, name, ir_definition_from(LLVMGetFirstFunction(module)), NEXT_DEFINITION)
#define each_global(name, module) \
    EACH(LLVMValueRef, name, LLVMGetFirstGlobal(module), LLVMGetNextGlobal)
#define each_block(name, function) \
    EACH(LLVMBasicBlockRef, name, LLVMGetFirstBasicBlock(function), LLVMGetNextBasicBlock)
#define each_instruction(name, function) \
    EACH(LLVMValueRef, name, ir_first_instruction(function), ir_next_instruction)
#define each_in_block(name, block) \
    EACH(LLVMValueRef, name, LLVMGetFirstInstruction(block), LLVMGetNextInstruction)
#define each_use(name, value) EACH(LLVMUseRef, name, LLVMGetFirstUse(value), LLVMGetNextUse)
#define each_user(name, value)                                           \
    for (LLVMValueRef name, name##_use = (void *)LLVMGetFirstUse(value); \
         name##_use && ((name) = LLVMGetUser((void *)name##_use),        \
                       name##_use = (void *)LLVMGetNextUse((void *)name##_use), true);)

#define EACH_OF(type, name, owner, count, get)                                                   \
    for (type name, name##_i = NULL; (uintptr_t)name##_i < (unsigned)count(owner) &&             \
                                     ((name) = get(owner, (unsigned)(uintptr_t)name##_i), true); \
         name##_i = (void *)((uintptr_t)name##_i + 1))
#define each_operand(name, user) \
    EACH_OF(LLVMValueRef, name, user, LLVMGetNumOperands, LLVMGetOperand)
#define each_successor(name, block)                                                            \
    EACH_OF(LLVMBasicBlockRef, name, LLVMGetBasicBlockTerminator(block), LLVMGetNumSuccessors, \
            LLVMGetSuccessor)

// These two iterate over a snapshot.
#define EACH_LISTED(name, items)                                            \
    for (list name##_all = (items); name##_all.count; name##_all.count = 0) \
        each_item(LLVMValueRef, name, &name##_all)
#define each_call(name, code, callee_name) EACH_LISTED(name, ir_calls_of(code, callee_name))
#define each_symbol(name, code, module) EACH_LISTED(name, ir_symbols(code, module))

// Here `break` goes on to the next function.
#define each_in_module(name, module)       \
    each_function(name##_function, module) \
        each_instruction(name, name##_function)

// modules.c

// Creates the context, in which LLVM's errors end the process. The caller sets `module`.
void ir_open(ir *code);
void ir_close(ir *code);

// Creates a context and parses the bitcode into it.
ir ir_read(span bitcode);

// Function bodies are read only when linking asks for them. The bitcode must outlive the module.
LLVMModuleRef ir_parse_lazily(const ir *code, span bitcode);

// Also verifies the module. `name` is for messages.
LLVMModuleRef ir_parse_text(const ir *code, const char *text, const char *name);
void ir_print(LLVMModuleRef module, buffer *text);
span ir_bitcode(arena *memory, LLVMModuleRef module);

// Takes a pipeline as `opt -passes` does. The machine may be NULL.
void ir_run_passes(LLVMModuleRef module, const char *passes, LLVMTargetMachineRef machine);
void ir_run_function_passes(LLVMValueRef function, const char *passes);
// Sets an LLVM command-line option for the whole process. Repeated calls have no effect.
void ir_set_option(const char *option);
size_t ir_option_count(void);
void ir_verify(LLVMModuleRef module, const char *after);

// Returns the metadata nodes that the text lists in `!nodes`. The C API cannot make distinct nodes.
void ir_parse_nodes(const ir *code, const char *text, LLVMValueRef *nodes);

// values.c

// All functions and global variables, as a list that the arena owns.
list ir_symbols(ir *code, LLVMModuleRef module);

LLVMValueRef ir_find_symbol(const ir *code, const char *name);

// The nodes of a named list of metadata, as an array that the arena owns.
LLVMValueRef *ir_named_metadata(ir *code, const char *name, unsigned *count);

const char *ir_name(LLVMValueRef value);
void ir_rename(LLVMValueRef value, const char *name);
LLVMValueRef *ir_values(ir *code, size_t count); // allocates an array in the arena
LLVMValueRef ir_i32(const ir *code, uint64_t value);
LLVMValueRef ir_i64(const ir *code, uint64_t value);
bool ir_is_constant(LLVMValueRef value, uint64_t number);
bool ir_is_internal(LLVMValueRef global);
bool ir_is_local_variable(LLVMValueRef global);
void ir_internalize(LLVMValueRef global);
uint64_t ir_size_of(const ir *code, LLVMTypeRef type);
unsigned ir_alignment_of(const ir *code, LLVMValueRef variable, LLVMTypeRef type);

// The `alloca` must have a constant length.
uint64_t ir_allocated_bytes(const ir *code, LLVMValueRef variable);

uint64_t ir_offset_of_element(const ir *code, LLVMTypeRef type, unsigned index);

// Returns the pointer from which a chain of `getelementptr` instructions starts.
LLVMValueRef ir_base_of(LLVMValueRef pointer);

// Like ir_base_of(), but it also looks through constant expressions and address space casts.
LLVMValueRef ir_strip_offsets(LLVMValueRef pointer);

// Also looks through phis and selects, and lists every possible base. The caller frees the list.
list ir_origins_of(LLVMValueRef pointer);

// Returns the pointer's constant byte offset from `base`, or -1 if it has none.
int64_t ir_offset_from(LLVMValueRef pointer, LLVMValueRef base);

// Returns the text of a global that holds a C string, or "".
const char *ir_string(LLVMValueRef global);
LLVMValueRef ir_add_global(const ir *code, const char *name, LLVMValueRef value, bool constant);
LLVMValueRef ir_add_text(const ir *code, const char *text);
LLVMValueRef ir_add_local_variable(const ir *code, const char *name, LLVMTypeRef type,
                                   unsigned alignment);
void ir_delete_global(const ir *code, const char *name);

unsigned ir_scope(const ir *code, const char *name);
LLVMValueRef ir_metadata(const ir *code, LLVMValueRef instruction, const char *kind);
void ir_set_metadata(const ir *code, LLVMValueRef instruction, const char *kind, LLVMValueRef node);
void ir_set_node(const ir *code, LLVMValueRef instruction, const char *kind, LLVMMetadataRef *items,
                 size_t count);

// Attaches a list of 32-bit integers to a function as metadata.
void ir_set_numbers(const ir *code, LLVMValueRef function, const char *kind,
                    const uint32_t *numbers, size_t count);

// functions.c

LLVMValueRef ir_definition_from(LLVMValueRef function);
LLVMValueRef ir_first_instruction(LLVMValueRef function);
LLVMValueRef ir_next_instruction(LLVMValueRef instruction);
LLVMValueRef ir_function_of(LLVMValueRef instruction);
LLVMTypeRef ir_result_type(LLVMValueRef function);

// The function that an instruction calls directly, or NULL.
LLVMValueRef ir_callee(LLVMValueRef instruction);
bool ir_calls(LLVMValueRef instruction, const char *name_prefix);

bool ir_is_indirect_call(LLVMValueRef instruction);

// Whether this calls a defined function with other types than it has.
bool ir_is_mismatched_call(LLVMValueRef call);

// The direct calls of the function of this name, as a list that the arena owns.
list ir_calls_of(ir *code, const char *name);

// Appends the argument that each direct call of the function passes for this parameter.
void ir_list_arguments(list *arguments, LLVMValueRef parameter);

// These erase an instruction, or each call of the named function. A NULL `value` means poison.
void ir_replace_calls(ir *code, const char *name, LLVMValueRef value);
void ir_replace(LLVMValueRef instruction, LLVMValueRef value);
void ir_drop_lifetime_markers(LLVMValueRef function);
void ir_delete_body(LLVMValueRef function);
LLVMValueRef ir_add_function(const ir *code, const char *name, LLVMTypeRef result,
                             LLVMTypeRef *parameters, unsigned count);

// Attributes. A string attribute that is absent reads as NULL.

#define IR_FUNCTION ((LLVMAttributeIndex)LLVMAttributeFunctionIndex)
LLVMAttributeRef ir_attribute(LLVMValueRef function, LLVMAttributeIndex index, const char *name);
uint64_t ir_attribute_number(LLVMValueRef function, LLVMAttributeIndex index, const char *name,
                             uint64_t if_absent);
uint64_t ir_argument_alignment(LLVMValueRef call, unsigned operand);
void ir_add_attribute(const ir *code, LLVMValueRef function, LLVMAttributeIndex index,
                      const char *name, uint64_t value);
void ir_add_call_attribute(const ir *code, LLVMValueRef call, const char *name);
void ir_remove_attribute(LLVMValueRef function, LLVMAttributeIndex index, const char *name);
unsigned ir_attribute_kind(const char *name);
bool ir_has_text_attribute(LLVMValueRef value, const char *name); // accepts any value, or NULL
const char *ir_text_attribute(ir *code, LLVMValueRef function, const char *name);
void ir_add_text_attribute(const ir *code, LLVMValueRef function, const char *name,
                           const char *value);
void ir_make_pure(const ir *code, LLVMValueRef declaration);
void ir_force_inline(const ir *code, LLVMValueRef function);

// build.c

LLVMBasicBlockRef ir_add_block(const ir *code, LLVMValueRef function);
void ir_at_end(const ir *code, LLVMBasicBlockRef block);

// Positions the builder, and copies the instruction's debug location.
void ir_before(const ir *code, LLVMValueRef instruction);

// The builder is left where it was.
LLVMValueRef ir_entry_alloca(const ir *code, LLVMValueRef function, LLVMTypeRef type,
                             unsigned alignment);
LLVMValueRef ir_call(const ir *code, LLVMValueRef function, LLVMValueRef *arguments,
                     unsigned count);

// Declares the function if need be, with the types of these arguments.
LLVMValueRef ir_call_named(const ir *code, const char *name, LLVMTypeRef result,
                           LLVMValueRef *arguments, unsigned count);
LLVMValueRef ir_offset(const ir *code, LLVMValueRef pointer, LLVMValueRef bytes);
LLVMValueRef ir_load(const ir *code, LLVMTypeRef type, LLVMValueRef pointer, unsigned alignment);
void ir_store(const ir *code, LLVMValueRef value, LLVMValueRef pointer, unsigned alignment);

// Moves all that precedes the instruction into a new block, which takes the old block's place and
// has no terminator yet. Returns the new block, and leaves the builder at its end.
LLVMBasicBlockRef ir_split_before(const ir *code, LLVMValueRef instruction);

// Like ir_split_before(), but it ends the new block with a branch to the old one.
void ir_start_block_at(const ir *code, LLVMValueRef instruction);

// Makes the instructions from `first` up to, but not including, `end` run only if the condition
// holds. They lie in one block, and none of them has a use from `end` on.
void ir_make_conditional(const ir *code, LLVMValueRef condition, LLVMValueRef first,
                         LLVMValueRef end);

#endif

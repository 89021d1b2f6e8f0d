// What the files share that translate inline PTX into neutral IR, as the PTX ISA defines it.
//
// An instruction's function takes the modifiers and operands that it understands. If any is left
// over, or `has_failed` is set, the statement has no translation. Until then the functions here go
// on harmlessly, with values of the right type.
#ifndef FERRY_COMPILER_PTX_TRANSLATOR_H
#define FERRY_COMPILER_PTX_TRANSLATOR_H

#include "compiler/legalize/legalize.h"
#include "compiler/ptx/parse.h"

typedef struct ptx_type {
    char kind; // 'b', 'u', 's', 'f', or 'p' for a predicate
    unsigned bits;
    LLVMTypeRef type;
} ptx_type;

typedef struct translator {
    ir *code;
    const target_info *target;
    list arguments; // for each $N, the variable of an output or the value of an input
    list registers; // pairs of a name and a variable; a scope starts with the name "{"
    bool has_set_carry, takes_earlier_carry; // the latter from another statement
    const ptx_instruction *instruction;
    uint64_t taken_words; // a bit for each
    size_t taken_operands;
    const char *unknown_name;
    bool has_failed;
} translator;

// `how` is the row's own number. The first operand is the destination, if the row says it has one.
typedef struct ptx_rule {
    const char *name;
    void (*translate)(translator *state, int how);
    int how;
    bool has_destination;
} ptx_rule;

// A call of this stands for the address of the thread's carry flag.
#define CARRY_MARKER INTERNAL_PREFIX "carry"

// Each table ends with an empty row.
extern const ptx_rule ptx_arithmetic_rules[], ptx_bit_rules[], ptx_memory_rules[],
    ptx_thread_rules[], ptx_matrix_rules[];

// operands.c

// Takes a modifier that matches one of these patterns, which match_word() describes.
bool take(translator *state, const char *patterns);

// Does the same for only the word with this index.
bool take_at(translator *state, size_t index, const char *patterns);

// Takes the modifier that is one of `count` words, and returns its index, or else `otherwise`. A
// negative one means that the instruction must have one, and gives 0.
int take_choice(translator *state, const char *const *words, size_t count, int otherwise);
#define TAKE_CHOICE(state, words, otherwise) take_choice(state, words, LENGTH(words), otherwise)

// Takes the first type among the modifiers, which must be of one of these kinds.
ptx_type take_type(translator *state, const char *kinds);
ptx_type integer_type(const translator *state, char kind, unsigned bits);

bool has_operand(const translator *state);
const ptx_operand *take_operand(translator *state);
const ptx_operand *destination(const translator *state);

// A register may be wider than the type. A vector stands for its parts side by side.
LLVMValueRef read_operand(translator *state, const ptx_operand *operand, ptx_type type);
void write_operand(translator *state, const ptx_operand *operand, LLVMValueRef value,
                   bool is_signed);

// Returns an input or a register's value in its own type, or NULL for any other operand.
LLVMValueRef read_as_it_is(translator *state, const ptx_operand *operand);

// These take the next operand, or write the destination.
LLVMValueRef next(translator *state, ptx_type type);
LLVMValueRef next_word(translator *state);
LLVMValueRef next_predicate(translator *state);
void give(translator *state, LLVMValueRef value);

// Writes a destination `a` or `a|b`.
void give_both(translator *state, LLVMValueRef first, LLVMValueRef second);

#define CALL(state, name, result, ...)                                        \
    ir_call_named((state)->code, name, result, (LLVMValueRef[]){__VA_ARGS__}, \
                  LENGTH(((LLVMValueRef[]){__VA_ARGS__})))

// Calls the function of <cuda/detail/library.h> that has `name` after its prefix.
#define OPERATION(name) OPERATION_PREFIX name "_"
#define WARP(name) WARP_PREFIX name "_"

// memory.c: the first takes the state space, and the second an operand such as [base + offset].
bool take_shared(translator *state);
LLVMValueRef next_address(translator *state, bool is_shared);

// special_registers.c: returns the value of a special register such as %tid.x, or NULL.
LLVMValueRef read_special_register(translator *state, const char *name);

#endif

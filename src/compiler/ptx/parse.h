// Parses the text of an inline assembly statement, as LLVM's IR holds it, into PTX instructions.
// It knows PTX's syntax without labels and constant expressions, and no instruction by name.
#ifndef FERRY_COMPILER_PTX_PARSE_H
#define FERRY_COMPILER_PTX_PARSE_H

#include "support/tool.h"

typedef enum ptx_operand_kind {
    PTX_ARGUMENT, // $0, which is an operand of the assembly statement
    PTX_NAME,     // r0, %tid.x, or in a declaration r<4>, which has its count in `number`
    PTX_INTEGER,
    PTX_REAL,
    PTX_ADDRESS, // [base] or [base + offset]
    PTX_VECTOR,  // {a, b}
    PTX_PAIR,    // a|b
} ptx_operand_kind;

typedef struct ptx_operand {
    ptx_operand_kind kind;
    bool is_negated; // by `!`
    const char *name;
    uint64_t number;
    double real;
    list parts;
} ptx_operand;

// `@p ld.global.u32 a, [b]` has a guard, the words "ld", "global" and "u32", and two operands.
// `.reg .b32 a` is an instruction "reg". So is each brace of a scope, with itself for its name.
typedef struct ptx_instruction {
    const char *text; // as far as its last word, for messages
    const ptx_operand *guard;
    list words, operands;
} ptx_instruction;

// Appends to a list that the caller frees. Returns NULL, or the text of the statement that is
// wrong.
const char *ptx_parse(arena *memory, const char *text, list *instructions);

#endif

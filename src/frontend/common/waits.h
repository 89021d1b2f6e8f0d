// Places the host's waits for kernels that a function leaves running, before the first instructions
// that could observe them.
#ifndef FERRY_FRONTEND_COMMON_WAITS_H
#define FERRY_FRONTEND_COMMON_WAITS_H

#include "compiler/ir/ir.h"

typedef struct wait_rules {
    const ir *code;
    const char *wait; // the function of libferry
    bool (*is_launch)(void *context, LLVMValueRef instruction);
    bool (*is_unobservable)(void *context, LLVMValueRef instruction);
    void *context;
} wait_rules;

// A kernel may be running when a body starts, and the body's caller waits after it returns.
void place_waits(const wait_rules *rules, LLVMValueRef function, bool is_body);
void wait_before(const ir *code, const char *wait, LLVMValueRef instruction);

// Tests for a branch, a phi or the like, which is not pure but touches no memory.
bool only_steers(LLVMValueRef instruction);

#endif

// Lets several fibers share the loops of one group, so that a work-item may wait for a later one.
//
// A group starts as one fiber. If that yields, libferry starts another, which joins the loop nest
// that is running and skips the work-items that are taken. The last fiber to leave a nest goes on
// to the next. So work-items that never wait cost no switch of stacks, even at barriers.
#ifndef FERRY_COMPILER_TARGETS_CPU_TURNS_H
#define FERRY_COMPILER_TARGETS_CPU_TURNS_H

#include "compiler/ir/build.h"

// Makes the entry count its polls itself, so that a short search never calls libferry.
void batch_polls(ir *code, LLVMValueRef entry);

// Each function below builds at the builder's position, and moves that.
typedef struct turns {
    const ir *code;
    LLVMValueRef progress; // a group_progress, or NULL if the kernel never yields
    LLVMValueRef joining;  // the switch that leads a new fiber into the running nest
} turns;

// Ends the function's entry block. The group's first fiber goes to `start`.
void turns_begin(turns *self, LLVMBasicBlockRef start);

// Returns the region's number in a form that a joining fiber has too.
LLVMValueRef turns_open_nest(const turns *self, LLVMValueRef region);

// What is built between these two runs only on the first fiber that gets to this index.
LLVMBasicBlockRef turns_take(const turns *self, LLVMValueRef index);
void turns_rejoin(const turns *self, LLVMBasicBlockRef after);

// All fibers but the last go to `finished`.
void turns_close_nest(const turns *self, LLVMBasicBlockRef finished);

#endif

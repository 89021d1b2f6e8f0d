// The paths on which a poll runs again at the same address.
#ifndef FERRY_COMPILER_PASSES_POLL_CYCLES_H
#define FERRY_COMPILER_PASSES_POLL_CYCLES_H

#include "compiler/core/pass.h"
#include "compiler/ir/flow.h"

enum {
    CROSSES_BARRIERS = 1 << 0, // at which the other work-items of the group run
    FOLLOWS_INDICES = 1 << 1,  // the address may change, if it can come back
    ONLY_READS = 1 << 2,       // the path writes nothing that another work-item could see
    ANY_ADDRESS = 1 << 3,      // the address may change in any way, as in a search
};

typedef struct poll_cycle {
    LLVMBasicBlockRef block; // the poll's
    unsigned rules;
    map seen;    // the values that the address depends on
    map avoided; // blocks
    map steps;   // from a loop's latch to its header, where that edge advances the address
} poll_cycle;

poll_cycle poll_cycle_of(LLVMValueRef poll, unsigned rules);
void poll_cycle_free(poll_cycle *self);

// Rules out the paths through the instruction's block.
void poll_cycle_avoid(poll_cycle *self, LLVMValueRef instruction);

bool poll_cycle_exists(const poll_cycle *self);

// Whether one way of the branch leads back to the poll, with no step of an index.
bool poll_cycle_is_decided_by(const poll_cycle *self, const flow_node *branch);

bool is_step_from(LLVMValueRef phi, LLVMValueRef value);

// On a GPU, a fence in a loop makes a plain load poll.
bool is_fence(LLVMValueRef instruction);

// Both look through the marker of an atomic's scope. The second also strips offsets.
LLVMValueRef polled_address(LLVMValueRef access);
LLVMValueRef polled_array(LLVMValueRef access);

// searches.c: takes a load or an atomic, and the values that depend on its own lane's result.
bool search_may_await_lanes(const flow_graph *flow, LLVMValueRef poll, const list *dependents);

#endif

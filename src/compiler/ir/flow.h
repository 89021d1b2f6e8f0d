// Control flow graphs, post-dominators and divergence analysis, which LLVM's C API does not offer.
#ifndef FERRY_COMPILER_IR_FLOW_H
#define FERRY_COMPILER_IR_FLOW_H

#include "compiler/ir/ir.h"

typedef struct flow_node {
    LLVMBasicBlockRef block; // NULL in the one node that all exits lead to
    list successors, predecessors;
    struct flow_node *post_dominator; // the immediate one; NULL if no exit can be reached
    size_t order;                     // greater towards the exit
} flow_node;

// A snapshot of one function's blocks.
typedef struct flow_graph {
    list nodes;
    map by_block;
} flow_graph;

// With all edges reversed, each node's `post_dominator` is its block's dominator.
typedef enum flow_direction { FLOW_FORWARD, FLOW_REVERSED } flow_direction;
flow_graph flow_of(LLVMValueRef function, flow_direction direction);
void flow_graph_free(flow_graph *graph);

// Returns the nodes between a branch and its post-dominator. They include the branch's own node if
// it decides whether a loop goes on. The caller frees the list.
list flow_controlled_by(const flow_node *branch);

// Returns the nodes from one successor up to the post-dominator or back to the branch. Those two
// are in the set, but not among the items.
worklist flow_side_of(const flow_node *branch, size_t side);

// Adds the phis of a node, which may be NULL.
void flow_add_phis(worklist *values, const flow_node *node);

// Adds the phis whose values depend on the way that the branch takes.
void flow_add_joins(worklist *values, const flow_node *branch);

// Whether an instruction's result follows from its operands alone, and it has no side effect.
bool is_pure(LLVMValueRef instruction);
bool may_write(LLVMValueRef call);

// Whether this is inline assembly that only computes, as in a vendor's maths library.
bool is_arithmetic_assembly(LLVMValueRef call);

// Returns the values that may differ between the work-items of a group that reach the same barrier.
// `sources` are the varying parameters. The memory at `invariant` is uniform and never changes.
map flow_find_varying(const flow_graph *graph, const list *sources, LLVMValueRef invariant);

// Whether an instruction loads from the memory behind the parameter `invariant`.
bool loads_invariant(LLVMValueRef instruction, LLVMValueRef invariant);

// layout.c: a function's blocks in layout order

typedef struct layout_block {
    LLVMBasicBlockRef block;
    // The first and last index of a predecessor. A block heads a loop if the last is not before it.
    size_t first_predecessor, last_predecessor;
} layout_block;

typedef struct layout {
    layout_block *at; // owned by the arena
    size_t count;
} layout;

layout layout_of(ir *code, LLVMValueRef function);

// Counts the backward branches. If the blocks are in source order, each closes a loop.
size_t count_back_edges(LLVMValueRef function);

#endif

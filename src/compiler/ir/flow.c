#include "compiler/ir/flow.h"

#include <stdlib.h>
#include <string.h>

static void add_edge(flow_node *from, flow_node *to) {
    list_add(&from->successors, to);
    list_add(&to->predecessors, from);
}

// Lists, in post-order of the reversed graph, the nodes from which the exit can be reached.
static list order_from_exit(flow_node *exit) {
    list order = {0};
    SCOPED(list) stack = {0};
    SCOPED(map) progress = {0}; // from a node to one more than the predecessors tried
    list_add(&stack, exit);
    map_put(&progress, exit, (void *)1);
    while (stack.count) {
        flow_node *node = stack.items[stack.count - 1];
        uintptr_t tried = (uintptr_t)map_get(&progress, node);
        map_put(&progress, node, (void *)(tried + 1));
        flow_node *next = list_at(&node->predecessors, tried - 1);
        if (!next) {
            node->order = order.count;
            list_add(&order, list_pop(&stack));
        } else if (!map_get(&progress, next)) {
            map_put(&progress, next, (void *)1);
            list_add(&stack, next);
        }
    }
    return order;
}

static flow_node *common_post_dominator(flow_node *a, flow_node *b) {
    while (a != b) {
        if (a->order < b->order)
            a = a->post_dominator;
        else
            b = b->post_dominator;
    }
    return a;
}

// This is Cooper, Harvey and Kennedy's iterative dominator algorithm, on the reversed graph.
static void find_post_dominators(flow_node *exit) {
    SCOPED(list) order = order_from_exit(exit);
    exit->post_dominator = exit;
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t i = order.count; i-- > 0;) {
            flow_node *node = order.items[i], *nearest = NULL;
            if (node == exit)
                continue;
            each_item(flow_node *, next, &node->successors)
                if (next->post_dominator)
                    nearest = nearest ? common_post_dominator(nearest, next) : next;
            changed |= nearest != node->post_dominator;
            node->post_dominator = nearest;
        }
    }
}

flow_graph flow_of(LLVMValueRef function, flow_direction direction) {
    flow_graph graph = {0};
    bool is_reversed = direction == FLOW_REVERSED;
    each_block(block, function) {
        flow_node *node = allocate(1, sizeof *node);
        node->block = block;
        list_add(&graph.nodes, node);
        map_put(&graph.by_block, block, node);
    }
    flow_node *exit = allocate(1, sizeof *exit);
    each_item(flow_node *, node, &graph.nodes) {
        each_successor(successor, node->block) {
            flow_node *next = map_get(&graph.by_block, successor);
            add_edge(is_reversed ? next : node, is_reversed ? node : next);
        }
        // A path that ends in a trap never reconverges, so it gets no edge to the exit.
        if (is_reversed ? node == graph.nodes.items[0]
                        : LLVMIsAReturnInst(LLVMGetBasicBlockTerminator(node->block)) != NULL)
            add_edge(node, exit);
    }
    list_add(&graph.nodes, exit);
    find_post_dominators(exit);
    return graph;
}

void flow_graph_free(flow_graph *graph) {
    each_item(flow_node *, node, &graph->nodes) {
        list_free(&node->successors);
        list_free(&node->predecessors);
        free(node);
    }
    list_free(&graph->nodes);
    map_free(&graph->by_block);
}

bool is_pure(LLVMValueRef instruction) {
    LLVMValueRef callee = ir_callee(instruction);
    if (callee)
        return LLVMGetIntrinsicID(callee) && ir_attribute(callee, IR_FUNCTION, "speculatable");
    return LLVMIsABinaryOperator(instruction) || LLVMIsAUnaryOperator(instruction) ||
           LLVMIsACastInst(instruction) || LLVMIsACmpInst(instruction) ||
           LLVMIsAGetElementPtrInst(instruction) || LLVMIsASelectInst(instruction) ||
           LLVMIsAFreezeInst(instruction) || LLVMIsAExtractValueInst(instruction) ||
           LLVMIsAExtractElementInst(instruction);
}

// In PTX, a percent sign begins the name of a special register, such as the thread's id.
bool is_arithmetic_assembly(LLVMValueRef call) {
    LLVMValueRef assembly =
        LLVMIsACallInst(call) ? LLVMIsAInlineAsm(LLVMGetCalledValue(call)) : NULL;
    if (!assembly || LLVMGetInlineAsmHasSideEffects(assembly) ||
        LLVMGetCallSiteEnumAttribute(call, IR_FUNCTION, ir_attribute_kind("convergent")))
        return false;
    size_t length;
    const char *text = LLVMGetInlineAsmAsmString(assembly, &length);
    LLVMAttributeRef memory =
        LLVMGetCallSiteEnumAttribute(call, IR_FUNCTION, ir_attribute_kind("memory"));
    return memory && !LLVMGetEnumAttributeValue(memory) && !memchr(text, '%', length);
}

// The `memory` attribute has two bits for each kind of memory, and the higher one means a write.
bool may_write(LLVMValueRef call) {
    if (!ir_callee(call))
        return !is_arithmetic_assembly(call);
    return ir_attribute_number(ir_callee(call), IR_FUNCTION, "memory", UINT64_MAX) &
           UINT64_C(0xaaaaaaaaaaaaaaaa);
}

bool loads_invariant(LLVMValueRef instruction, LLVMValueRef invariant) {
    return LLVMIsALoadInst(instruction) && ir_base_of(LLVMGetOperand(instruction, 0)) == invariant;
}

static void add_successors(worklist *nodes) {
    each_item(flow_node *, node, &nodes->items)
        each_item(flow_node *, next, &node->successors)
            worklist_add(nodes, next);
}

list flow_controlled_by(const flow_node *branch) {
    worklist nodes = {0};
    if (branch->post_dominator)
        map_add(&nodes.set, branch->post_dominator);
    each_item(flow_node *, next, &branch->successors)
        worklist_add(&nodes, next);
    add_successors(&nodes);
    map_free(&nodes.set);
    return nodes.items;
}

worklist flow_side_of(const flow_node *branch, size_t side) {
    worklist nodes = {0};
    map_add(&nodes.set, branch);
    if (branch->post_dominator)
        map_add(&nodes.set, branch->post_dominator);
    worklist_add(&nodes, branch->successors.items[side]);
    add_successors(&nodes);
    return nodes;
}

void flow_add_phis(worklist *values, const flow_node *node) {
    for (LLVMValueRef phi = node && node->block ? LLVMGetFirstInstruction(node->block) : NULL;
         LLVMIsAPHINode(phi); phi = LLVMGetNextInstruction(phi))
        worklist_add(values, phi);
}

// Work-items diverge at a varying branch and reconverge at its post-dominator. Every phi up to and
// including that block depends on the path that each took, or on its number of loop iterations.
void flow_add_joins(worklist *values, const flow_node *branch) {
    SCOPED(list) nodes = flow_controlled_by(branch);
    each_item(flow_node *, node, &nodes)
        flow_add_phis(values, node);
    flow_add_phis(values, branch->post_dominator);
}

map flow_find_varying(const flow_graph *graph, const list *sources, LLVMValueRef invariant) {
    worklist found = {0};
    each_item(LLVMValueRef, source, sources)
        worklist_add(&found, source);
    each_instruction(instruction, LLVMGetParamParent(invariant))
        if (!is_pure(instruction) && !LLVMIsAPHINode(instruction) &&
            !LLVMIsATerminatorInst(instruction) && !loads_invariant(instruction, invariant))
            worklist_add(&found, instruction);
    each_item(LLVMValueRef, value, &found.items) {
        if (LLVMIsATerminatorInst(value))
            flow_add_joins(&found, map_get(&graph->by_block, LLVMGetInstructionParent(value)));
        each_user(user, value)
            worklist_add(&found, user);
    }
    list_free(&found.items);
    return found.set;
}

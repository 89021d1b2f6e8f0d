// Finds the searches in which a lane may be waiting for another lane of its sub-group.
//
// A search polls at changing addresses, and yields on the CPU when it has gone on for long. That
// lets other sub-groups run, but the lanes of one vector leave a loop only together. So a search
// needs fibers if it can go on for ever, and a write outside its loop might end it.
#include "compiler/passes/poll_cycles.h"

// A natural loop. Its nodes are those of the reversed graph, so their links lead to dominators.
typedef struct loop {
    const flow_graph *reversed;
    LLVMBasicBlockRef header;
    worklist nodes;
} loop;

static void loop_free(loop *self) {
    worklist_free(&self->nodes);
}

static const flow_node *dominator_of(const flow_node *node) {
    return node->post_dominator && node->post_dominator->block ? node->post_dominator : NULL;
}

static bool dominates(const flow_node *first, const flow_node *node) {
    while (node && node != first)
        node = dominator_of(node);
    return node;
}

static loop loop_at(const flow_graph *reversed, const flow_node *header) {
    loop found = {reversed, header->block, {0}};
    each_item(const flow_node *, latch, &header->successors)
        if (dominates(header, latch))
            worklist_add(&found.nodes, latch);
    each_item(const flow_node *, node, &found.nodes.items)
        for (size_t i = 0; node != header && i < node->successors.count; i++)
            worklist_add(&found.nodes, node->successors.items[i]);
    return found;
}

static bool has_block(const loop *self, LLVMBasicBlockRef block) {
    const flow_node *node = block ? map_get(&self->reversed->by_block, block) : NULL;
    return node && map_get(&self->nodes.set, node);
}

static bool contains(const loop *self, LLVMValueRef value) {
    return LLVMIsAInstruction(value) && has_block(self, LLVMGetInstructionParent(value));
}

// The branch's ways meet again only outside the loop.
static bool may_leave(const loop *self, const flow_graph *flow, LLVMValueRef branch) {
    const flow_node *node = map_get(&flow->by_block, LLVMGetInstructionParent(branch));
    return !node->post_dominator || !has_block(self, node->post_dominator->block);
}

static bool is_ended_by(const loop *self, const flow_graph *flow, const list *values) {
    each_item(LLVMValueRef, value, values)
        if (LLVMIsATerminatorInst(value) && contains(self, value) && may_leave(self, flow, value))
            return true;
    return false;
}

// A test may be one of several that are joined by && or ||.
static bool is_exit_test(const loop *self, LLVMValueRef test) {
    each_user(user, test) {
        if (LLVMIsABranchInst(user) ? !has_block(self, LLVMGetSuccessor(user, 0)) ||
                                          !has_block(self, LLVMGetSuccessor(user, 1))
                                    : ir_width(user) == 1 && contains(self, user) &&
                                          is_pure(user) && is_exit_test(self, user))
            return true;
    }
    return false;
}

// Returns what the loop compares the value with in order to end, or NULL.
static LLVMValueRef bound_of(const loop *self, LLVMValueRef value) {
    each_user(test, value)
        if (LLVMIsAICmpInst(test) && contains(self, test) && is_exit_test(self, test))
            return LLVMGetOperand(test, LLVMGetOperand(test, 0) == value);
    return NULL;
}

static bool wraps(const loop *self, LLVMValueRef value) {
    return (ir_has_opcode(value, LLVMAnd) || ir_has_opcode(value, LLVMURem) ||
            ir_has_opcode(value, LLVMSRem)) &&
           !contains(self, LLVMGetOperand(value, 1));
}

// The variables of the loop on which an address depends.
typedef struct cursor {
    LLVMValueRef phi; // one of them
    unsigned count;
    bool wraps;
    bool is_loaded; // it also depends on what the loop reads
} cursor;

// Adds the variables to `phis`, unless that is NULL.
static cursor cursor_of(const loop *self, LLVMValueRef address, list *phis) {
    cursor found = {0};
    SCOPED(worklist) values = {0};
    worklist_add(&values, address);
    each_item(LLVMValueRef, value, &values.items) {
        if (!contains(self, value))
            continue;
        if (LLVMIsAPHINode(value) && LLVMGetInstructionParent(value) == self->header) {
            found.phi = value;
            found.count++;
            if (phis)
                list_add(phis, value);
            continue;
        }
        found.wraps |= wraps(self, value);
        found.is_loaded |= !is_pure(value) && !LLVMIsAPHINode(value);
        each_operand(operand, value)
            worklist_add(&values, operand);
    }
    return found;
}

// Whether the cursor may stay, start over, wrap round or follow a link when it gets this value.
static bool may_lead_back(const loop *self, cursor at, LLVMValueRef next) {
    if (is_step_from(at.phi, next))
        return contains(self, LLVMGetOperand(next, 1)) ||
               (at.wraps && !bound_of(self, at.phi) && !bound_of(self, next));
    return next == at.phi || !contains(self, next) || wraps(self, next) || !is_pure(next);
}

static bool passes_value_on(LLVMValueRef phi, LLVMValueRef value) {
    return value != phi && !is_step_from(phi, value) &&
           (LLVMIsAPHINode(value) || LLVMIsASelectInst(value) || LLVMIsACastInst(value) ||
            LLVMIsAGetElementPtrInst(value) || LLVMIsAExtractValueInst(value));
}

static bool may_come_back(const loop *self, cursor at) {
    SCOPED(worklist) values = {0};
    for (unsigned i = 0; i < LLVMCountIncoming(at.phi); i++)
        if (has_block(self, LLVMGetIncomingBlock(at.phi, i)))
            worklist_add(&values, LLVMGetIncomingValue(at.phi, i));
    each_item(LLVMValueRef, value, &values.items) {
        if (!contains(self, value) || !passes_value_on(at.phi, value)) {
            if (may_lead_back(self, at, value))
                return true;
            continue;
        }
        int count = LLVMIsAGetElementPtrInst(value) ? 1 : LLVMGetNumOperands(value);
        for (int i = LLVMIsASelectInst(value) ? 1 : 0; i < count; i++)
            worklist_add(&values, LLVMGetOperand(value, (unsigned)i));
    }
    return false;
}

static bool is_chosen(LLVMValueRef bound) {
    return LLVMIsASelectInst(bound) || LLVMIsAPHINode(bound);
}

// A bisection ends when its two bounds meet. Each new bound is chosen by what the loop has read.
static bool is_bisection(const loop *self) {
    each_item(const flow_node *, node, &self->nodes.items)
        each_in_block(test, node->block) {
            if (!LLVMIsAICmpInst(test) || !is_exit_test(self, test))
                continue;
            cursor compared = cursor_of(self, test, NULL);
            if (compared.count > 1 && (!compared.is_loaded || (is_chosen(LLVMGetOperand(test, 0)) &&
                                                               is_chosen(LLVMGetOperand(test, 1)))))
                return true;
        }
    return false;
}

// The loop comes back to an address only if each of the address's variables can.
static bool may_be_endless(const loop *self, LLVMValueRef address) {
    SCOPED(list) phis = {0};
    cursor at = cursor_of(self, address, &phis);
    each_item(LLVMValueRef, phi, &phis)
        if (!may_come_back(self, (cursor){phi, .wraps = at.wraps}))
            return false;
    return at.count < 2 || !is_bisection(self);
}

static bool takes_steps(const loop *self, LLVMValueRef phi) {
    each_operand(next, phi)
        if (is_step_from(phi, next) || (contains(self, next) && wraps(self, next)))
            return true;
    return false;
}

// A climb to a node that is its own parent compares each node with the next, and waits for nothing.
static bool climbs_to_root(const loop *self, LLVMValueRef address) {
    cursor at = cursor_of(self, address, NULL);
    LLVMValueRef bound =
        at.count == 1 && !takes_steps(self, at.phi) ? bound_of(self, at.phi) : NULL;
    return bound && contains(self, bound) && !is_pure(bound) &&
           (LLVMIsAPHINode(bound) || cursor_of(self, bound, NULL).phi == at.phi);
}

// An array that the kernel knows by name: a variable, an argument or a member of one.
typedef struct array_name {
    LLVMValueRef symbol; // NULL if it has no name
    int64_t offset;
} array_name;

static bool is_kernel_argument(LLVMValueRef value) {
    SCOPED(list) passed = {0};
    if (LLVMIsAArgument(value))
        ir_list_arguments(&passed, value);
    return LLVMIsAArgument(value) && !passed.count;
}

static array_name name_of(LLVMValueRef access) {
    LLVMValueRef base = polled_array(access);
    if (ir_calls(base, LIB_LOCAL_MEMORY))
        return (array_name){ir_callee(base), -1};
    if (LLVMIsAGlobalVariable(base) || LLVMIsAAllocaInst(base) || is_kernel_argument(base))
        return (array_name){base, -1};
    LLVMValueRef whole = LLVMIsALoadInst(base) ? ir_base_of(ir_address_of(base)) : NULL;
    int64_t offset = is_kernel_argument(whole) ? ir_offset_from(ir_address_of(base), whole) : -1;
    return (array_name){offset >= 0 ? whole : NULL, offset};
}

static bool is_update(LLVMValueRef instruction) {
    return LLVMIsAAtomicRMWInst(instruction) || LLVMIsAAtomicCmpXchgInst(instruction);
}

static bool has_update(const loop *self) {
    each_item(const flow_node *, node, &self->nodes.items)
        each_in_block(next, node->block)
            if (is_update(next))
                return true;
    return false;
}

static bool may_alias(array_name name) {
    return LLVMIsAArgument(name.symbol) ||
           (LLVMIsAGlobalVariable(name.symbol) && !ir_is_local_variable(name.symbol));
}

static bool overwrites(LLVMValueRef write) {
    return LLVMIsAStoreInst(write) ||
           (LLVMIsAAtomicRMWInst(write) && LLVMGetAtomicRMWBinOp(write) == LLVMAtomicRMWBinOpXchg);
}

// Two arguments may point to one array. But a table's keys and values are no such pair, nor are a
// table and a counter. So this counts only where a loop that just reads meets a store or exchange.
static bool may_release(LLVMValueRef write, array_name polled, bool only_reads) {
    bool is_visible =
        LLVMIsAStoreInst(write) ? LLVMIsAtomic(write) || LLVMGetVolatile(write) : is_update(write);
    if (!is_visible)
        return is_fence(write);
    array_name written = name_of(write);
    return !polled.symbol || !written.symbol ||
           (polled.symbol == written.symbol && polled.offset == written.offset) ||
           (only_reads && overwrites(write) && may_alias(polled) && may_alias(written) &&
            (LLVMIsAArgument(polled.symbol) || LLVMIsAArgument(written.symbol)));
}

// All lanes meet at a barrier, so none can be ahead of a loop that has one.
static bool may_be_released_outside(const loop *self, LLVMValueRef poll) {
    array_name polled = name_of(poll);
    bool is_released = false, only_reads = !has_update(self);
    each_in_module(next, LLVMGetGlobalParent(ir_function_of(poll))) {
        if (!contains(self, next))
            is_released |= may_release(next, polled, only_reads);
        else if (ir_calls(next, LIB_WORK_GROUP_BARRIER))
            return false;
    }
    return is_released;
}

// A loop that repeats a climb waits for the root to change, unless it joins trees itself.
bool search_may_await_lanes(const flow_graph *flow, LLVMValueRef poll, const list *dependents) {
    SCOPED(flow_graph) reversed = flow_of(ir_function_of(poll), FLOW_REVERSED);
    bool has_climbed = false;
    for (const flow_node *header = map_get(&reversed.by_block, LLVMGetInstructionParent(poll));
         header; header = dominator_of(header)) {
        SCOPED(loop) around = loop_at(&reversed, header);
        if (!contains(&around, poll) || !is_ended_by(&around, flow, dependents))
            continue;
        if (has_climbed && has_update(&around))
            return false;
        if (!has_climbed && climbs_to_root(&around, ir_address_of(poll)))
            has_climbed = true;
        else if (may_be_endless(&around, ir_address_of(poll)) &&
                 may_be_released_outside(&around, poll))
            return true;
    }
    return false;
}

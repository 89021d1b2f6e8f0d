// Finds out whether a poll can run again at the same address, unlike the loads of a search loop.
#include "compiler/passes/poll_cycles.h"

bool is_fence(LLVMValueRef instruction) {
    return LLVMIsAFenceInst(instruction) || ir_calls(instruction, LIB_ATOMIC_FENCE);
}

LLVMValueRef polled_address(LLVMValueRef access) {
    LLVMValueRef pointer = ir_address_of(access);
    return ir_calls(pointer, MARK_SCOPED) ? LLVMGetOperand(pointer, 0) : pointer;
}

LLVMValueRef polled_array(LLVMValueRef access) {
    return ir_strip_offsets(polled_address(access));
}

bool is_step_from(LLVMValueRef phi, LLVMValueRef value) {
    return (ir_has_opcode(value, LLVMAdd) || ir_has_opcode(value, LLVMSub) ||
            LLVMIsAGetElementPtrInst(value)) &&
           LLVMGetOperand(value, 0) == phi;
}

static bool is_condition(LLVMValueRef amount) {
    return (LLVMIsAZExtInst(amount) || LLVMIsASExtInst(amount)) &&
           ir_width(LLVMGetOperand(amount, 0)) == 1;
}

// Whether `next` is a step only at times, and otherwise the same index or a constant one.
static bool may_stay(LLVMValueRef phi, LLVMValueRef next) {
    if (is_step_from(phi, next))
        return is_condition(LLVMGetOperand(next, 1));
    if (!LLVMIsASelectInst(next) && !LLVMIsAPHINode(next))
        return false;
    bool steps = false;
    for (int i = LLVMIsASelectInst(next) ? 1 : 0; i < LLVMGetNumOperands(next); i++) {
        LLVMValueRef choice = LLVMGetOperand(next, (unsigned)i);
        if (choice != phi && !LLVMIsAConstant(choice) && !is_step_from(phi, choice))
            return false;
        steps |= is_step_from(phi, choice);
    }
    return steps;
}

// The probes of a hash table wrap around too, but they do not start at a constant.
static bool goes_round(LLVMValueRef phi, LLVMValueRef first, LLVMValueRef next) {
    return LLVMIsAConstant(first) &&
           (ir_has_opcode(next, LLVMAnd) || ir_has_opcode(next, LLVMURem) ||
            ir_has_opcode(next, LLVMSRem)) &&
           is_step_from(phi, LLVMGetOperand(next, 0));
}

static void avoid_changes(poll_cycle *self, LLVMValueRef address);

// An index comes back to the same address if its loop starts over, or if it may stay or go round.
static bool follow_index(poll_cycle *self, LLVMValueRef phi) {
    for (unsigned i = 0; i < 2 && LLVMCountIncoming(phi) == 2; i++) {
        LLVMValueRef next = LLVMGetIncomingValue(phi, i), first = LLVMGetIncomingValue(phi, !i);
        bool comes_back = may_stay(phi, next) || goes_round(phi, first, next);
        if (!comes_back && !is_step_from(phi, next))
            continue;
        if (!comes_back)
            map_put(&self->steps, LLVMGetIncomingBlock(phi, i), LLVMGetInstructionParent(phi));
        avoid_changes(self, first);
        return true;
    }
    return false;
}

// An address changes in the blocks of the phis that it depends on.
static void avoid_changes(poll_cycle *self, LLVMValueRef address) {
    if (!LLVMIsAInstruction(address) || !map_add(&self->seen, address))
        return;
    if (!LLVMIsAPHINode(address))
        each_operand(operand, address)
            avoid_changes(self, operand);
    else if (!(self->rules & FOLLOWS_INDICES) || !follow_index(self, address))
        poll_cycle_avoid(self, address);
}

// A call that takes a pointer may write, or be an operation of a group.
static bool writes_or_calls(LLVMValueRef instruction) {
    if (LLVMIsAStoreInst(instruction))
        return !LLVMIsAAllocaInst(ir_strip_offsets(ir_address_of(instruction)));
    return LLVMIsAAtomicRMWInst(instruction) || LLVMIsAAtomicCmpXchgInst(instruction) ||
           (LLVMIsACallInst(instruction) && !ir_calls(instruction, "llvm.lifetime") &&
            LLVMGetNumArgOperands(instruction) &&
            ir_is_kind(LLVMGetOperand(instruction, 0), LLVMPointerTypeKind));
}

static bool is_avoided(const poll_cycle *self, LLVMBasicBlockRef block) {
    each_in_block(next, block)
        if ((!(self->rules & CROSSES_BARRIERS) && ir_calls(next, LIB_WORK_GROUP_BARRIER)) ||
            (self->rules & ONLY_READS && writes_or_calls(next)))
            return true;
    return map_get(&self->avoided, block);
}

// A compare-and-swap that expects a new value each time is an update. A probe may load the same
// value from elsewhere each time, as from a lambda's captures.
static bool is_update(LLVMValueRef poll, unsigned rules) {
    if (!LLVMIsAAtomicCmpXchgInst(poll) || LLVMIsAConstant(LLVMGetOperand(poll, 2)))
        return false;
    LLVMValueRef expected = LLVMGetOperand(poll, 1);
    return rules & ANY_ADDRESS && LLVMIsALoadInst(expected)
               ? polled_array(expected) == polled_array(poll)
               : LLVMIsAInstruction(expected) != NULL;
}

poll_cycle poll_cycle_of(LLVMValueRef poll, unsigned rules) {
    poll_cycle made = {.block = LLVMGetInstructionParent(poll), .rules = rules};
    if (!LLVMIsACallInst(poll) && !LLVMIsAFenceInst(poll) && !(rules & ANY_ADDRESS))
        avoid_changes(&made, ir_address_of(poll));
    if (is_update(poll, rules))
        poll_cycle_avoid(&made, LLVMGetOperand(poll, 1));
    return made;
}

void poll_cycle_avoid(poll_cycle *self, LLVMValueRef instruction) {
    map_add(&self->avoided, LLVMGetInstructionParent(instruction));
}

static bool reaches_poll(const poll_cycle *self, LLVMBasicBlockRef start, LLVMBasicBlockRef outside,
                         const map *steps) {
    SCOPED(worklist) blocks = {0};
    list_add(&blocks.items, start);
    each_item(LLVMBasicBlockRef, block, &blocks.items)
        if (!is_avoided(self, block))
            each_successor(successor, block)
                if (successor != outside && successor != map_get(steps, block) &&
                    worklist_add(&blocks, successor) && successor == self->block)
                    return true;
    return false;
}

// The way out of a loop may lead through its step.
bool poll_cycle_exists(const poll_cycle *self) {
    return reaches_poll(self, self->block, NULL, &(map){0});
}

bool poll_cycle_is_decided_by(const poll_cycle *self, const flow_node *branch) {
    return reaches_poll(self, branch->block,
                        branch->post_dominator ? branch->post_dominator->block : NULL,
                        &self->steps);
}

void poll_cycle_free(poll_cycle *self) {
    map_free(&self->seen);
    map_free(&self->avoided);
    map_free(&self->steps);
}

// Finds spin loops, in which a work-item waits for a flag or a lock.
//
// The CPU's loop over work-items would never get to the one that sets the flag. So a kernel that
// may spin yields now and then as it polls.
#include "compiler/ir/flow.h"
#include "compiler/passes/passes.h"
#include "compiler/passes/poll_cycles.h"
#include "format/fibers.h"

// This metadata leads from a poll in an optimized copy of the module back to the original.
#define ORIGINAL GENERATED_PREFIX "original"

// Returns the constant that an atomic adds, or 0.
static int64_t added_by(LLVMValueRef atomic) {
    if (!LLVMIsAAtomicRMWInst(atomic) || LLVMGetAtomicRMWBinOp(atomic) == LLVMAtomicRMWBinOpXchg ||
        LLVMGetAtomicRMWBinOp(atomic) > LLVMAtomicRMWBinOpSub ||
        !LLVMIsAConstantInt(LLVMGetOperand(atomic, 1)) || ir_width(atomic) > 64)
        return 0;
    int64_t amount = (int32_t)LLVMConstIntGetSExtValue(LLVMGetOperand(atomic, 1));
    return LLVMGetAtomicRMWBinOp(atomic) == LLVMAtomicRMWBinOpSub ? -amount : amount;
}

// Whether the function also takes back what the atomic adds, as it does to a semaphore.
static bool is_undone(LLVMValueRef atomic) {
    if (!added_by(atomic) || !LLVMGetFirstUse(atomic))
        return false;
    each_instruction(next, ir_function_of(atomic))
        if (added_by(next) == -added_by(atomic) && polled_address(next) == polled_address(atomic))
            return true;
    return false;
}

// A counter's increment or a lock-free update's retry is not a poll: each makes progress alone.
static bool polls(LLVMValueRef instruction) {
    if (LLVMIsALoadInst(instruction))
        return (LLVMIsAtomic(instruction) || LLVMGetVolatile(instruction)) &&
               !LLVMIsAAllocaInst(ir_strip_offsets(ir_address_of(instruction)));
    if (LLVMIsAAtomicCmpXchgInst(instruction))
        return LLVMIsAConstant(LLVMGetOperand(instruction, 1)) ||
               LLVMIsAConstant(LLVMGetOperand(instruction, 2));
    if (!LLVMIsAAtomicRMWInst(instruction))
        return false;
    LLVMAtomicRMWBinOp operation = LLVMGetAtomicRMWBinOp(instruction);
    LLVMValueRef operand = LLVMGetOperand(instruction, 1);
    if (operation == LLVMAtomicRMWBinOpAdd || operation == LLVMAtomicRMWBinOpSub)
        return ir_is_constant(operand, 0) || is_undone(instruction);
    return operation == LLVMAtomicRMWBinOpXchg || operation == LLVMAtomicRMWBinOpOr ||
           operation == LLVMAtomicRMWBinOpAnd || LLVMIsAConstantInt(operand);
}

// A load that feeds the new value of a compare-and-swap is part of an update, and does not count.
static bool decides_branch(LLVMValueRef poll) {
    SCOPED(worklist) values = {0};
    bool decides = false, is_update = false;
    list_add(&values.items, poll);
    each_item(LLVMValueRef, value, &values.items) {
        each_user(user, value) {
            decides |= LLVMIsABranchInst(user) || LLVMIsASwitchInst(user);
            is_update |= LLVMIsAAtomicCmpXchgInst(user) && LLVMGetOperand(user, 2) == value;
            if (is_pure(user) || LLVMIsAPHINode(user))
                worklist_add(&values, user);
        }
    }
    return decides && !is_update;
}

static bool repeats(LLVMValueRef poll, unsigned rules) {
    SCOPED(poll_cycle) cycle = poll_cycle_of(poll, rules);
    return poll_cycle_exists(&cycle);
}

static bool is_group_call(LLVMValueRef user) {
    return ir_calls(user, PUBLIC_PREFIX) && LLVMIsDeclaration(ir_callee(user));
}

// The values that depend on a poll. Those that come by way of other lanes may be left out, and so
// may what is loaded from where the poll leads.
typedef struct dependents {
    worklist *values;
    bool crosses_lanes, follows_links;
} dependents;

static void add_variable(dependents *found, LLVMValueRef pointer) {
    LLVMValueRef variable = LLVMIsAAllocaInst(ir_strip_offsets(pointer));
    if (!variable)
        return;
    each_user(user, variable)
        if (is_group_call(user) && !found->crosses_lanes)
            return;
    worklist_add(found->values, variable);
}

// Group functions take and give values in private variables. Their first operand is the group.
static void follow_use(dependents *found, LLVMValueRef value, LLVMValueRef user) {
    bool is_in_group = found->crosses_lanes && is_group_call(user);
    if (LLVMIsAStoreInst(user))
        add_variable(found, ir_address_of(user));
    for (unsigned i = 1; is_in_group && i < LLVMGetNumArgOperands(user); i++)
        add_variable(found, LLVMGetOperand(user, i));
    if (is_in_group || is_pure(user) || LLVMIsAPHINode(user) || LLVMIsATerminatorInst(user) ||
        (LLVMIsALoadInst(user) &&
         (found->follows_links || LLVMIsAAllocaInst(ir_strip_offsets(value)))) ||
        (found->follows_links && ir_calls(user, MARK_SCOPED)))
        worklist_add(found->values, user);
}

static worklist find_dependents(const flow_graph *flow, LLVMValueRef poll, bool crosses_lanes,
                                unsigned rules) {
    worklist values = {0};
    worklist_add(&values, poll);
    each_item(LLVMValueRef, value, &values.items) {
        each_user(user, value)
            follow_use(&(dependents){&values, crosses_lanes, rules & ANY_ADDRESS}, value, user);
        if (LLVMIsATerminatorInst(value))
            flow_add_joins(&values, map_get(&flow->by_block, LLVMGetInstructionParent(value)));
    }
    return values;
}

// An update's retry makes progress alone. But a semaphore's loop can also go round without trying.
static bool avoid_updates(poll_cycle *cycle, const list *values) {
    bool is_update = false;
    each_item(LLVMValueRef, value, values)
        each_user(user, value)
            if (LLVMIsAAtomicCmpXchgInst(user) && LLVMGetOperand(user, 2) == value) {
                poll_cycle_avoid(cycle, user);
                is_update = true;
            }
    return is_update;
}

// Whether the poll's result decides that it runs again. A lane's own result may do so in a caller.
static bool decides_cycle(const flow_graph *flow, LLVMValueRef poll, bool crosses_lanes,
                          unsigned rules) {
    SCOPED(worklist) values = find_dependents(flow, poll, crosses_lanes, rules);
    SCOPED(poll_cycle) cycle = poll_cycle_of(poll, rules);
    bool is_update = avoid_updates(&cycle, &values.items), may_repeat = poll_cycle_exists(&cycle);
    each_item(LLVMValueRef, value, &values.items) {
        if (LLVMIsAReturnInst(value) && !crosses_lanes && !is_update)
            return true;
        if (may_repeat && LLVMIsATerminatorInst(value) &&
            poll_cycle_is_decided_by(&cycle,
                                     map_get(&flow->by_block, LLVMGetInstructionParent(value))))
            return true;
    }
    return false;
}

static bool decides_repeat(const flow_graph *flow, LLVMValueRef poll, bool crosses_lanes) {
    return decides_cycle(flow, poll, crosses_lanes, FOLLOWS_INDICES);
}

// Whether the poll sets a word or a bit that it hopes to find clear.
static bool takes_lock(LLVMValueRef poll) {
    if (LLVMIsAAtomicCmpXchgInst(poll))
        return ir_is_constant(LLVMGetOperand(poll, 1), 0);
    return LLVMIsAAtomicRMWInst(poll) && LLVMIsAConstantInt(LLVMGetOperand(poll, 1)) &&
           !ir_is_constant(LLVMGetOperand(poll, 1), 0);
}

static bool is_in_local_memory(LLVMValueRef poll) {
    LLVMValueRef base = ir_callee(poll) ? NULL : polled_array(poll);
    return base && (ir_is_local_variable(base) || ir_calls(base, LIB_LOCAL_MEMORY));
}

// The group's own work-items run at a barrier, so a loop with one can wait only for other groups.
static bool may_await_groups(LLVMValueRef poll) {
    return !is_in_local_memory(poll) && !repeats(poll, 0) && repeats(poll, CROSSES_BARRIERS);
}

static bool is_poll_in(const map *polling, LLVMValueRef instruction) {
    return polls(instruction) ||
           (ir_callee(instruction) && map_get(polling, ir_callee(instruction)));
}

// Whether each poll of the function takes a lock, and all lanes of a group learn how that went.
static bool only_tries_group_locks(const map *polling, LLVMValueRef function) {
    SCOPED(flow_graph) flow = flow_of(function, FLOW_FORWARD);
    each_instruction(next, function)
        if (is_poll_in(polling, next) && (!takes_lock(next) || decides_repeat(&flow, next, false)))
            return false;
    return true;
}

// Lanes in step branch on volatile values all the time, so a volatile load must do more to count.
static spin_kind kind_of_spin(const flow_graph *flow, const map *polling, LLVMValueRef poll) {
    bool is_volatile = LLVMIsALoadInst(poll) && !LLVMIsAtomic(poll);
    if (is_fence(poll))
        return repeats(poll, ONLY_READS) ? ANY_SPIN : NO_SPIN;
    bool is_direct = !is_volatile && repeats(poll, 0) && decides_branch(poll);
    if (!is_direct && !(repeats(poll, FOLLOWS_INDICES) && decides_repeat(flow, poll, true)))
        return may_await_groups(poll) ? AMONG_GROUPS : NO_SPIN;
    bool is_group_lock = ir_callee(poll)
                             ? only_tries_group_locks(polling, ir_callee(poll))
                             : !is_direct && takes_lock(poll) && !decides_repeat(flow, poll, false);
    return is_group_lock ? GROUP_LOCK : ANY_SPIN;
}

static bool has_barrier_in_loop(LLVMValueRef function) {
    each_instruction(next, function)
        if (ir_calls(next, LIB_WORK_GROUP_BARRIER) && repeats(next, CROSSES_BARRIERS))
            return true;
    return false;
}

// Any other loop that a poll may end can still be a wait. Across a barrier, the poll's result may
// reach the loop's test through local memory.
static spin_kind kind_of_search(const flow_graph *flow, LLVMValueRef poll) {
    unsigned rules = ANY_ADDRESS | CROSSES_BARRIERS;
    if (is_fence(poll) || !LLVMGetFirstUse(poll) || !repeats(poll, rules))
        return NO_SPIN;
    if (!decides_cycle(flow, poll, true, rules))
        return !is_in_local_memory(poll) && has_barrier_in_loop(ir_function_of(poll)) ? SEARCH
                                                                                      : NO_SPIN;
    SCOPED(worklist) own = find_dependents(flow, poll, false, rules);
    return !ir_callee(poll) && search_may_await_lanes(flow, poll, &own.items) ? LANE_SEARCH
                                                                              : SEARCH;
}

static spin_kind kind_of_poll(const flow_graph *flow, const map *polling, LLVMValueRef poll) {
    if (!is_poll_in(polling, poll) && !LLVMIsAAtomicCmpXchgInst(poll) && !is_fence(poll))
        return NO_SPIN;
    spin_kind kind = kind_of_spin(flow, polling, poll);
    return kind == NO_SPIN ? kind_of_search(flow, poll) : kind;
}

static bool may_poll(LLVMValueRef instruction) {
    return polls(instruction) || LLVMIsAAtomicCmpXchgInst(instruction) ||
           (LLVMIsAAtomicRMWInst(instruction) && LLVMGetFirstUse(instruction));
}

static bool may_poll_or_fence(LLVMValueRef instruction) {
    return may_poll(instruction) || is_fence(instruction);
}

static spin_kind kind_in(const spin_polls *found, LLVMValueRef poll) {
    return (spin_kind)(uintptr_t)map_get(&found->set, poll);
}

static void note_poll(spin_polls *found, LLVMValueRef poll, spin_kind kind, spin_kind least) {
    found->worst = kind > found->worst ? kind : found->worst;
    if (kind >= least && kind > kind_in(found, poll))
        map_put(&found->set, poll, (void *)(uintptr_t)kind);
}

// Finds the polls of loops that are at least of this kind, and the calls that poll there.
static spin_polls find_spins(LLVMModuleRef module, spin_kind least) {
    spin_polls found = {0};
    SCOPED(worklist) polling = reach_find_functions(module, polls),
                     suspects = reach_find_functions(module, may_poll_or_fence);
    each_item(LLVMValueRef, function, &suspects.items) {
        SCOPED(flow_graph) flow = flow_of(function, FLOW_FORWARD);
        each_instruction(next, function)
            note_poll(&found, next, kind_of_poll(&flow, &polling.set, next), least);
    }
    return found;
}

bool has_spin_loop(LLVMModuleRef module) {
    SCOPED(spin_polls) found = find_spins(module, GROUP_LOCK);
    return found.worst >= GROUP_LOCK;
}

static list list_matching(const ir *code, bool (*matches)(LLVMValueRef)) {
    list found = {0};
    each_in_module(next, code->module)
        if (matches(next))
            list_add(&found, next);
    return found;
}

bool has_fence(const ir *code) {
    SCOPED(list) found = list_matching(code, is_fence);
    return found.count > 0;
}

static LLVMModuleRef optimized_copy(const compilation *compile, const list *originals) {
    const ir *code = &compile->code;
    for (size_t i = 0; i < originals->count; i++)
        ir_set_node(code, originals->items[i], ORIGINAL,
                    &(LLVMMetadataRef){LLVMValueAsMetadata(ir_i64(code, i))}, 1);
    LLVMModuleRef copy = LLVMCloneModule(code->module);
    each_item(LLVMValueRef, original, originals)
        ir_set_metadata(code, original, ORIGINAL, NULL);
    ir_run_passes(copy, "cgscc(inline,function(sroa,early-cse,simplifycfg)),globaldce",
                  compile->machine);
    return copy;
}

// A spin that has no original, such as a call, may stand for any of them but a fence.
spin_polls find_spin_polls(const compilation *compile, spin_kind least) {
    spin_polls found = {0};
    SCOPED(list) originals = list_matching(&compile->code, may_poll_or_fence);
    if (!originals.count)
        return found;
    LLVMModuleRef copy = optimized_copy(compile, &originals);
    SCOPED(spin_polls) copied = find_spins(copy, least);
    each_in_module(spin, copy) {
        spin_kind kind = kind_in(&copied, spin);
        LLVMValueRef tag = kind ? ir_metadata(&compile->code, spin, ORIGINAL) : NULL;
        if (tag)
            note_poll(&found, originals.items[LLVMConstIntGetZExtValue(LLVMGetOperand(tag, 0))],
                      kind, least);
        for (size_t i = 0; kind && !tag && i < originals.count; i++)
            if (!is_fence(originals.items[i]))
                note_poll(&found, originals.items[i], kind, least);
    }
    LLVMDisposeModule(copy);
    return found;
}

void spin_polls_free(spin_polls *found) {
    map_free(&found->set);
}

void mark_spins(ir *code, const spin_polls *spins) {
    each_in_module(poll, code->module) {
        if (!map_get(&spins->set, poll))
            continue;
        ir_before(code, poll);
        ir_call_named(code, LIB_SPIN, code->void_type, NULL, 0);
    }
}

// A sub-group may hold one lock while it takes another, so it seldom yields. Nor does a search,
// which is unlikely to be a wait.
void hook_polls(ir *code, const spin_polls *spins) {
    static const uint32_t polls_per_turn[] = {[SEARCH] = 4096,
                                              [AMONG_GROUPS] = 64,
                                              [GROUP_LOCK] = 1024,
                                              [LANE_SEARCH] = 4096,
                                              [ANY_SPIN] = 64};
    each_in_module(poll, code->module) {
        if (!kind_in(spins, poll))
            continue;
        ir_before(code, poll);
        LLVMValueRef counts[] = {ir_i32(code, 1),
                                 ir_i32(code, polls_per_turn[kind_in(spins, poll)])};
        ir_call_named(code, HOOK_POLL, code->void_type, counts, LENGTH(counts));
    }
}

static void yield_before(ir *code, LLVMValueRef poll) {
    ir_before(code, poll);
    LLVMValueRef item = ir_call_named(code, BUILTIN_ITEM, code->pointer, NULL, 0),
                 counter = ir_at(code, item, offsetof(fiber_item, polls));
    LLVMValueRef count =
        ir_apply_const(code, LLVMAdd, ir_load(code, code->i32, counter, sizeof(uint32_t)), 1);
    ir_store(code, count, counter, sizeof(uint32_t));
    LLVMValueRef is_due = ir_compare_const(
        code, LLVMIntEQ, ir_apply_const(code, LLVMURem, count, POLLS_PER_YIELD), 0);
    LLVMValueRef reason = ir_at(code, item, offsetof(fiber_item, reason));
    ir_store(code, ir_i32(code, YIELD_TURN), reason, sizeof(yield_reason));
    LLVMValueRef yield = ir_call_named(code, HOOK_YIELD, code->void_type, &item, 1);
    ir_before(code, poll);
    ir_make_conditional(code, is_due, yield, poll);
}

// Any atomic whose result is used may be a poll. Inlining shows which are not, and a work-item must
// not yield before those: all others would find the semaphore taken that it is about to give back.
void yield_in_spin_loops(compilation *compile) {
    ir_run_passes(compile->code.module, "cgscc(inline)", compile->machine);
    SCOPED(list) found = list_matching(&compile->code, may_poll);
    each_item(LLVMValueRef, poll, &found)
        yield_before(&compile->code, poll);
    if (found.count)
        add_context_parameters(compile);
}

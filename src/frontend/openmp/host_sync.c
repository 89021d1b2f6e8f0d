// Sinks the host's wait for a target region to the first point where it could observe the region.
//
// A launch with a wait takes a GPU several times as long as one that is queued behind another. So
// a region may be left running while its thread only computes with variables that do not escape,
// and starts more regions or updates. Anything else, such as reading a clock, is an observer and
// waits first. A plain access to other memory waits only if libferry finds that the region may
// reach the host's memory.
#include "compiler/ir/flow.h"
#include "compiler/ir/rebuild.h"
#include "compiler/libc/libc.h"
#include "frontend/common/waits.h"
#include "frontend/openmp/openmp.h"

#include <string.h>

// Each of clang's calls has a counterpart that may return without waiting.
static const struct construct_entry {
    const char *waiting, *starting;
} entries[] = {
    {"__tgt_target_kernel", RUNTIME_START_REGION},
    {"__tgt_target_data_update_mapper", RUNTIME_START_UPDATE},
};

// An address is stored in a construct's map array, and that array's in the launch's arguments.
enum { MAX_LIST_DEPTH = 2, MAX_CALL_DEPTH = 4 };

typedef struct planner {
    ir *code;
    map bodies; // from each function that launches to its body, which may return without waiting
    bool trusts_memory; // no region can reach what a plain load or store does
    map answers[2];     // by that, from variables and functions to whether they are unobservable
} planner;

static char yes, no;

static bool is_bookkeeping(LLVMValueRef call) {
    return ir_calls(call, "llvm.lifetime.") || ir_calls(call, "llvm.stack") ||
           ir_calls(call, "__kmpc_global_thread_num");
}

// Iterative programs swap their two arrays between regions. This is std::swap() of pointers or of a
// fundamental type, in libstdc++, which touches only its arguments.
static bool is_swap(LLVMValueRef call) {
    static const char name[] = "_ZSt4swapI";
    return ir_calls(call, name) && strchr("Pdfijlmxy", ir_name(ir_callee(call))[strlen(name)]);
}

// Tests that the address escapes only to libferry. No array that contains it may be loaded from.
static bool never_escapes(LLVMValueRef address, unsigned list_depth) {
    each_user(user, address) {
        bool is_safe =
            is_bookkeeping(user) || ir_calls(user, "__tgt_target_") ||
            ir_calls(user, RUNTIME_START_REGION) || ir_calls(user, RUNTIME_START_UPDATE) ||
            (!list_depth && (LLVMIsALoadInst(user) || LLVMIsAMemIntrinsic(user) || is_swap(user)));
        if (LLVMIsAGetElementPtrInst(user)) {
            is_safe = never_escapes(user, list_depth);
        } else if (LLVMIsAStoreInst(user)) {
            LLVMValueRef array = LLVMIsAAllocaInst(ir_base_of(LLVMGetOperand(user, 1)));
            is_safe = LLVMGetOperand(user, 0) != address || (array && list_depth < MAX_LIST_DEPTH &&
                                                             never_escapes(array, list_depth + 1));
        }
        if (!is_safe)
            return false;
    }
    return true;
}

// Another file may take the address of a global number or pointer, but no device could use that.
static bool is_own_global(LLVMValueRef value) {
    return LLVMIsAGlobalVariable(value) &&
           (ir_is_internal(value) ||
            (LLVMGetTypeKind(LLVMGlobalGetValueType(value)) != LLVMArrayTypeKind &&
             LLVMGetTypeKind(LLVMGlobalGetValueType(value)) != LLVMStructTypeKind));
}

static bool is_private(planner *plan, LLVMValueRef pointer) {
    LLVMValueRef base = ir_base_of(pointer);
    if (plan->trusts_memory || (LLVMIsAGlobalVariable(base) && LLVMIsGlobalConstant(base)))
        return true;
    if (!LLVMIsAAllocaInst(base) && !is_own_global(base))
        return false;
    if (!map_get(&plan->answers[plan->trusts_memory], base))
        map_put(&plan->answers[plan->trusts_memory], base, never_escapes(base, 0) ? &yes : &no);
    return map_get(&plan->answers[plan->trusts_memory], base) == &yes;
}

// Tests whether a call runs this definition, or one that is equivalent to it.
static bool is_known(LLVMValueRef function) {
    LLVMLinkage linkage = LLVMGetLinkage(function);
    return !LLVMIsDeclaration(function) &&
           (ir_is_internal(function) || linkage == LLVMExternalLinkage ||
            linkage == LLVMLinkOnceODRLinkage || linkage == LLVMWeakODRLinkage);
}

static bool is_unobservable(planner *plan, LLVMValueRef instruction, unsigned depth);

static bool is_unobservable_function(planner *plan, LLVMValueRef function, unsigned depth) {
    if (!map_get(&plan->answers[plan->trusts_memory], function)) {
        map_put(&plan->answers[plan->trusts_memory], function, &no);
        if (!is_known(function) || depth > MAX_CALL_DEPTH)
            return false;
        each_instruction(next, function)
            if (!LLVMIsAReturnInst(next) && !is_unobservable(plan, next, depth))
                return false;
        map_put(&plan->answers[plan->trusts_memory], function, &yes);
    }
    return map_get(&plan->answers[plan->trusts_memory], function) == &yes;
}

static bool is_unobservable_call(planner *plan, LLVMValueRef call, unsigned depth) {
    if (!LLVMIsAMemIntrinsic(call) && !is_swap(call) && !math_function_of(call))
        return is_bookkeeping(call) || is_unobservable_function(plan, ir_callee(call), depth + 1);
    for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++) {
        LLVMValueRef argument = LLVMGetOperand(call, i);
        if (LLVMTypeOf(argument) == plan->code->pointer && !is_private(plan, argument))
            return false;
    }
    return true;
}

static bool is_unobservable(planner *plan, LLVMValueRef instruction, unsigned depth) {
    if (is_pure(instruction))
        return true;
    if (ir_callee(instruction))
        return is_unobservable_call(plan, instruction, depth);
    if (LLVMIsALoadInst(instruction) || LLVMIsAStoreInst(instruction))
        return !LLVMIsAtomic(instruction) && !LLVMGetVolatile(instruction) &&
               is_private(plan, ir_address_of(instruction));
    return only_steers(instruction);
}

// Nothing can follow such a call.
static bool is_forced_tail_call(LLVMValueRef instruction) {
    return LLVMIsACallInst(instruction) &&
           LLVMGetTailCallKind(instruction) == LLVMTailCallKindMustTail;
}

static bool launches(const planner *plan, LLVMValueRef instruction) {
    LLVMValueRef callee = ir_callee(instruction);
    return callee && map_get(&plan->bodies, callee) && !is_forced_tail_call(instruction);
}

static bool is_launch(void *plan, LLVMValueRef instruction) {
    return launches(plan, instruction);
}

static bool may_overlap(void *plan, LLVMValueRef instruction) {
    return is_unobservable(plan, instruction, 0);
}

// Each launch then calls a body, which may return without waiting.
static void defer_waits(planner *plan, LLVMValueRef function, bool is_body) {
    wait_rules rules = {plan->code, RUNTIME_FINISH_REGIONS, is_launch, may_overlap, plan};
    plan->trusts_memory = true;
    place_waits(&rules, function, is_body);
    rules.wait = RUNTIME_SETTLE_MEMORY;
    plan->trusts_memory = false;
    place_waits(&rules, function, is_body);
    each_instruction(call, function)
        if (launches(plan, call))
            LLVMSetOperand(call, (unsigned)LLVMGetNumOperands(call) - 1,
                           map_get(&plan->bodies, ir_callee(call)));
}

static bool may_change(LLVMValueRef function) {
    return is_known(function) && !ir_attribute(function, IR_FUNCTION, "optnone") &&
           !ir_attribute(function, IR_FUNCTION, "presplitcoroutine");
}

static bool has_computed_goto(LLVMValueRef function) {
    each_block(block, function)
        if (LLVMIsAIndirectBrInst(LLVMGetBasicBlockTerminator(block)))
            return true;
    return false;
}

static bool can_split_off_body(LLVMValueRef function) {
    each_user(user, function)
        if (ir_callee(user) == function)
            return !LLVMIsFunctionVarArg(LLVMGlobalGetValueType(function)) &&
                   !has_computed_goto(function);
    return false;
}

static void call_directly_if_it_is(ir *code, LLVMValueRef call, LLVMValueRef launcher) {
    LLVMValueRef after = LLVMGetNextInstruction(call), direct = LLVMInstructionClone(call);
    LLVMSetOperand(direct, (unsigned)LLVMGetNumOperands(call) - 1, launcher);
    ir_before(code, call);
    LLVMValueRef is_same = ir_compare(code, LLVMIntEQ, LLVMGetCalledValue(call), launcher);
    LLVMInsertIntoBuilder(code->builder, direct);
    LLVMBasicBlockRef test = ir_split_before(code, direct), same = ir_split_before(code, call),
                      other = ir_split_before(code, after);
    LLVMBuildBr(code->builder, LLVMGetInstructionParent(after));
    ir_at_end(code, same);
    LLVMBuildBr(code->builder, LLVMGetInstructionParent(after));
    ir_at_end(code, test);
    LLVMBuildCondBr(code->builder, is_same, same, other);
}

// A function that is handed a launcher, as a timing loop is, probably calls it through the pointer.
// Such a call tests for that, and then is a direct one.
static void promote_indirect_calls(ir *code, LLVMValueRef launcher) {
    SCOPED(worklist) calls = {0};
    LLVMTypeRef type = LLVMGlobalGetValueType(launcher);
    each_user(user, launcher) {
        LLVMValueRef taker = ir_callee(user);
        if (!taker || taker == launcher || !may_change(taker) || has_computed_goto(taker))
            continue;
        each_instruction(next, taker)
            if (LLVMIsACallInst(next) && ir_is_indirect_call(next) && !LLVMGetFirstUse(next) &&
                LLVMGetCalledFunctionType(next) == type && !is_forced_tail_call(next))
                worklist_add(&calls, next);
    }
    each_item(LLVMValueRef, call, &calls.items)
        call_directly_if_it_is(code, call, launcher);
}

// Adds the functions that call a launcher: to the launchers if they can have a body, and otherwise
// to the callers.
static void find_callers(ir *code, list *launchers, list *callers) {
    SCOPED(map) seen = {0};
    each_item(LLVMValueRef, launcher, launchers)
        each_user(call, launcher) {
            LLVMValueRef caller = ir_callee(call) == launcher ? ir_function_of(call) : NULL;
            if (!caller || !may_change(caller) || !map_add(&seen, caller))
                continue;
            promote_indirect_calls(code, caller);
            list_add(can_split_off_body(caller) ? launchers : callers, caller);
        }
}

void sink_host_sync(ir *code) {
    planner plan = {.code = code};
    SCOPED(list) launchers = {0}, callers = {0};
    for (const struct construct_entry *next = entries; next < entries + LENGTH(entries); next++) {
        LLVMValueRef entry = LLVMGetNamedFunction(code->module, next->waiting);
        if (!entry)
            continue;
        map_put(&plan.bodies, entry,
                LLVMAddFunction(code->module, next->starting, LLVMGlobalGetValueType(entry)));
        list_add(&launchers, entry);
    }
    size_t first = launchers.count;
    find_callers(code, &launchers, &callers);
    // Each launcher keeps its name as a wrapper, which calls the body and then waits.
    for (size_t i = first; i < launchers.count; i++) {
        LLVMValueRef wrapper = launchers.items[i];
        map_put(&plan.bodies, wrapper, split_off_body(code, wrapper));
        wait_before(code, RUNTIME_FINISH_REGIONS,
                    LLVMGetLastInstruction(LLVMGetEntryBasicBlock(wrapper)));
    }
    for (size_t i = first; i < launchers.count; i++)
        defer_waits(&plan, map_get(&plan.bodies, launchers.items[i]), true);
    each_item(LLVMValueRef, caller, &callers)
        defer_waits(&plan, caller, false);
    each_call(wait, code, RUNTIME_SETTLE_MEMORY)
        if (ir_calls(LLVMGetNextInstruction(wait), RUNTIME_FINISH_REGIONS))
            LLVMInstructionEraseFromParent(wait);
    map_free(&plan.bodies);
    map_free(&plan.answers[false]);
    map_free(&plan.answers[true]);
}

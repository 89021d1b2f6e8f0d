// Finds out whether a parallel region could tell one thread from several, without asking for them.
//
// A region cannot tell if it consists of worksharing loops and `single` blocks with barriers
// between them, and its loops update no variable that is the same for all threads. A wrong answer
// costs only speed, or hides a bug of the program's.
#include "compiler/ir/flow.h"
#include "compiler/openmp/openmp.h"

enum { MAX_FORMULA_DEPTH = 12 };

// Where a thread is. A loop is pending from its end until the next barrier.
typedef enum place { OUTSIDE = 1, PENDING, IN_LOOP } place;

typedef struct walk {
    worklist writers;   // the functions that may write to more than their own variables
    list loads, stores; // in loops, at addresses that are the same in all threads
    unsigned locks;
    bool has_effects; // for each thread, or between loops that may overlap
} walk;

static bool is_private(LLVMValueRef pointer) {
    SCOPED(list) origins = ir_origins_of(pointer);
    each_item(LLVMValueRef, origin, &origins) {
        LLVMValueRef base = ir_base_of(ir_stored_value(origin));
        if (!LLVMIsAAllocaInst(base) && !ir_calls(base, MARK_OMP_SHARED_VARIABLE))
            return false;
    }
    return true;
}

static bool writes_shared(LLVMValueRef instruction) {
    return (LLVMIsAStoreInst(instruction) || LLVMIsAMemIntrinsic(instruction) ||
            LLVMIsAAtomicRMWInst(instruction) || LLVMIsAAtomicCmpXchgInst(instruction)) &&
           !is_private(ir_address_of(instruction));
}

// A constructor of a private copy writes, but only to that copy.
static bool has_effect(const walk *state, LLVMValueRef instruction) {
    LLVMValueRef callee = ir_callee(instruction);
    if (!callee || LLVMIsDeclaration(callee))
        return writes_shared(instruction) || ir_calls(instruction, "vprintf") ||
               ir_calls(instruction, "put") || ir_calls(instruction, LIB_OMP_RUN_TASK);
    return map_get(&state->writers.set, callee) &&
           !(LLVMCountParams(callee) &&
             ir_is_kind(LLVMGetOperand(instruction, 0), LLVMPointerTypeKind) &&
             is_private(LLVMGetOperand(instruction, 0)));
}

// Whether both values are the same formula over the region's captures.
static bool is_common(LLVMValueRef one, LLVMValueRef other, unsigned depth) {
    one = ir_stored_value(one), other = ir_stored_value(other);
    if (!LLVMIsAInstruction(one))
        return one == other;
    if (depth == MAX_FORMULA_DEPTH || !(is_pure(one) || LLVMIsALoadInst(one)) ||
        !ir_has_opcode(other, LLVMGetInstructionOpcode(one)) ||
        LLVMGetNumOperands(one) != LLVMGetNumOperands(other))
        return false;
    for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(one); i++)
        if (!is_common(LLVMGetOperand(one, i), LLVMGetOperand(other, i), depth + 1))
            return false;
    return true;
}

static void note_access(walk *state, LLVMValueRef access) {
    if (ir_is_load_or_store(access) && !LLVMIsAtomic(access) && !state->locks &&
        is_common(ir_address_of(access), ir_address_of(access), 0))
        list_add(LLVMIsALoadInst(access) ? &state->loads : &state->stores, access);
}

static place step(walk *state, LLVMValueRef next, place at) {
    state->locks += ir_calls(next, "omp_set_lock");
    state->locks -= state->locks && ir_calls(next, "omp_unset_lock");
    if (ir_calls(next, LIB_OMP_STATIC_FOR) || ir_calls(next, LIB_OMP_DYNAMIC_FOR) ||
        ir_calls(next, LIB_OMP_SINGLE)) {
        state->has_effects |= at == PENDING;
        return ir_calls(next, LIB_OMP_SINGLE) ? PENDING : IN_LOOP;
    }
    if (ir_calls(next, MARK_OMP_LOOP_END))
        return PENDING;
    if (at == IN_LOOP)
        note_access(state, next);
    else
        state->has_effects |= has_effect(state, next);
    return at == PENDING && ir_calls(next, LIB_OMP_BARRIER) ? OUTSIDE : at;
}

// One thread runs a `single`, combines a reduction or has the last iteration.
static bool selects_one_thread(LLVMValueRef jump) {
    LLVMValueRef test =
        LLVMIsABranchInst(jump) && LLVMIsConditional(jump) ? LLVMGetCondition(jump) : NULL;
    LLVMValueRef flag = LLVMIsAICmpInst(test) ? LLVMGetOperand(test, 0) : NULL;
    if (!LLVMIsALoadInst(flag))
        return ir_calls(flag, LIB_OMP_SINGLE) || ir_calls(flag, OMP_REDUCE_PREFIX);
    each_user(user, ir_address_of(flag))
        if (ir_calls(user, LIB_OMP_STATIC_FOR) || ir_calls(user, LIB_OMP_NEXT_CHUNK))
            return true;
    return false;
}

// The blocks are in source order, so each comes after one of its predecessors.
static void walk_region(walk *state, LLVMValueRef region) {
    SCOPED(map) places = {0};
    map_put(&places, LLVMGetEntryBasicBlock(region), (void *)OUTSIDE);
    each_block(block, region) {
        place at = (place)(uintptr_t)map_get(&places, block);
        if (!at)
            continue;
        each_in_block(next, block)
            at = step(state, next, at);
        LLVMValueRef jump = LLVMGetBasicBlockTerminator(block);
        for (unsigned i = selects_one_thread(jump); i < LLVMGetNumSuccessors(jump); i++)
            if ((uintptr_t)map_get(&places, LLVMGetSuccessor(jump, i)) < at)
                map_put(&places, LLVMGetSuccessor(jump, i), (void *)(uintptr_t)at);
    }
}

static bool updates_common_variable(const walk *state) {
    each_item(LLVMValueRef, store, &state->stores)
        each_item(LLVMValueRef, load, &state->loads)
            if (is_common(ir_address_of(store), ir_address_of(load), 0))
                return true;
    return false;
}

static bool writes_or_prints(LLVMValueRef instruction) {
    return has_effect(&(walk){0}, instruction) || ir_calls(instruction, MARK_OMP_LOOP_END);
}

// `ordered` and `sections` may update a variable without a race.
thread_effects find_thread_effects(ir *code, const list *regions) {
    walk state = {.writers = reach_find_functions(code->module, writes_or_prints)};
    thread_effects found = {0};
    each_item(LLVMValueRef, parallel, regions) {
        SCOPED(reach) reached = reach_of(body_of(parallel));
        state.loads.count = state.stores.count = state.locks = 0;
        walk_region(&state, body_of(parallel));
        found.may_race |= !reach_has(&reached, LIB_OMP_ORDERED) &&
                          !reach_has(&reached, MARK_OMP_SECTIONS) &&
                          updates_common_variable(&state);
    }
    found.are_visible = found.may_race || state.has_effects;
    worklist_free(&state.writers);
    list_free(&state.loads);
    list_free(&state.stores);
    return found;
}

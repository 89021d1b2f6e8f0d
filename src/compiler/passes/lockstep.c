// Keeps the lanes of a sub-group in step around volatile accesses and fences, on the host. Code
// for GPUs relies on that, as in the last rounds of a reduction:
//
//     if (lane < 16) { cells[lane] += cells[lane + 16]; cells[lane] += cells[lane + 8]; ... }
//
// Vectors are in step by nature, and only the optimizer must be kept from parting them. Fibers wait
// for each other at steps, which are numbered in the order of the source. Both need the blocks in
// the order that clang gave them.
#include "compiler/ir/flow.h"
#include "compiler/passes/passes.h"
#include "compiler/vectorize/vectorize.h"
#include "format/fibers.h"

// The copies of a struct keep what they say of its alignment.
enum { LARGEST_ALIGNMENT = 256 };

static bool is_private(LLVMValueRef pointer) {
    return LLVMIsAAllocaInst(ir_strip_offsets(pointer));
}

static bool is_volatile_copy(LLVMValueRef instruction) {
    return LLVMIsAMemIntrinsic(instruction) && !ir_is_constant(LLVMGetOperand(instruction, 3), 0);
}

static bool is_shared_volatile(LLVMValueRef access) {
    if (ir_is_load_or_store(access))
        return LLVMGetVolatile(access) && !LLVMIsAtomic(access) &&
               !is_private(ir_address_of(access));
    return is_volatile_copy(access) &&
           (!is_private(ir_address_of(access)) ||
            (!LLVMIsAMemSetInst(access) && !is_private(LLVMGetOperand(access, 1))));
}

// A fence publishes what all lanes have written before it, as when one of them then opens a lock.
static bool is_volatile_or_fence(LLVMValueRef instruction) {
    return is_shared_volatile(instruction) || LLVMIsAFenceInst(instruction) ||
           ir_calls(instruction, LIB_ATOMIC_FENCE);
}

// The warp functions that take no mask expect the lanes on a path to arrive together.
static bool asks_for_active_lanes(LLVMValueRef instruction) {
    return ir_calls(instruction, WARP_PREFIX "active_");
}

bool relies_on_lockstep(const ir *code) {
    each_in_module(next, code->module)
        if (is_shared_volatile(next) || asks_for_active_lanes(next))
            return true;
    return false;
}

// All lanes must have read a struct before any writes it, so a copy goes through a variable.
static void split_copies(const ir *code) {
    each_in_module(copy, code->module) {
        if (!is_volatile_copy(copy) || LLVMIsAMemSetInst(copy) || is_private(ir_address_of(copy)) ||
            is_private(LLVMGetOperand(copy, 1)) || !LLVMIsAConstantInt(LLVMGetOperand(copy, 2)))
            continue;
        LLVMValueRef variable =
            ir_entry_alloca(code, ir_function_of(copy),
                            LLVMArrayType2(code->i8, ir_int_at(copy, 2)), LARGEST_ALIGNMENT);
        LLVMValueRef source = LLVMGetOperand(copy, 1), first = LLVMInstructionClone(copy);
        ir_before(code, copy);
        LLVMSetOperand(first, 0, ir_to_space(code, variable, ir_space_of(ir_address_of(copy))));
        LLVMSetOperand(copy, 1, ir_to_space(code, variable, ir_space_of(source)));
        LLVMInsertIntoBuilder(code->builder, first);
    }
}

// Vectors

// The optimizer copies no block with a convergent call, so it cannot thread a jump through it.
static void pin_before(const ir *code, LLVMValueRef instruction) {
    while (LLVMIsAPHINode(instruction))
        instruction = LLVMGetNextInstruction(instruction);
    ir_before(code, instruction);
    ir_add_call_attribute(
        code, ir_call(code, ir_intrinsic(code, LOCKSTEP_MARKER, NULL, 0), NULL, 0), "convergent");
}

// Joins are pinned too, or `if (a) write; if (!a) read;` would become one branch, with no order.
static void pin_function(ir *code, LLVMValueRef function, const map *stepping) {
    layout blocks = layout_of(code, function);
    bool has_stepped = false;
    for (size_t i = 0; i < blocks.count; i++) {
        const layout_block *next = &blocks.at[i];
        if (has_stepped && next->first_predecessor < next->last_predecessor &&
            next->last_predecessor < i)
            pin_before(code, LLVMGetFirstInstruction(next->block));
        each_in_block(instruction, next->block) {
            if (is_volatile_or_fence(instruction))
                pin_before(code, instruction);
            has_stepped |= is_volatile_or_fence(instruction) || ir_is_indirect_call(instruction) ||
                           (ir_callee(instruction) && map_get(stepping, ir_callee(instruction)));
        }
    }
}

void keep_vectors_in_step(ir *code) {
    split_copies(code);
    SCOPED(worklist) stepping = reach_find_functions(code->module, is_volatile_or_fence);
    each_item(LLVMValueRef, function, &stepping.items)
        pin_function(code, function, &stepping.set);
}

// Fibers

typedef struct stepper {
    ir *code;
    bool (*needs_step)(LLVMValueRef instruction);
    const map *stepping; // functions
    const map *spins;
    uint32_t position; // of the latest step
    bool is_in_step;   // since that step, the lanes have neither branched nor shared anything
} stepper;

static void step_before(stepper *state, LLVMValueRef instruction, yield_reason reason) {
    const ir *code = state->code;
    if (state->is_in_step && reason == YIELD_STEP)
        return;
    ir_before(code, instruction);
    ir_call_named(code, LIB_STEP, code->void_type,
                  (LLVMValueRef[]){ir_i32(code, reason), ir_i32(code, ++state->position)}, 2);
    state->is_in_step = true;
}

static void descend_before(const ir *code, LLVMValueRef instruction, int32_t calls) {
    ir_before(code, instruction);
    ir_call_named(code, LIB_DESCEND, code->void_type,
                  &(LLVMValueRef){ir_i32(code, (uint32_t)calls)}, 1);
}

static bool may_share(LLVMValueRef instruction) {
    return ir_is_load_or_store(instruction)
               ? !is_private(ir_address_of(instruction))
               : LLVMIsACallInst(instruction) || LLVMIsAtomic(instruction);
}

static void add_steps_around(stepper *state, LLVMValueRef instruction) {
    LLVMValueRef after = LLVMGetNextInstruction(instruction), callee = ir_callee(instruction);
    bool is_access = state->needs_step(instruction), is_poll = map_get(state->spins, instruction);
    bool is_call = !is_access && (ir_is_indirect_call(instruction) ||
                                  (callee && map_get(state->stepping, callee)));
    if (asks_for_active_lanes(instruction))
        step_before(state, instruction, YIELD_ACTIVE);
    else if (is_access || is_call)
        step_before(state, instruction, is_poll ? YIELD_POLL : YIELD_STEP);
    state->is_in_step &= !is_access && !may_share(instruction);
    if (is_access)
        step_before(state, after, LLVMIsALoadInst(instruction) ? YIELD_STEP : YIELD_WROTE);
    if (is_call) {
        descend_before(state->code, instruction, 1);
        descend_before(state->code, after, -1);
    }
}

// Lanes also wait at the end of a loop that has steps, or some would run an iteration ahead.
static void add_steps(stepper *state, LLVMValueRef function) {
    SCOPED(map) starts = {0}; // from a block to one more than the position before it
    each_block(block, function) {
        map_put(&starts, block, (void *)((uintptr_t)state->position + 1));
        state->is_in_step = false;
        each_in_block(next, block)
            add_steps_around(state, next);
        each_successor(successor, block)
            if ((uintptr_t)map_get(&starts, successor) - 1 < state->position)
                step_before(state, LLVMGetBasicBlockTerminator(block), YIELD_STEP);
    }
}

void keep_fibers_in_step(ir *code, const map *spins, bool steps_at_fences) {
    split_copies(code);
    stepper state = {code, steps_at_fences ? is_volatile_or_fence : is_shared_volatile,
                     .spins = spins};
    SCOPED(worklist) stepping = reach_find_functions(code->module, state.needs_step);
    SCOPED(worklist) asking = reach_find_functions(code->module, asks_for_active_lanes);
    each_item(LLVMValueRef, function, &asking.items)
        worklist_add(&stepping, function);
    state.stepping = &stepping.set;
    each_item(LLVMValueRef, function, &stepping.items)
        add_steps(&state, function);
    each_in_module(poll, code->module) {
        if (!map_get(spins, poll) || is_shared_volatile(poll))
            continue;
        ir_before(code, poll);
        ir_call_named(code, LIB_SPIN, code->void_type, NULL, 0);
    }
}

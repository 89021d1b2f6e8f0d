// Implements generic mode, in which a team has serial code around its parallel regions.
//
// All work-items run the serial code, and so compute the same values and take the same branches.
// Only side effects are guarded: the main thread alone runs them, between two barriers. Unlike the
// state machine of LLVM's runtime, this keeps the team's scalars in registers and barriers uniform.
#include "compiler/ir/flow.h"
#include "compiler/openmp/openmp.h"

// A larger variable is shared even if each work-item could have a copy.
enum { MAX_COPIED_BYTES = 256 };

typedef struct guarder {
    compilation *compile;
    ir *code;
    map serial;  // the instructions outside all regions, and the outermost markers
    map guarded; // the instructions that only the main thread runs
    list local;  // the variables that were moved to local memory
    LLVMValueRef is_main_thread, barrier;
} guarder;

// Takes and returns the nesting depth of regions.
static uintptr_t find_serial_in_block(guarder *state, LLVMBasicBlockRef block, uintptr_t depth) {
    each_in_block(next, block) {
        depth -= ir_calls(next, REGION_ENDS);
        if (depth == 0)
            map_add(&state->serial, next);
        depth += ir_calls(next, REGION_BEGINS);
    }
    return depth;
}

// Serial code and a region can share only a block that traps, which then must get no barrier.
static void find_serial_code(guarder *state) {
    map_free(&state->serial);
    SCOPED(list) blocks = {0};
    SCOPED(map) depths = {0}; // region nesting depth at the start of a block, plus one
    list_add(&blocks, LLVMGetEntryBasicBlock(state->compile->entry));
    map_put(&depths, blocks.items[0], (void *)1);
    each_item(LLVMBasicBlockRef, block, &blocks) {
        if (LLVMIsAUnreachableInst(LLVMGetBasicBlockTerminator(block)))
            continue;
        uintptr_t depth =
            find_serial_in_block(state, block, (uintptr_t)map_get(&depths, block) - 1);
        each_successor(successor, block) {
            uintptr_t known = (uintptr_t)map_get(&depths, successor);
            if (!known)
                list_add(&blocks, successor);
            map_put(&depths, successor, (void *)larger(known, depth + 1));
        }
    }
    each_item(LLVMBasicBlockRef, block, &blocks)
        if (LLVMIsAUnreachableInst(LLVMGetBasicBlockTerminator(block)))
            find_serial_in_block(state, block, (uintptr_t)map_get(&depths, block) - 1);
}

// Returns the pointer through which a store, memcpy() or memset() writes, or NULL.
static LLVMValueRef written_pointer(LLVMValueRef instruction) {
    return LLVMIsAStoreInst(instruction) || LLVMIsAMemIntrinsic(instruction)
               ? ir_address_of(instruction)
               : NULL;
}

typedef struct usage {
    bool in_serial_code, written_in_region;
    bool escapes; // so that not all its accesses are known
} usage;

// Tests for a choice between addresses that is only read through, as the result of std::max() is.
static bool is_read_choice(LLVMValueRef pointer) {
    if (!LLVMIsAPHINode(pointer) && !LLVMIsASelectInst(pointer))
        return false;
    each_user(user, pointer)
        if (!LLVMIsALoadInst(user) || LLVMIsAtomic(user))
            return false;
    return true;
}

static void note_uses(const guarder *state, LLVMValueRef pointer, usage *found) {
    each_user(user, pointer) {
        if (LLVMIsAGetElementPtrInst(user) || is_read_choice(user)) {
            note_uses(state, user, found);
        } else if (!ir_calls(user, "llvm.lifetime.")) {
            bool is_serial = map_get(&state->serial, user);
            bool is_stored = LLVMIsAStoreInst(user) && LLVMGetOperand(user, 0) == pointer;
            found->in_serial_code |= is_serial;
            found->written_in_region |= !is_serial && written_pointer(user) == pointer;
            found->escapes |= is_stored || LLVMIsAtomic(user) ||
                              (!LLVMIsALoadInst(user) && !written_pointer(user));
        }
    }
}

static LLVMTypeRef team_variable_type(const ir *code, LLVMValueRef call) {
    return LLVMArrayType2(code->i8, ir_int_at(call, SHARED_BYTES));
}

// A variable that only serial code writes is the same in every work-item, so each can have a
// private copy. Promoting one to registers may reveal that another's address does not escape.
static void copy_team_variables(guarder *state) {
    ir *code = state->code;
    for (bool changed = true; changed;) {
        ir_run_passes(code->module, "function(sroa,early-cse)", NULL);
        find_serial_code(state);
        changed = false;
        each_call(call, code, MARK_OMP_SHARED_VARIABLE) {
            usage used = {0};
            note_uses(state, call, &used);
            LLVMTypeRef type = team_variable_type(code, call);
            if (map_get(&state->serial, call) && (used.escapes || used.written_in_region ||
                                                  ir_size_of(code, type) > MAX_COPIED_BYTES))
                continue;
            ir_replace(call, ir_entry_alloca(code, state->compile->entry, type,
                                             (unsigned)ir_int_at(call, SHARED_ALIGNMENT)));
            changed = true;
        }
    }
}

static LLVMValueRef add_local_variable(guarder *state, LLVMTypeRef type, unsigned alignment) {
    const ir *code = state->code;
    LLVMValueRef variable = ir_add_local_variable(code, "team", type, alignment);
    list_add(&state->local, variable);
    return LLVMConstAddrSpaceCast(variable, code->pointer);
}

// All work-items must see a guarded write through an unknown pointer. So each variable that serial
// code uses and whose address escapes moves to local memory.
static void share_variables(guarder *state) {
    ir_drop_lifetime_markers(state->compile->entry);
    each_instruction(next, state->compile->entry) {
        usage used = {0};
        if (LLVMIsAAllocaInst(next))
            note_uses(state, next, &used);
        if (ir_calls(next, MARK_OMP_SHARED_VARIABLE))
            ir_replace(next, add_local_variable(state, team_variable_type(state->code, next),
                                                (unsigned)ir_int_at(next, SHARED_ALIGNMENT)));
        else if (used.in_serial_code && used.escapes)
            ir_replace(next, add_local_variable(state, LLVMGetAllocatedType(next),
                                                LLVMGetAlignment(next)));
    }
}

// Every work-item runs intrinsics and builtins, and a call that aborts, since nothing may follow
// that. Only the heap hooks of `check` need a guard.
static bool is_for_each_item(LLVMValueRef call) {
    return ir_calls(call, "llvm.") || LLVMIsAUnreachableInst(LLVMGetNextInstruction(call)) ||
           (ir_calls(call, INTERNAL_PREFIX) && !ir_calls(call, HOOK_PREFIX));
}

// Other teams may change what an atomic or volatile load reads, so work-items could disagree on it.
static bool needs_guard(LLVMValueRef instruction) {
    LLVMValueRef target = written_pointer(instruction);
    if (target)
        return !LLVMIsAAllocaInst(ir_base_of(target)) &&
               !ir_calls(ir_base_of(target), BUILTIN_ITEM_STATE);
    if (LLVMIsACallInst(instruction))
        return !is_for_each_item(instruction) && may_write(instruction);
    return LLVMIsAtomic(instruction) ||
           (LLVMIsALoadInst(instruction) && LLVMGetVolatile(instruction));
}

// Extends a guard over the side effects that follow, and hoists the arithmetic between them.
static LLVMValueRef last_of_run(const ir *code, LLVMValueRef first) {
    LLVMValueRef last = first;
    while (!LLVMGetFirstUse(last)) {
        LLVMValueRef next = LLVMGetNextInstruction(last);
        if (needs_guard(next)) {
            last = next;
        } else if (is_pure(next)) {
            LLVMInstructionRemoveFromParent(next);
            ir_before(code, first);
            LLVMInsertIntoBuilder(code->builder, next);
        } else {
            break;
        }
    }
    return last;
}

// Returns the first instruction after the guard.
static LLVMValueRef guard(guarder *state, LLVMValueRef first) {
    const ir *code = state->code;
    LLVMValueRef last = last_of_run(code, first), after = LLVMGetNextInstruction(last);
    ir_before(code, after);
    LLVMValueRef rejoin = ir_call(code, state->barrier, NULL, 0);
    if (LLVMGetFirstUse(last)) {
        LLVMValueRef result = add_local_variable(state, LLVMTypeOf(last), 1);
        LLVMReplaceAllUsesWith(last, LLVMBuildLoad2(code->builder, LLVMTypeOf(last), result, ""));
        ir_before(code, rejoin);
        LLVMBuildStore(code->builder, last, result);
    }
    ir_before(code, first);
    ir_call(code, state->barrier, NULL, 0);
    for (LLVMValueRef next = first; next != rejoin; next = LLVMGetNextInstruction(next))
        map_add(&state->guarded, next);
    ir_make_conditional(code, state->is_main_thread, first, rejoin);
    return after;
}

DEFINE_PASS(guard_serial_code) {
    if (compile->result.traits.mode != MODE_GENERIC)
        return;
    ir *code = &compile->code;
    guarder state = {.compile = compile, .code = code};
    // A call that is not inlined needs a guard, unless it is known not to write.
    ir_run_passes(code->module, "cgscc(inline,function(sroa),function-attrs)", compile->machine);
    copy_team_variables(&state);
    share_variables(&state);
    list calls = ir_calls_of(code, GUARD_HELPERS);
    REQUIRE(calls.count == 1, "the marker that lower-openmp leaves in generic mode");
    LLVMValueRef helpers = calls.items[0];
    state.is_main_thread = LLVMGetOperand(helpers, 0);
    state.barrier = LLVMGetOperand(helpers, 1);
    LLVMInstructionEraseFromParent(helpers);

    find_serial_code(&state);
    for (LLVMValueRef next = ir_first_instruction(compile->entry); next;) {
        LLVMValueRef current = next;
        bool is_serial = map_get(&state.serial, current);
        next = ir_next_instruction(current);
        if (ir_calls(current, REGION_BEGINS) || ir_calls(current, REGION_ENDS)) {
            ir_before(code, current);
            if (is_serial)
                ir_call(code, state.barrier, NULL, 0);
            LLVMInstructionEraseFromParent(current);
        } else if (is_serial && needs_guard(current)) {
            next = guard(&state, current);
        }
    }
    remove_redundant_barriers(compile, state.barrier, &state.guarded);
    compile->target->place_local_variables(compile, &state.local);
    ir_run_passes(code->module, "always-inline,globaldce", compile->machine);
    list_free(&state.local);
    map_free(&state.serial);
    map_free(&state.guarded);
}

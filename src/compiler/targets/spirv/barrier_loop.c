// Gives a kernel's barriers the one shape that PoCL 7.1 compiles reliably. PoCL adds a barrier to
// the block that leaves a loop with barriers, even if only some work-items pass that block. It also
// keeps one copy for the whole group of what it wrongly takes to be uniform across a barrier.
//
// So the kernel becomes one loop, with an iteration for each barrier that it passes. Its values
// cross from one iteration to the next only in memory:
//
//     do {
//         is_running = false; barrier();
//         switch (resume_id) { /* runs up to the next barrier, and there sets is_running */ }
//         barrier(); repeats = is_running; barrier();
//     } while (repeats);
//
// A work-item that has returned or aborted stays in the loop, and does nothing.
#include "compiler/targets/spirv/spirv.h"

// Each higher number stands for the place after a barrier.
enum { FINISHED, AT_START };

typedef struct barrier_loop {
    LLVMValueRef resume_id, is_running; // a private and a local variable
    LLVMValueRef resume;                // the switch
    LLVMBasicBlockRef latch;
} barrier_loop;

// Moves the allocas to a new first block, and adds them to the set.
static void separate_variables(const ir *code, LLVMValueRef function, map *variables) {
    LLVMBasicBlockRef start = LLVMGetEntryBasicBlock(function);
    ir_at_end(code, LLVMInsertBasicBlockInContext(code->context, start, ""));
    each_in_block(next, start) {
        if (!LLVMIsAAllocaInst(next))
            continue;
        LLVMInstructionRemoveFromParent(next);
        LLVMInsertIntoBuilder(code->builder, next);
        map_add(variables, next);
    }
    LLVMBuildBr(code->builder, start);
}

static bool follows_store(LLVMValueRef load) {
    LLVMValueRef next = load;
    while (next && !(LLVMIsAStoreInst(next) && ir_address_of(next) == ir_address_of(load)))
        next = LLVMGetPreviousInstruction(next);
    return next != NULL;
}

// Searches backwards from the loads of a slot that reg2mem has made. A barrier ends its block.
static bool outlives_barrier(LLVMValueRef slot) {
    SCOPED(map) writing = {0};
    SCOPED(worklist) live = {0}; // the blocks at whose start the value is needed
    each_user(access, slot)
        if (LLVMIsAStoreInst(access))
            map_add(&writing, LLVMGetInstructionParent(access));
        else if (!follows_store(access))
            worklist_add(&live, LLVMGetInstructionParent(access));
    each_item(LLVMBasicBlockRef, block, &live.items) {
        each_user(jump, LLVMBasicBlockAsValue(block)) {
            LLVMValueRef last = LLVMGetPreviousInstruction(jump);
            if (last && is_group_barrier(last))
                return true;
            if (!map_get(&writing, LLVMGetInstructionParent(jump)))
                worklist_add(&live, LLVMGetInstructionParent(jump));
        }
    }
    return false;
}

// Volatile accesses keep PoCL's optimizer from putting a value back into a register.
static void pin_in_memory(LLVMValueRef slot) {
    each_user(access, slot)
        LLVMSetVolatile(access, true);
}

static void spill_across_barriers(const compilation *compile, const list *barriers) {
    SCOPED(map) variables = {0};
    separate_variables(&compile->code, compile->entry, &variables);
    each_item(LLVMValueRef, barrier, barriers)
        ir_start_block_at(&compile->code, LLVMGetNextInstruction(barrier));
    ir_run_function_passes(compile->entry, "reg2mem");
    each_in_block(slot, LLVMGetEntryBasicBlock(compile->entry))
        if (LLVMIsAAllocaInst(slot) && !map_get(&variables, slot) && outlives_barrier(slot))
            pin_in_memory(slot);
}

// Builds the loop with no case but the start. Returns its exit.
static LLVMBasicBlockRef build_loop(const compilation *compile, barrier_loop *loop,
                                    LLVMValueRef barrier) {
    const ir *code = &compile->code;
    LLVMBasicBlockRef first = LLVMGetEntryBasicBlock(compile->entry),
                      start = LLVMGetSuccessor(LLVMGetBasicBlockTerminator(first), 0),
                      header = LLVMInsertBasicBlockInContext(code->context, start, "");
    loop->latch = ir_add_block(code, compile->entry);
    LLVMBasicBlockRef end = ir_add_block(code, compile->entry);
    ir_redirect(code, first, header);
    ir_before(code, LLVMGetBasicBlockTerminator(first));
    ir_store(code, ir_i32(code, AT_START), loop->resume_id, sizeof(uint32_t));

    ir_at_end(code, header);
    ir_store(code, ir_i32(code, false), loop->is_running, sizeof(uint32_t));
    LLVMInsertIntoBuilder(code->builder, LLVMInstructionClone(barrier));
    LLVMValueRef resume_id = ir_load(code, code->i32, loop->resume_id, sizeof(uint32_t));
    ir_store(code, ir_i32(code, FINISHED), loop->resume_id, sizeof(uint32_t));
    loop->resume = LLVMBuildSwitch(code->builder, resume_id, loop->latch, 0);
    LLVMAddCase(loop->resume, ir_i32(code, AT_START), start);

    ir_at_end(code, loop->latch);
    LLVMInsertIntoBuilder(code->builder, LLVMInstructionClone(barrier));
    LLVMValueRef repeats = ir_load(code, code->i32, loop->is_running, sizeof(uint32_t));
    LLVMInsertIntoBuilder(code->builder, LLVMInstructionClone(barrier));
    LLVMBuildCondBr(code->builder, LLVMBuildIsNotNull(code->builder, repeats, ""), header, end);
    return end;
}

static void suspend_instead(const ir *code, const barrier_loop *loop, LLVMValueRef barrier) {
    LLVMValueRef jump = LLVMGetNextInstruction(barrier);
    LLVMValueRef resume_id = ir_i32(code, LLVMGetNumSuccessors(loop->resume));
    LLVMAddCase(loop->resume, resume_id, LLVMGetSuccessor(jump, 0));
    LLVMSetSuccessor(jump, 0, loop->latch);
    ir_before(code, jump);
    ir_store(code, resume_id, loop->resume_id, sizeof(uint32_t));
    ir_store(code, ir_i32(code, true), loop->is_running, sizeof(uint32_t));
    LLVMInstructionEraseFromParent(barrier);
}

// PoCL gives each work-item its own copy of a variable only if instructions on both sides of a
// barrier name the variable itself. So this reads each before the block's terminator.
static void read_variables(const compilation *compile, LLVMBasicBlockRef block) {
    const ir *code = &compile->code;
    ir_before(code, LLVMGetBasicBlockTerminator(block));
    each_in_block(variable, LLVMGetEntryBasicBlock(compile->entry))
        if (LLVMIsAAllocaInst(variable))
            LLVMSetVolatile(ir_load(code, code->i8, variable, 1), true);
}

void merge_barriers(compilation *compile) {
    ir *code = &compile->code;
    list barriers = ir_calls_of(code, CONTROL_BARRIER);
    if (!barriers.count)
        return;
    each_item(LLVMValueRef, barrier, &barriers)
        REQUIRE(ir_function_of(barrier) == compile->entry && is_group_barrier(barrier),
                "barriers of the whole group, in the entry");
    ir_drop_lifetime_markers(compile->entry);
    spill_across_barriers(compile, &barriers);
    barrier_loop loop = {
        .resume_id = ir_entry_alloca(code, compile->entry, code->i32, sizeof(uint32_t)),
        .is_running = ir_add_local_variable(code, "is_running", code->i32, sizeof(uint32_t))};
    LLVMBasicBlockRef end = build_loop(compile, &loop, barriers.items[0]);
    each_item(LLVMValueRef, barrier, &barriers)
        suspend_instead(code, &loop, barrier);
    each_block(block, compile->entry)
        if (block != end && LLVMGetNumSuccessors(LLVMGetBasicBlockTerminator(block)) == 0)
            ir_redirect(code, block, loop.latch);
    ir_at_end(code, end);
    LLVMBuildRetVoid(code->builder);
    pin_in_memory(loop.resume_id);
    ir_run_function_passes(compile->entry, "mem2reg");
    lower_to_byte_offsets(compile);
    read_variables(compile, LLVMGetEntryBasicBlock(compile->entry));
    read_variables(compile, end);
}

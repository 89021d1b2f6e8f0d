// Brings flang's tasks into the form of clang's, and follows addresses into them.
//
// A task's record starts with a pointer to a second record, which has the addresses of its shared
// variables. The task's routine takes the first record as its last parameter.
#include "frontend/fortran/fortran.h"

enum { ROUTINE_TASK = 1 };

// Flang keeps a taskloop's bounds elsewhere than clang. Its pattern is a task for all iterations.
static void run_taskloops_as_one_task(ir *code) {
    each_call(call, code, "__kmpc_taskloop") {
        LLVMValueRef operands[] = {LLVMGetOperand(call, 0), LLVMGetOperand(call, 1),
                                   LLVMGetOperand(call, 2)};
        ir_before(code, call);
        ir_call_named(code, "__kmpc_omp_task", code->i32, operands, LENGTH(operands));
        LLVMInstructionEraseFromParent(call);
    }
}

static void add_task_parameter(ir *code, LLVMValueRef old) {
    void *types[] = {code->i32, code->pointer};
    LLVMValueRef routine = move_body(code, old, &(list){types, .count = LENGTH(types)});
    LLVMReplaceAllUsesWith(LLVMGetParam(old, 0), LLVMGetParam(routine, 0));
    LLVMDeleteFunction(old);
}

// With a false `if` clause, the routine is also called directly. That call must go before it is
// inlined, since the marker that follows it runs the task.
void adapt_tasks(ir *code) {
    run_taskloops_as_one_task(code);
    each_call(allocation, code, ALLOC_TASK) {
        LLVMValueRef routine = LLVMGetOperand(allocation, TASK_ROUTINE);
        each_user(call, routine)
            if (ir_callee(call) == routine)
                LLVMInstructionEraseFromParent(call);
        if (LLVMCountParams(routine) == ROUTINE_TASK)
            add_task_parameter(code, routine);
    }
}

// Returns the task among whose shared addresses an access may lie, and sets its offset there.
static LLVMValueRef task_of_slot(const ir *code, LLVMValueRef access, int64_t *offset) {
    LLVMValueRef slot = ir_address_of(access), shared = LLVMIsALoadInst(ir_base_of(slot));
    return shared && constant_offset(code, slot, shared, offset) ? ir_address_of(shared) : NULL;
}

LLVMValueRef task_value_of_use(const ir *code, LLVMUseRef use) {
    int64_t stored = 0, loaded = 0;
    LLVMValueRef store = LLVMIsAStoreInst(LLVMGetUser(use)),
                 allocation = store && LLVMGetOperandUse(store, 0) == use
                                  ? task_of_slot(code, store, &stored)
                                  : NULL;
    if (!allocation || !ir_calls(allocation, ALLOC_TASK))
        return NULL;
    LLVMValueRef routine = LLVMGetOperand(allocation, TASK_ROUTINE);
    each_instruction(load, routine)
        if (LLVMIsALoadInst(load) &&
            task_of_slot(code, load, &loaded) == LLVMGetParam(routine, ROUTINE_TASK) &&
            loaded == stored)
            return load;
    return NULL;
}

static LLVMValueRef build_slot(const ir *code, LLVMValueRef task, uint64_t offset) {
    return ir_at(code, ir_load(code, code->pointer, task, sizeof(void *)), offset);
}

LLVMValueRef share_with_task(const ir *code, LLVMValueRef allocation, LLVMValueRef address) {
    LLVMValueRef routine = LLVMGetOperand(allocation, TASK_ROUTINE);
    each_use(use, address) {
        LLVMValueRef known = task_value_of_use(code, use);
        if (known && ir_function_of(known) == routine)
            return known;
    }
    uint64_t offset = round_up(ir_int_at(allocation, TASK_SHARED_BYTES), sizeof(void *));
    LLVMSetOperand(allocation, TASK_SHARED_BYTES, ir_i64(code, offset + sizeof(void *)));
    place_before(code, LLVMGetNextInstruction(allocation));
    ir_store(code, address, build_slot(code, allocation, offset), sizeof(void *));
    place_before(code, ir_first_instruction(routine));
    return ir_load(code, code->pointer,
                   build_slot(code, LLVMGetParam(routine, ROUTINE_TASK), offset), sizeof(void *));
}

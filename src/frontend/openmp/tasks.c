// Gives each task its memory on the stack, and names its routine in the marker that runs it, so
// that no call goes through a pointer.
#include "frontend/openmp/openmp.h"

// These are flags from libomp's kmp_tasking_flags_t.
enum { TASK_IS_FINAL = 0x2, TASK_HAS_DESTRUCTORS = 0x8 };

enum { MAX_TASK_ALIGNMENT = 64 };

// A struct's size is a multiple of its alignment, so the size's lowest set bit is alignment enough.
static LLVMValueRef allocate_bytes(const ir *code, LLVMValueRef allocation, unsigned operand) {
    uint64_t bytes = larger(ir_int_at(allocation, operand), 1);
    return ir_entry_alloca(code, ir_function_of(allocation), LLVMArrayType2(code->i8, bytes),
                           (unsigned)smaller(bytes & -bytes, MAX_TASK_ALIGNMENT));
}

// With `if(0)`, clang calls the routine directly. That call goes, as `complete_if0` runs the task.
void allocate_task(ir *code, translation *to) {
    each_use(use, to->call)
        if (ir_callee(LLVMGetUser(use)) == LLVMGetOperand(to->call, TASK_ROUTINE))
            LLVMInstructionEraseFromParent(LLVMGetUser(use));
    to->result = allocate_bytes(code, to->call, TASK_BYTES);
    ir_store(code, allocate_bytes(code, to->call, TASK_SHARED_BYTES), to->result, sizeof(void *));
}

// At each scheduling point an untied task stores the number of its next part, resubmits itself and
// returns, to resume through a switch. That would lose its locals, so this jumps to the next part.
static void continue_untied_task(const ir *code, LLVMValueRef submission) {
    LLVMValueRef store = submission, parts = ir_first_instruction(ir_function_of(submission));
    while (!LLVMIsAStoreInst(store))
        store = LLVMGetPreviousInstruction(store);
    while (!LLVMIsASwitchInst(parts))
        parts = ir_next_instruction(parts);
    ir_redirect(code, LLVMGetInstructionParent(submission),
                LLVMGetSuccessor(parts, (unsigned)ir_int_at(store, 0) + 1));
}

static LLVMValueRef has_flag(const ir *code, LLVMValueRef allocation, uint64_t flag) {
    LLVMValueRef bit = ir_apply_const(code, LLVMAnd, LLVMGetOperand(allocation, TASK_FLAGS), flag);
    return ir_compare_const(code, LLVMIntNE, bit, 0);
}

void adapt_task(ir *code, translation *to) {
    LLVMValueRef allocation = LLVMIsACallInst(to->operands.items[0]);
    if (!allocation) {
        continue_untied_task(code, to->call);
        to->marker = NULL;
        return;
    }
    list_add(&to->operands, LLVMGetOperand(allocation, TASK_ROUTINE));
    list_add(&to->operands, has_flag(code, allocation, TASK_IS_FINAL));
    list_add(&to->operands, has_flag(code, allocation, TASK_HAS_DESTRUCTORS));
}

// Only __kmpc_taskloop_5() has the `strict` modifier.
void adapt_taskloop(ir *code, translation *to) {
    LLVMValueRef allocation = to->operands.items[0], copier = list_pop(&to->operands);
    if (!ends_with(ir_name(ir_callee(to->call)), "_5"))
        list_add(&to->operands, ir_i32(code, false));
    list_add(&to->operands, copier);
    adapt_task(code, to);
    list_add(&to->operands, allocate_bytes(code, allocation, TASK_BYTES));
    list_add(&to->operands, LLVMGetOperand(allocation, TASK_BYTES));
}

// Finds out what the host must know of a kernel's reductions over teams.
#include "compiler/openmp/openmp.h"

enum { MAX_RESULT_PARAMETERS = 64, MAX_CALL_DEPTH = 4 };

static bool is_only_used_in(const map *blocks, LLVMValueRef pointer, unsigned depth);

static bool is_only_passed_to(const map *blocks, LLVMValueRef call, LLVMValueRef pointer,
                              unsigned depth) {
    bool forks = ir_calls(call, MARK_OMP_PARALLEL);
    LLVMValueRef callee = forks ? LLVMGetOperand(call, PARALLEL_REGION) : ir_callee(call);
    unsigned first = forks ? PARALLEL_ARGUMENTS : 0;
    if (!callee || LLVMIsDeclaration(callee) || depth == MAX_CALL_DEPTH ||
        first + LLVMCountParams(callee) != LLVMGetNumArgOperands(call))
        return false;
    for (unsigned i = 0; i < LLVMCountParams(callee); i++)
        if (LLVMGetOperand(call, first + i) == pointer &&
            !is_only_used_in(blocks, LLVMGetParam(callee, i), depth + 1))
            return false;
    return true;
}

static bool is_only_used_in(const map *blocks, LLVMValueRef pointer, unsigned depth) {
    each_user(user, pointer) {
        bool is_access =
            LLVMIsALoadInst(user) || (LLVMIsAStoreInst(user) && LLVMGetOperand(user, 0) != pointer);
        if (is_access ? LLVMIsAtomic(user) || !map_get(blocks, LLVMGetInstructionParent(user))
                      : !is_only_passed_to(blocks, user, pointer, depth))
            return false;
    }
    return true;
}

void describe_reductions(compilation *compile, LLVMValueRef kernel_hint) {
    ir *code = &compile->code;
    image_traits *traits = &compile->result.traits;
    // A kernel has at most one 'teams' construct.
    list calls = ir_calls_of(code, LIB_OMP_REDUCE_TEAMS);
    LLVMValueRef reduction = list_at(&calls, 0);
    if (!reduction)
        return;
    traits->reduction_bytes =
        larger(ir_int_at(kernel_hint, KERNEL_REDUCTION_BYTES), ir_int_at(reduction, 0));
    ir_run_passes(code->module, "function(mem2reg)", NULL);
    // The reduction is the last thing that a team does.
    SCOPED(map) after = find_blocks_after(LLVMGetInstructionParent(reduction), NULL);
    for (unsigned i = 1; i < smaller(LLVMCountParams(compile->kernel), MAX_RESULT_PARAMETERS);
         i++) {
        LLVMValueRef parameter = LLVMGetParam(compile->kernel, i);
        if (LLVMTypeOf(parameter) == code->pointer && is_only_used_in(&after, parameter, 0))
            traits->result_parameters |= UINT64_C(1) << i;
    }
}

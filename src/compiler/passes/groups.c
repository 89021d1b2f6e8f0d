// What the group library needs from the compiler, apart from tangles.
#include "compiler/compilation.h"
#include "compiler/ir/reach.h"

enum { EXCHANGE_ALIGNMENT = 16 };

bool reaches_groups(const compilation *job, const reach *found) {
    return reach_has(found, job->code.module, "ferry_work_group_") ||
           reach_has(found, job->code.module, "ferry_sub_group_") ||
           reach_has(found, job->code.module, "ferry_lane_count");
}

// The CPU's loops over work-items have one lane. Only fibers can give it more.
void choose_fibers(compilation *job) {
    if (job->target != &cpu_target || job->job->lanes <= 1 || !job->kernel)
        return;
    reach found = {0};
    reach_from(&found, job->kernel);
    if (reaches_groups(job, &found))
        job->target = &fiber_target;
    reach_free(&found);
}

// Once the library has folded, the two areas need be only as large as the largest use that is left.
void place_exchange(compilation *job) {
    ir *code = &job->code;
    list calls = ir_calls_of(code, "__ferry_exchange"), variables = {0};
    if (!calls.count)
        return;
    uint64_t bytes = 0;
    each_item(LLVMValueRef, call, &calls) {
        if (!LLVMIsAConstantInt(LLVMGetOperand(call, 0)))
            die("internal error: %s exchanges values of unknown size", job->name);
        bytes = larger(bytes, LLVMConstIntGetZExtValue(LLVMGetOperand(call, 0)));
    }
    LLVMTypeRef area = LLVMArrayType2(code->i8, round_up(bytes, EXCHANGE_ALIGNMENT));
    LLVMValueRef areas =
        ir_add_local_variable(code, "exchange", LLVMArrayType2(area, 2), EXCHANGE_ALIGNMENT);
    each_item(LLVMValueRef, call, &calls) {
        LLVMValueRef which = LLVMGetOperand(call, 1);
        ir_before(code, call);
        ir_replace(call, LLVMBuildInBoundsGEP2(code->builder, area, areas, &which, 1, ""));
    }
    list_add(&variables, areas);
    job->target->place_local_variables(job, &variables);
    list_free(&variables);
}

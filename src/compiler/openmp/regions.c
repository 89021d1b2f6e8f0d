// Turns each parallel region into a plain call, made by the work-items that are its threads.
#include "compiler/openmp/openmp.h"
#include "format/fibers.h"
#include "format/item_state.h"

static void call_convergent(const ir *code, const char *name, LLVMValueRef argument) {
    LLVMValueRef call = ir_call_named(code, name, code->void_type, &argument, argument != NULL);
    ir_add_attribute(code, ir_callee(call), IR_FUNCTION, "convergent", 0);
}

static void mark_region(const compilation *compile, const char *marker) {
    if (compile->result.traits.mode == MODE_GENERIC)
        call_convergent(&compile->code, marker, NULL);
}

static void suspend_before(const ir *code, LLVMValueRef poll) {
    ir_before(code, poll);
    call_convergent(code, BUILTIN_OMP_SUSPEND, ir_i32(code, SUSPEND_POLLING));
}

// A suspended thread goes on only when all others have suspended. So where any may, a thread that
// polls with a read-modify-write must do more than yield.
static void suspend_at_polls(compilation *compile) {
    ir *code = &compile->code;
    list polls = find_polls(code);
    each_item(LLVMValueRef, poll, &polls)
        suspend_before(code, poll);
    SCOPED(reach) found = reach_of(compile->kernel);
    if (!may_block(&found))
        return;
    each_call(hook, code, HOOK_POLL) {
        LLVMValueRef poll = LLVMGetNextInstruction(hook);
        if (LLVMIsAAtomicRMWInst(poll) || LLVMIsAAtomicCmpXchgInst(poll))
            suspend_before(code, poll);
    }
}

typedef struct region_plan {
    LLVMValueRef call;
    enum { PLAIN_CALL, COROUTINE_IF_PARTIAL, COROUTINE } kind;
    bool is_ordered;
} region_plan;

// Group functions need the hardware's own barriers, so a region that uses them spins on its locks.
static region_plan plan_region(const compilation *compile, LLVMValueRef parallel) {
    const ir *code = &compile->code;
    SCOPED(reach) found = reach_of(LLVMGetOperand(parallel, PARALLEL_REGION));
    region_plan plan = {parallel, PLAIN_CALL, reach_has_prefix(&found, LIB_OMP_END_ITERATION)};
    bool may_be_partial =
        !takes_all_threads(parallel) || LLVMGetNamedFunction(code->module, "omp_set_num_threads");
    bool blocks = plan.is_ordered || (may_block(&found) && !reaches_groups(&found));
    if (reach_has(&found, MARK_OMP_DOACROSS))
        LLVMSetOperand(parallel, PARALLEL_IF, ir_i32(code, false));
    else if (compile->result.traits.mode == MODE_SINGLE_THREAD)
        plan.is_ordered = false;
    else if (blocks && !compile->target->info->has_independent_lanes)
        plan.kind = COROUTINE;
    else if (may_be_partial &&
             (reach_has(&found, LIB_OMP_BARRIER) || reach_has(&found, LIB_OMP_REDUCE_THREADS)))
        plan.kind = COROUTINE_IF_PARTIAL;
    return plan;
}

bool may_be_coroutine(const compilation *compile, LLVMValueRef parallel) {
    return plan_region(compile, parallel).kind != PLAIN_CALL;
}

// Inserts the call before the marker.
static void call_region_if(ir *code, LLVMValueRef condition, LLVMValueRef parallel) {
    ir_before(code, parallel);
    LLVMValueRef region = LLVMGetOperand(parallel, PARALLEL_REGION);
    SCOPED(list) arguments = {0};
    for (unsigned i = PARALLEL_ARGUMENTS; i < LLVMGetNumArgOperands(parallel); i++)
        list_add(&arguments, LLVMGetOperand(parallel, i));
    REQUIRE(arguments.count == LLVMCountParams(region), "an argument for each parameter");
    LLVMValueRef call =
        ir_call(code, region, (LLVMValueRef *)arguments.items, LLVMCountParams(region));
    ir_make_conditional(code, condition, call, parallel);
    ir_before(code, parallel);
}

// Returns the first instruction.
static LLVMValueRef call_coroutine(ir *code, LLVMValueRef takes_part, LLVMValueRef parallel) {
    LLVMValueRef next_round = LLVMGetNamedFunction(code->module, LIB_OMP_NEXT_ROUND);
    if (!next_round)
        next_round = ir_add_function(code, LIB_OMP_NEXT_ROUND, code->i1,
                                     (LLVMTypeRef[]){code->pointer, code->i32}, 2);
    LLVMValueRef first = ir_call_named(code, LIB_OMP_ENTER_COROUTINE, code->void_type, NULL, 0);
    call_convergent(code, COROUTINE_BEGINS, next_round);
    call_region_if(code, takes_part, parallel);
    call_convergent(code, COROUTINE_ENDS, NULL);
    return first;
}

// A second copy of the region keeps the usual case, in which all work-items take part, fast.
static void call_region_either_way(ir *code, LLVMValueRef takes_part, LLVMValueRef parallel) {
    LLVMValueRef is_partial = ir_call_named(code, LIB_OMP_REGION_IS_PARTIAL, code->i1, NULL, 0);
    LLVMValueRef first = call_coroutine(code, takes_part, parallel);
    LLVMBasicBlockRef before = ir_split_before(code, first),
                      coroutine = LLVMGetInstructionParent(first);
    LLVMBasicBlockRef coroutine_end = ir_split_before(code, parallel);
    ir_before(code, parallel);
    LLVMValueRef whole = LLVMBuildFreeze(code->builder, takes_part, "");
    call_region_if(code, whole, parallel);
    ir_start_block_at(code, parallel);
    ir_at_end(code, coroutine_end);
    LLVMBuildBr(code->builder, LLVMGetInstructionParent(parallel));
    ir_at_end(code, before);
    LLVMBuildCondBr(code->builder, is_partial, coroutine, LLVMGetInstructionParent(whole));
    ir_before(code, parallel);
}

static void lower_region(compilation *compile, region_plan plan) {
    ir *code = &compile->code;
    LLVMValueRef parallel = plan.call;
    LLVMTypeRef state = LLVMArrayType2(code->i8, ITEM_STATE_BYTES);
    LLVMValueRef saved =
        ir_entry_alloca(code, ir_function_of(parallel), state, ITEM_STATE_ALIGNMENT);
    ir_before(code, parallel);
    mark_region(compile, REGION_BEGINS);
    LLVMValueRef arguments[] = {saved, LLVMGetOperand(parallel, PARALLEL_IF),
                                LLVMGetOperand(parallel, PARALLEL_THREADS)};
    LLVMValueRef takes_part =
        ir_call_named(code, LIB_OMP_ENTER_REGION, code->i1, arguments, LENGTH(arguments));
    if (plan.is_ordered)
        ir_call_named(code, LIB_OMP_RESET_ORDER, code->void_type, NULL, 0);
    if (plan.kind == COROUTINE)
        call_coroutine(code, takes_part, parallel);
    else if (plan.kind == COROUTINE_IF_PARTIAL)
        call_region_either_way(code, takes_part, parallel);
    else
        call_region_if(code, takes_part, parallel);
    ir_call_named(code, LIB_OMP_LEAVE_REGION, code->void_type, &saved, 1);
    mark_region(compile, REGION_ENDS);
    LLVMInstructionEraseFromParent(parallel);
}

void lower_regions(compilation *compile) {
    ir *code = &compile->code;
    if (compile->result.traits.mode != MODE_SINGLE_THREAD &&
        !compile->target->info->has_independent_lanes)
        suspend_at_polls(compile);
    lower_copyprivate(compile);
    lower_shared_variables(compile);
    list calls = ir_calls_of(code, MARK_OMP_PARALLEL);
    region_plan *plans = arena_allocate(&code->memory, calls.count, sizeof *plans);
    for (size_t i = 0; i < calls.count; i++)
        plans[i] = plan_region(compile, calls.items[i]);
    for (size_t i = 0; i < calls.count; i++)
        lower_region(compile, plans[i]);
}

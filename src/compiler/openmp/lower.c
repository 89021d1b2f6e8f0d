// Rewrites the few OpenMP calls that the device library cannot serve as plain functions.
#include "compiler/openmp/openmp.h"
#include "device/item_state.h"

#include <string.h>

// Of what __kmpc_alloc_shared() returns, unless the call says otherwise.
enum { SHARED_ALIGNMENT = 16 };

bool is_lowered_openmp(const char *name) {
    return strcmp(name, PARALLEL) == 0 || strcmp(name, ALLOCATE) == 0 || strcmp(name, RELEASE) == 0;
}

// A region takes two pointers to thread ids, which nothing needs, and then its captures.
static void call_region(ir *code, LLVMValueRef parallel) {
    LLVMValueRef region = LLVMGetOperand(parallel, PARALLEL_REGION);
    unsigned count = LLVMCountParams(region);
    LLVMValueRef *arguments =
        (LLVMValueRef *)arena_allocate(&code->memory, count, sizeof *arguments);
    arguments[0] = arguments[1] = ir_add_global(code, "", ir_i32(code, 0), true);
    for (unsigned i = 2; i < count; i++) {
        LLVMValueRef slot = ir_offset(code, LLVMGetOperand(parallel, PARALLEL_CAPTURES),
                                      ir_i64(code, (i - 2) * sizeof(void *)));
        LLVMValueRef capture = ir_load(code, code->pointer, slot, sizeof(void *));
        LLVMTypeRef type = LLVMTypeOf(LLVMGetParam(region, i));
        arguments[i] =
            type == code->pointer ? capture : LLVMBuildPtrToInt(code->builder, capture, type, "");
    }
    ir_call(code, region, arguments, count);
}

static void mark_region(const compilation *job, const char *marker) {
    if (job->result.traits.form != TEAM_IS_GUARDED_GROUP)
        return;
    LLVMValueRef call = ir_call_named(&job->code, marker, job->code.void_type, NULL, 0);
    ir_add_attribute(&job->code, ir_callee(call), IR_FUNCTION, "convergent", 0);
}

static void lower_parallel(compilation *job, LLVMValueRef parallel) {
    ir *code = &job->code;
    LLVMTypeRef state = LLVMArrayType2(code->i8, ITEM_STATE_BYTES);
    LLVMValueRef saved =
        ir_entry_alloca(code, ir_function_of(parallel), state, ITEM_STATE_ALIGNMENT);
    ir_before(code, parallel);
    mark_region(job, REGION_BEGINS);
    LLVMValueRef arguments[] = {saved, LLVMGetOperand(parallel, PARALLEL_IF),
                                LLVMGetOperand(parallel, PARALLEL_THREADS)};
    LLVMValueRef takes_part =
        ir_call_named(code, "__ferry_parallel_begin", code->i1, arguments, LENGTH(arguments));
    call_region(code, parallel);
    LLVMValueRef end = ir_call_named(code, "__ferry_parallel_end", code->void_type, &saved, 1);
    mark_region(job, REGION_ENDS);
    LLVMInstructionEraseFromParent(parallel);
    ir_make_conditional(code, takes_part, LLVMGetNextInstruction(takes_part), end);
}

// Clang asks for shared memory for any variable whose address is passed on, in case other threads
// get to see it. That can happen only in a guarded group, to a variable of a function that forks.
// The size is a constant, since clang refuses arrays of variable length in its device pass.
static void lower_shared_variables(compilation *job) {
    ir *code = &job->code;
    list allocations = ir_calls_of(code, ALLOCATE), releases = ir_calls_of(code, RELEASE);
    map forking = find_forking_functions(code);
    each_item(LLVMValueRef, call, &releases)
        LLVMInstructionEraseFromParent(call);
    each_item(LLVMValueRef, call, &allocations) {
        LLVMValueRef bytes = LLVMIsAConstantInt(LLVMGetOperand(call, 0));
        if (!bytes)
            continue;
        LLVMAttributeRef aligned = LLVMGetCallSiteEnumAttribute(call, LLVMAttributeReturnIndex,
                                                                ir_attribute_kind("align"));
        unsigned alignment =
            aligned ? (unsigned)LLVMGetEnumAttributeValue(aligned) : SHARED_ALIGNMENT;
        LLVMValueRef function = ir_function_of(call),
                     arguments[] = {bytes, ir_i32(code, alignment)};
        LLVMTypeRef type = LLVMArrayType2(code->i8, LLVMConstIntGetZExtValue(bytes));
        ir_before(code, call);
        if (job->result.traits.form == TEAM_IS_GUARDED_GROUP && map_get(&forking, function))
            ir_replace(call, ir_call_named(code, TEAM_VARIABLE, code->pointer, arguments,
                                           LENGTH(arguments)));
        else
            ir_replace(call, ir_entry_alloca(code, function, type, alignment));
    }
    map_free(&forking);
}

// By the time that the guards are built, the library's unused functions are gone.
static void keep_guard_tools(compilation *job) {
    ir *code = &job->code;
    ir_before(code, ir_first_instruction(job->kernel));
    LLVMValueRef tools[] = {ir_call_named(code, "__ferry_is_first_item", code->i1, NULL, 0),
                            ir_add_function(code, "__ferry_barrier", code->void_type, NULL, 0)};
    ir_add_attribute(code, tools[1], IR_FUNCTION, "convergent", 0);
    ir_call_named(code, GUARD_TOOLS, code->void_type, tools, LENGTH(tools));
}

// A C kernel or a constructor may call a `declare target` function. It is then a team of its own.
static void start_as_team(compilation *job) {
    ir *code = &job->code;
    each_function(function, code->module) {
        if (starts_with(ir_name(function), "__kmpc_") || starts_with(ir_name(function), "omp_")) {
            LLVMValueRef nothing[] = {LLVMConstNull(code->pointer), LLVMConstNull(code->pointer)};
            ir_before(code, ir_first_instruction(job->kernel));
            ir_call_named(code, "__kmpc_target_init", code->i32, nothing, LENGTH(nothing));
            return;
        }
    }
}

void plan_openmp(compilation *job) {
    ir *code = &job->code;
    list starts = ir_calls_of(code, "__kmpc_target_init");
    if (starts.count) {
        choose_form(job, starts.items[0]);
        fit_loops(job);
        describe_reductions(job, starts.items[0]);
    } else {
        start_as_team(job);
    }
    define_constant(job, "__ferry_team_form", ir_i32(code, job->result.traits.form));
}

void lower_openmp(compilation *job) {
    ir *code = &job->code;
    lower_shared_variables(job);

    list regions = ir_calls_of(code, PARALLEL);
    each_item(LLVMValueRef, parallel, &regions)
        lower_parallel(job, parallel);
    if (job->result.traits.form == TEAM_IS_GUARDED_GROUP)
        keep_guard_tools(job);
}

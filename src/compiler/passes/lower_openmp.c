// Decides how a target region's teams and threads become groups and work-items, and rewrites the
// few calls that the device library cannot serve as plain functions.
#include "compiler/compilation.h"
#include "compiler/ir/reach.h"
#include "device/item_state.h"
#include "device/openmp/schedule.h"

#include <string.h>

#define PARALLEL "__kmpc_parallel_60"
#define ALLOCATE "__kmpc_alloc_shared"
#define RELEASE "__kmpc_free_shared"
#define TEAMS_REDUCE "__kmpc_nvptx_teams_reduce_nowait_v2"

// Operands of those calls and of the loop functions, and fields of a kernel's configuration.
enum { PARALLEL_IF = 2, PARALLEL_THREADS = 3, PARALLEL_REGION = 5, PARALLEL_CAPTURES = 7 };
enum { TEAMS_REDUCE_BYTES = 3 };
enum { LOOP_SCHEDULE = 2, LOOP_STRIDE = 6, LOOP_CHUNK = 8 };
enum { CONFIGURATION_MODE = 2, CONFIGURATION_REDUCTION_BYTES = 7 };

// Of a group whose work-items are whole teams.
enum { TEAMS_PER_GROUP = 128 };

// Of what __kmpc_alloc_shared() returns, unless the call says otherwise.
enum { SHARED_ALIGNMENT = 16 };

bool is_lowered_openmp(const char *name) {
    return strcmp(name, PARALLEL) == 0 || strcmp(name, ALLOCATE) == 0 || strcmp(name, RELEASE) == 0;
}

static LLVMValueRef find_call(LLVMValueRef function, const char *prefix) {
    each_instruction(instruction, function)
        if (ir_calls(instruction, prefix))
            return instruction;
    return NULL;
}

// The function by which the region could notice that a team has only one thread, or NULL.
static LLVMValueRef find_observer(const compilation *job, const reach *found) {
    static const char *const observers[] = {
        "omp_get_thread_num",   "omp_get_num_threads",  "omp_get_max_threads", "omp_in_parallel",
        "omp_get_thread_limit", "omp_get_active_level", "__kmpc_masked",
    };
    for (size_t i = 0; i < LENGTH(observers); i++)
        if (reach_has(found, job->code.module, observers[i]))
            return LLVMGetNamedFunction(job->code.module, observers[i]);
    return NULL;
}

static bool has_local_variables(const reach *found) {
    each_item(LLVMValueRef, symbol, &found->symbols)
        if (ir_is_local_variable(symbol) && !starts_with(ir_name(symbol), "__openmp_nvptx_"))
            return true;
    return false;
}

static uint64_t configured(LLVMValueRef start, unsigned field) {
    LLVMValueRef configuration = LLVMGetInitializer(LLVMGetOperand(start, 0));
    return LLVMConstIntGetZExtValue(LLVMGetAggregateElement(configuration, field));
}

// In clang's SPMD mode every thread may run the team's own code, so a team can be a group.
// Otherwise a team gets one thread, which OpenMP allows. On the CPU that is also the fastest form.
static void choose_form(compilation *job, LLVMValueRef start) {
    ir *code = &job->code;
    image_traits *traits = &job->result.traits;
    reach found = {0};
    reach_from(&found, job->kernel);
    bool is_parallel = reach_has(&found, code->module, PARALLEL);
    bool is_spmd = configured(start, CONFIGURATION_MODE) & EXECUTION_MODE_SPMD;
    LLVMValueRef observer = is_parallel ? find_observer(job, &found) : NULL;
    if (observer && !is_spmd)
        die("%s", reach_explain(code, &found, map_get(&found.users, observer),
                                "has serial code around a 'parallel' construct that asks about its "
                                "threads, which Ferry does not support yet",
                                "Use a combined construct, such as 'target teams distribute "
                                "parallel for' or 'target parallel'."));
    traits->team_per_item =
        !is_parallel || !is_spmd || traits->group.limit == 1 || (!job->target->is_gpu && !observer);
    if (traits->team_per_item && job->target->is_gpu && !has_local_variables(&found))
        traits->group = (group_bounds){{0, 1, 1}, TEAMS_PER_GROUP};
    else if (traits->team_per_item)
        traits->group = (group_bounds){{1, 1, 1}, 1};
    reach_free(&found);

    list reductions = ir_calls_of(code, TEAMS_REDUCE);
    each_item(LLVMValueRef, call, &reductions)
        traits->reduction_bytes =
            larger(configured(start, CONFIGURATION_REDUCTION_BYTES),
                   LLVMConstIntGetZExtValue(LLVMGetOperand(call, TEAMS_REDUCE_BYTES)));
    job->whole_groups = true;
}

// After the last chunk, clang adds the stride to the chunk's upper bound once more. That sum is
// never used, but it may overflow, which `nsw` would make undefined.
static void allow_overflow(LLVMValueRef stride_variable) {
    each_use(use, stride_variable) {
        LLVMValueRef load = LLVMIsALoadInst(LLVMGetUser(use));
        if (!load)
            continue;
        each_use(sum, load)
            if (LLVMGetInstructionOpcode(LLVMGetUser(sum)) == LLVMAdd)
                LLVMSetNSW(LLVMGetUser(sum), false);
    }
}

// Clang's default chunk, which is the team's size, shows that the program asked for no schedule.
static void free_default_schedule(const ir *code, LLVMValueRef function) {
    LLVMValueRef distribute = find_call(function, "__kmpc_distribute_static_init_");
    if (!distribute)
        return;
    allow_overflow(LLVMGetOperand(distribute, LOOP_STRIDE));
    LLVMValueRef chunk = LLVMGetOperand(distribute, LOOP_CHUNK);
    while (LLVMIsACastInst(chunk))
        chunk = LLVMGetOperand(chunk, 0);
    LLVMValueRef parallel = find_call(function, PARALLEL);
    if (!parallel || !LLVMIsACallInst(chunk) ||
        !ir_calls(chunk, "__kmpc_get_hardware_num_threads_in_block"))
        return;
    LLVMValueRef loop =
        find_call(LLVMGetOperand(parallel, PARALLEL_REGION), "__kmpc_for_static_init_");
    bool spreads = loop &&
                   ir_is_constant(LLVMGetOperand(loop, LOOP_SCHEDULE), SCHEDULE_STATIC_CHUNKED) &&
                   ir_is_constant(LLVMGetOperand(loop, LOOP_CHUNK), 1);
    LLVMSetOperand(distribute, LOOP_SCHEDULE,
                   ir_i32(code, spreads ? DISTRIBUTE_SPREAD : DISTRIBUTE_FREE));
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

static void lower_parallel(ir *code, LLVMValueRef parallel) {
    LLVMValueRef function = ir_function_of(parallel);
    LLVMValueRef saved = ir_entry_alloca(code, function, LLVMArrayType2(code->i8, ITEM_STATE_BYTES),
                                         ITEM_STATE_ALIGNMENT);
    ir_before(code, parallel);
    LLVMValueRef arguments[] = {saved, LLVMGetOperand(parallel, PARALLEL_IF),
                                LLVMGetOperand(parallel, PARALLEL_THREADS)};
    LLVMValueRef takes_part =
        ir_call_named(code, "__ferry_parallel_begin", code->i1, arguments, LENGTH(arguments));
    call_region(code, parallel);
    LLVMValueRef end = ir_call_named(code, "__ferry_parallel_end", code->void_type, &saved, 1);
    LLVMInstructionEraseFromParent(parallel);

    LLVMBasicBlockRef before = ir_split_before(code, LLVMGetNextInstruction(takes_part));
    LLVMBasicBlockRef inside = ir_split_before(code, end), after = LLVMGetInstructionParent(end);
    LLVMBuildBr(code->builder, after);
    ir_at_end(code, before);
    LLVMBuildCondBr(code->builder, takes_part, inside, after);
}

// Clang asks for shared memory for any variable whose address is passed on, in case other threads
// get to see it. In both of Ferry's forms, each work-item runs all the code around its own threads.
// The size is a constant, since clang refuses arrays of variable length in its device pass.
static void lower_shared_variables(ir *code) {
    list allocations = ir_calls_of(code, ALLOCATE), releases = ir_calls_of(code, RELEASE);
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
        LLVMTypeRef type = LLVMArrayType2(code->i8, LLVMConstIntGetZExtValue(bytes));
        ir_replace(call, ir_entry_alloca(code, ir_function_of(call), type, alignment));
    }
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

void lower_openmp(compilation *job) {
    ir *code = &job->code;
    list starts = ir_calls_of(code, "__kmpc_target_init");
    if (starts.count)
        choose_form(job, starts.items[0]);
    else
        start_as_team(job);
    define_constant(
        job, "__ferry_team_per_item",
        LLVMConstInt(code->i8, !starts.count || job->result.traits.team_per_item, false));
    define_constant(job, "__ferry_has_long_loop",
                    LLVMConstInt(code->i8, job->job->known.has_long_loop, false));
    each_function(function, code->module)
        free_default_schedule(code, function);
    list regions = ir_calls_of(code, PARALLEL);
    each_item(LLVMValueRef, parallel, &regions)
        lower_parallel(code, parallel);
    lower_shared_variables(code);
}

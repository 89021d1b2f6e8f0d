// Builds the loops that run one group. Each region gets a loop nest with its own inlined copy of
// the step function, which the constant region number reduces to that region.
#include "compiler/ir/flow.h"
#include "compiler/targets/cpu/cpu.h"
#include "compiler/targets/cpu/turns.h"
#include "format/fibers.h"

// The parameters of ferry_run_group() in primitives/cpu.c.
enum {
    RUN_HEADER,
    RUN_FRAMES,
    RUN_LOCAL,
    RUN_GROUP_ID,
    RUN_SIZE = RUN_GROUP_ID + 3,
    RUN_COUNT = RUN_SIZE + 3,
    RUN_NEIGHBORS = RUN_COUNT + 3,
    RUN_PROGRESS,
};

// Groups that run together make rows of up to this many work-items.
enum { MAX_JOINED_ROW = 2048 };

typedef struct group_builder {
    compilation *compile;
    ir *code;
    LLVMValueRef function;
    step_shape shape;
    LLVMValueRef shared_region; // the phi at the start of the shared nest, or NULL
    bool is_in_shared_nest;
    const region_functions *vectorized; // the current region's, if it is vectorized
    bool independent, joins_rows;
    turns turns;
    LLVMValueRef arguments[STEP_PARAMETER_COUNT];
    LLVMValueRef counts[3]; // of the loops' iterations
    LLVMValueRef any,
        all; // variables: the OR of the work-items' results, and their AND
    LLVMBasicBlockRef *regions, finished, divergent;
} group_builder;

// Between two barriers, work-items may run in any order. But their loop may not be marked parallel
// if they share a stack slot or synchronize with each other, as a called function might.
bool are_items_independent(LLVMValueRef step) {
    each_instruction(instruction, step) {
        bool is_call = LLVMIsACallInst(instruction) && !ir_calls(instruction, "llvm.") &&
                       !ir_calls(instruction, LATE_RSQRT);
        if (LLVMIsAAllocaInst(instruction) || is_call || LLVMIsAtomic(instruction) ||
            (ir_is_load_or_store(instruction) && LLVMGetVolatile(instruction)))
            return false;
    }
    return true;
}

// Tells the vectorizer that the iterations are independent. A short loop would be unrolled before
// the vectorizer saw it, so that waits until afterwards.
//
// The vectorizer interleaves the vectors of a long loop. But with 16 work-items in x it runs them
// one after the other, each stalling on its own dependence chain. So those become one wide vector.
static void mark_parallel(const group_builder *state, LLVMValueRef call, LLVMValueRef latch) {
    ir *code = state->code;
    uint32_t size_x = state->compile->result.traits.group.size[0];
    const char *hints = size_x == 16 ? ", !3, !4, !6" : size_x ? ", !3, !4" : "";
    const char *text = arena_printf(&code->memory,
                                    "!nodes = !{!0, !1}\n"
                                    "!0 = distinct !{}\n"
                                    "!1 = distinct !{!1, !2%s}\n"
                                    "!2 = !{!\"llvm.loop.parallel_accesses\", !0}\n"
                                    "!3 = !{!\"llvm.loop.unroll.disable\"}\n"
                                    "!4 = !{!\"llvm.loop.vectorize.followup_vectorized\", !5}\n"
                                    "!5 = !{!\"llvm.loop.isvectorized\", i32 1}\n"
                                    "!6 = !{!\"llvm.loop.vectorize.width\", i32 16}\n",
                                    hints);
    LLVMValueRef nodes[2];
    ir_parse_nodes(code, text, nodes);
    ir_set_metadata(code, call, "llvm.access.group", nodes[0]);
    ir_set_metadata(code, latch, "llvm.loop", nodes[1]);
}

static void accumulate(const ir *code, LLVMOpcode operation, LLVMValueRef variable,
                       LLVMValueRef value) {
    if (ir_is_kind(value, LLVMVectorTypeKind))
        value = ir_call_intrinsic(
            code, operation == LLVMOr ? "llvm.vector.reduce.or" : "llvm.vector.reduce.and", &value,
            1);
    LLVMValueRef old = LLVMBuildLoad2(code->builder, code->i32, variable, "");
    LLVMBuildStore(code->builder, ir_apply(code, operation, old, value), variable);
}

// A work-item that returns early agrees with all others, and only clears SKIP_RETURNED in the AND.
// Both operands come from one value, or LLVM would fold them into phis that it cannot vectorize.
static void note_results(const group_builder *state, LLVMValueRef results) {
    const ir *code = state->code;
    LLVMValueRef common = results;
    if (state->shape.regions == 1)
        return;
    if (state->shape.returns_early || has_absent_lanes(state->compile)) {
        common = ir_select(code, ir_compare_const(code, LLVMIntEQ, results, 0),
                           ir_const_int(results, SKIP_RETURNED - 1),
                           ir_apply_const(code, LLVMOr, results, SKIP_RETURNED));
        LLVMValueRef goes_on = ir_apply_const(code, LLVMLShr, common, __builtin_ctz(SKIP_RETURNED));
        results = ir_apply(code, LLVMAnd, common,
                           ir_apply_const(code, LLVMMul, goes_on, SKIP_RETURNED - 1));
    }
    accumulate(code, LLVMOr, state->any, results);
    accumulate(code, LLVMAnd, state->all, common);
}

// Calls a function for each full set of `width` work-items along x, starting at `first`. Returns
// the id of the first work-item that is left over.
static LLVMValueRef call_along_x(group_builder *state, LLVMValueRef function, LLVMValueRef first,
                                 unsigned width) {
    const ir *code = state->code;
    LLVMBasicBlockRef before = LLVMGetInsertBlock(code->builder),
                      test = ir_add_block(code, state->function),
                      body = ir_add_block(code, state->function),
                      after = ir_add_block(code, state->function);
    LLVMBuildBr(code->builder, test);
    ir_at_end(code, test);
    LLVMValueRef id = state->arguments[STEP_LOCAL_ID] = LLVMBuildPhi(code->builder, code->i32, "");
    LLVMValueRef next = LLVMBuildNUWAdd(code->builder, id, ir_i32(code, width), "");
    LLVMBuildCondBr(code->builder, ir_compare(code, LLVMIntULE, next, state->counts[0]), body,
                    after);
    ir_at_end(code, body);
    note_results(state, ir_call(code, function, state->arguments, STEP_PARAMETER_COUNT));
    LLVMBuildBr(code->builder, test);
    LLVMAddIncoming(id, (LLVMValueRef[]){first, next}, (LLVMBasicBlockRef[]){before, body}, 2);
    ir_at_end(code, after);
    return id;
}

static void build_vector_loop(group_builder *state) {
    LLVMValueRef rest = call_along_x(state, state->vectorized->wide, ir_i32(state->code, 0),
                                     state->compile->result.traits.width);
    if (state->vectorized->rest)
        call_along_x(state, state->vectorized->rest, rest, 1);
}

static void build_loop(group_builder *state, unsigned dimension);

static void build_row(group_builder *state) {
    if (state->vectorized)
        build_vector_loop(state);
    else
        build_loop(state, 0);
}

// Runs the same row of several neighboring groups.
static void build_joined_row(group_builder *state) {
    const ir *code = state->code;
    LLVMValueRef first = LLVMGetParam(state->function, RUN_GROUP_ID),
                 end = ir_apply(code, LLVMAdd, first, LLVMGetParam(state->function, RUN_NEIGHBORS));
    LLVMBasicBlockRef before = LLVMGetInsertBlock(code->builder),
                      body = ir_add_block(code, state->function);
    LLVMBuildBr(code->builder, body);
    ir_at_end(code, body);
    LLVMValueRef id = state->arguments[STEP_GROUP_ID] = LLVMBuildPhi(code->builder, code->i32, "");
    build_row(state);
    LLVMValueRef next = LLVMBuildNUWAdd(code->builder, id, ir_i32(code, 1), "");
    LLVMAddIncoming(id, (LLVMValueRef[]){first, next},
                    (LLVMBasicBlockRef[]){before, LLVMGetInsertBlock(code->builder)}, 2);
    LLVMBasicBlockRef after = ir_add_block(code, state->function);
    LLVMBuildCondBr(code->builder, ir_compare(code, LLVMIntULT, next, end), body, after);
    ir_at_end(code, after);
}

// A fiber takes a whole sub-group at a time, or else one work-item.
static LLVMBasicBlockRef take_turn(const group_builder *state, unsigned dimension) {
    const ir *code = state->code;
    const LLVMValueRef *ids = &state->arguments[STEP_LOCAL_ID];
    if (!state->turns.progress || dimension != state->compile->has_vector_subgroups)
        return NULL;
    LLVMValueRef index = ids[2];
    for (unsigned d = 2; d-- > dimension;)
        index = ir_apply(code, LLVMAdd, ir_apply(code, LLVMMul, index, state->counts[d]), ids[d]);
    return turns_take(&state->turns, index);
}

// Builds the loop over one dimension, and inside it those over the lower ones.
static void build_loop(group_builder *state, unsigned dimension) {
    const ir *code = state->code;
    LLVMBasicBlockRef before = LLVMGetInsertBlock(code->builder);
    LLVMBasicBlockRef body = ir_add_block(code, state->function);
    LLVMBuildBr(code->builder, body);
    ir_at_end(code, body);
    LLVMValueRef id = LLVMBuildPhi(code->builder, code->i32, ""), call = NULL;
    state->arguments[STEP_LOCAL_ID + dimension] = id;
    LLVMBasicBlockRef after_turn = take_turn(state, dimension);
    if (dimension == 1) {
        (state->joins_rows ? build_joined_row : build_row)(state);
    } else if (dimension > 0) {
        build_loop(state, dimension - 1);
    } else {
        call = ir_call(code, state->compile->entry, state->arguments, STEP_PARAMETER_COUNT);
        if (state->is_in_shared_nest)
            ir_add_call_attribute(code, call, "noinline");
        note_results(state, call);
    }
    turns_rejoin(&state->turns, after_turn);
    LLVMValueRef next = LLVMBuildNUWAdd(code->builder, id, ir_i32(code, 1), "");
    LLVMSetNSW(next, true);
    LLVMValueRef more = ir_compare(code, LLVMIntULT, next, state->counts[dimension]);
    LLVMValueRef values[] = {ir_i32(code, 0), next};
    LLVMBasicBlockRef sources[] = {before, LLVMGetInsertBlock(code->builder)};
    LLVMAddIncoming(id, values, sources, 2);
    LLVMBasicBlockRef after = ir_add_block(code, state->function);
    LLVMValueRef latch = LLVMBuildCondBr(code->builder, more, body, after);
    if (call && state->independent)
        mark_parallel(state, call, latch);
    ir_at_end(code, after);
}

// Returns the number of the next region, once all work-items have agreed on it.
static LLVMValueRef build_nest(group_builder *state, LLVMValueRef region) {
    const ir *code = state->code;
    LLVMBuildStore(code->builder, LLVMConstNull(code->i32), state->any);
    LLVMBuildStore(code->builder, LLVMConstAllOnes(code->i32), state->all);
    state->arguments[STEP_REGION] = turns_open_nest(&state->turns, region);
    build_loop(state, 2);
    turns_close_nest(&state->turns, state->finished);

    LLVMValueRef next = LLVMBuildLoad2(code->builder, code->i32, state->any, "");
    LLVMValueRef common = LLVMBuildLoad2(code->builder, code->i32, state->all, "");
    LLVMBasicBlockRef agreed = ir_add_block(code, state->function);
    LLVMBuildCondBr(code->builder,
                    ir_compare(code, LLVMIntEQ, next, ir_apply(code, LLVMAnd, next, common)),
                    agreed, state->divergent);
    ir_at_end(code, agreed);
    LLVMBuildMemCpy(code->builder, state->arguments[STEP_UNIFORM_IN], sizeof(uint64_t),
                    state->arguments[STEP_UNIFORM_OUT], sizeof(uint64_t),
                    ir_i64(code, state->shape.uniform_slots * sizeof(uint64_t)));
    return next;
}

static void go_to_shared_nest(const group_builder *state, LLVMValueRef region,
                              LLVMValueRef condition, LLVMBasicBlockRef otherwise) {
    LLVMBasicBlockRef from = LLVMGetInsertBlock(state->code->builder);
    LLVMAddIncoming(state->shared_region, &region, &from, 1);
    LLVMBuildCondBr(state->code->builder, condition, LLVMGetInstructionParent(state->shared_region),
                    otherwise);
}

// Once some work-items have returned, the shared nest runs the others to their end.
static void leave_if_some_returned(const group_builder *state, LLVMValueRef next) {
    const ir *code = state->code;
    LLVMValueRef common = LLVMBuildLoad2(code->builder, code->i32, state->all, "");
    LLVMBasicBlockRef otherwise = ir_add_block(code, state->function);
    go_to_shared_nest(state, next,
                      ir_apply(code, LLVMAnd, ir_compare_const(code, LLVMIntNE, next, 0),
                               ir_compare_const(code, LLVMIntULT, common, SKIP_RETURNED)),
                      otherwise);
    ir_at_end(code, otherwise);
}

static void build_region(group_builder *state, unsigned region) {
    const ir *code = state->code;
    ir_at_end(code, state->regions[region]);
    LLVMValueRef next = build_nest(state, ir_i32(code, region));
    if (state->shared_region)
        leave_if_some_returned(state, next);
    LLVMValueRef choice = LLVMBuildSwitch(code->builder, next, state->finished, 0);
    for (unsigned other = 1; other < state->shape.regions; other++)
        LLVMAddCase(choice, ir_i32(code, other), state->regions[other]);
}

static void build_shared_nest(group_builder *state) {
    const ir *code = state->code;
    ir_at_end(code, LLVMGetInstructionParent(state->shared_region));
    state->vectorized = NULL;
    state->is_in_shared_nest = true;
    LLVMValueRef next =
        build_nest(state, ir_apply_const(code, LLVMOr, state->shared_region,
                                         state->shape.returns_early ? SKIP_RETURNED : 0));
    go_to_shared_nest(state, next, ir_compare_const(code, LLVMIntNE, next, 0), state->finished);
}

static void build_own_nests(group_builder *state, const region_functions *vectorized) {
    for (unsigned region = 1; region < state->shape.regions; region++)
        state->regions[region] = ir_add_block(state->code, state->function);
    for (unsigned region = 0; region < state->shape.regions; region++) {
        state->vectorized = vectorized && vectorized[region].wide ? &vectorized[region] : NULL;
        build_region(state, region);
    }
    ir_force_inline(state->code, state->compile->entry);
}

static void build_nests(group_builder *state, const region_functions *vectorized) {
    const ir *code = state->code;
    bool has_own_nests = state->shape.regions <= MAX_NESTS;
    if (!has_own_nests || (state->shape.returns_early && !state->compile->has_vector_subgroups)) {
        ir_at_end(code, ir_add_block(code, state->function));
        state->shared_region = LLVMBuildPhi(code->builder, code->i32, "");
    }
    ir_at_end(code, state->regions[0]);
    if (has_own_nests)
        build_own_nests(state, vectorized);
    else
        go_to_shared_nest(state, ir_i32(code, 0), LLVMConstAllOnes(code->i1), state->finished);
    if (state->shared_region)
        build_shared_nest(state);
}

static void keep_state_on_stack(group_builder *state) {
    const ir *code = state->code;
    LLVMValueRef function = state->function;
    LLVMTypeRef slots = LLVMArrayType2(code->i64, state->shape.uniform_slots);
    state->any = ir_entry_alloca(code, function, code->i32, 1);
    state->all = ir_entry_alloca(code, function, code->i32, 1);
    state->arguments[STEP_UNIFORM_IN] = ir_entry_alloca(code, function, slots, 1);
    state->arguments[STEP_UNIFORM_OUT] = ir_entry_alloca(code, function, slots, 1);
    ir_add_attribute(code, function, RUN_FRAMES + 1, "noalias", 0);
    ir_add_attribute(code, function, RUN_LOCAL + 1, "noalias", 0);
}

static void share_state_among_fibers(group_builder *state) {
    const ir *code = state->code;
    image_traits *traits = &state->compile->result.traits;
    LLVMValueRef progress = state->turns.progress = LLVMGetParam(state->function, RUN_PROGRESS),
                 frames = LLVMGetParam(state->function, RUN_FRAMES);
    uint64_t bytes = state->shape.uniform_slots * sizeof(uint64_t);
    state->any = ir_at(code, progress, offsetof(group_progress, any));
    state->all = ir_at(code, progress, offsetof(group_progress, all));
    state->arguments[STEP_UNIFORM_IN] = ir_at(code, frames, traits->item_bytes);
    state->arguments[STEP_UNIFORM_OUT] = ir_at(code, frames, traits->item_bytes + bytes);
    traits->item_bytes += round_up(2 * bytes, WORKSPACE_ALIGNMENT);
    traits->items_per_fiber = state->compile->has_vector_subgroups ? state->compile->lanes : 1;
}

static void build_start(group_builder *state) {
    ir *code = state->code;
    LLVMValueRef function = state->function, *arguments = state->arguments;
    ir_at_end(code, ir_add_block(code, function));
    (ir_calls_of(code, HOOK_POLL).count ? share_state_among_fibers : keep_state_on_stack)(state);
    arguments[STEP_HEADER] = LLVMGetParam(function, RUN_HEADER);
    arguments[STEP_FRAMES] = LLVMGetParam(function, RUN_FRAMES);
    arguments[STEP_LOCAL] =
        ir_at(code, LLVMGetParam(function, RUN_LOCAL), state->compile->result.traits.item_bytes);
    for (unsigned d = 0; d < 3; d++) {
        arguments[STEP_GROUP_ID + d] = LLVMGetParam(function, RUN_GROUP_ID + d);
        arguments[STEP_LOCAL_SIZE + d] = LLVMGetParam(function, RUN_SIZE + d);
        state->counts[d] = LLVMGetParam(function, RUN_COUNT + d);
    }
    if (state->compile->has_vector_subgroups)
        count_sub_groups(state->compile, &arguments[STEP_LOCAL_SIZE], state->counts);
}

static LLVMBasicBlockRef build_exit(const group_builder *state, cpu_result result) {
    LLVMBasicBlockRef block = ir_add_block(state->code, state->function);
    ir_at_end(state->code, block);
    LLVMBuildRet(state->code->builder, ir_i32(state->code, result));
    return block;
}

static bool is_needed(LLVMValueRef pointer) {
    each_user(user, pointer)
        if (!(LLVMIsAGetElementPtrInst(user) || LLVMIsACastInst(user)) || is_needed(user))
            return true;
    return false;
}

// The short rows of a tile defeat the processor's prefetcher. So groups whose work-items share
// nothing run row by row, unless the kernel has a loop, in which a tile's rows may reuse data.
static bool may_join_rows(const group_builder *state) {
    const compilation *compile = state->compile;
    const image_traits *traits = &compile->result.traits;
    return state->independent && state->shape.regions == 1 && !compile->has_vector_subgroups &&
           traits->group.size[0] && traits->group.size[1] * traits->group.size[2] > 1 &&
           !is_needed(LLVMGetParam(compile->entry, STEP_LOCAL)) &&
           !count_back_edges(compile->entry);
}

void build_group_loops(compilation *compile, step_shape shape, const region_functions *vectorized) {
    ir *code = &compile->code;
    group_builder state = {
        .compile = compile,
        .code = code,
        .function = LLVMGetNamedFunction(code->module, BUILTIN_RUN_GROUP),
        .shape = shape,
        .turns.code = code,
        .independent =
            compile->result.traits.group.limit > 1 && are_items_independent(compile->entry),
        .regions = (LLVMBasicBlockRef *)arena_allocate(&code->memory, shape.regions,
                                                       sizeof(LLVMBasicBlockRef)),
    };
    REQUIRE(state.function, "that the device library has been linked");
    // These attributes let LLVM hoist all loads of the arguments out of the loops.
    LLVMValueRef outermost = LLVMGetNamedFunction(code->module, compile->result.entry);
    LLVMAddAttributeAtIndex(outermost, RUN_HEADER + 1,
                            ir_attribute(compile->entry, STEP_HEADER + 1, "dereferenceable"));
    ir_add_attribute(code, outermost, RUN_HEADER + 1, "align", _Alignof(launch_header));
    // Inlining would declare an alias scope in each iteration, which counts as a serial access.
    ir_remove_attribute(compile->entry, STEP_HEADER + 1, "noalias");
    state.joins_rows = may_join_rows(&state);
    ir_replace_calls(
        code, BUILTIN_MAX_NEIGHBORS,
        ir_i32(code, state.joins_rows ? MAX_JOINED_ROW / compile->result.traits.group.size[0] : 1));
    build_start(&state);
    state.regions[0] = ir_add_block(code, state.function);
    turns_begin(&state.turns, state.regions[0]);
    state.finished = build_exit(&state, CPU_FINISHED);
    state.divergent = build_exit(&state, CPU_DIVERGENT_BARRIER);
    build_nests(&state, vectorized);
    ir_force_inline(code, state.function);
    // With no barrier left, nothing is convergent, and the optimizer may duplicate any of it.
    each_function(function, code->module)
        if (!LLVMGetIntrinsicID(function))
            ir_remove_attribute(function, IR_FUNCTION, "convergent");
}

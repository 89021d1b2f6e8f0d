// Chooses the schedule of a `distribute parallel for` that has asked for none.
//
// Such a construct is two loops: over a team's chunks, and over a thread's iterations in one. Ferry
// gives each team a single chunk, and each thread a single iteration if iterations are long. A loop
// that runs once loses its back edge, since values hoisted out of it would take up registers.
#include "compiler/ir/flow.h"
#include "compiler/openmp/openmp.h"

// Long iterations differ in length, and a group holds its resources until its slowest thread ends.
// On an H200, a Monte Carlo loop was 30% faster in groups of this size than in groups of 256.
enum { THREADS_FOR_LONG_ITERATIONS = 128 };

static LLVMValueRef find_call(LLVMValueRef function, const char *prefix) {
    each_instruction(instruction, function)
        if (ir_calls(instruction, prefix))
            return instruction;
    return NULL;
}

static LLVMBasicBlockRef block_with_hint(LLVMValueRef loop, const char *hint) {
    each_user(user, LLVMGetOperand(loop, LOOP_STRIDE))
        if (ir_calls(user, hint))
            return LLVMGetInstructionParent(user);
    return NULL;
}

static void remove_back_edge(const ir *code, LLVMValueRef loop) {
    LLVMBasicBlockRef step = block_with_hint(loop, MARK_OMP_LOOP_STEP),
                      exit = block_with_hint(loop, MARK_OMP_LOOP_EXIT);
    REQUIRE(!step == !exit, "both of a loop's hints, or neither");
    if (step)
        ir_redirect(code, step, exit);
}

size_t count_loops(LLVMValueRef region) {
    SCOPED(reach) found = reach_of(region);
    size_t count = 0;
    each_item(LLVMValueRef, function, &found.symbols)
        if (LLVMIsAFunction(function))
            count += count_back_edges(function);
    return count;
}

// Returns the constant that one of a loop's bounds starts with, or NULL.
static LLVMValueRef constant_bound(LLVMValueRef loop, unsigned operand) {
    for (LLVMValueRef next = loop; next; next = LLVMGetPreviousInstruction(next))
        if (LLVMIsAStoreInst(next) && ir_address_of(next) == LLVMGetOperand(loop, operand))
            return LLVMIsAConstantInt(LLVMGetOperand(next, 0));
    return NULL;
}

static uint64_t iterations_of(LLVMValueRef loop) {
    LLVMValueRef lower = constant_bound(loop, LOOP_LOWER), upper = constant_bound(loop, LOOP_UPPER);
    return lower && upper ? LLVMConstIntGetZExtValue(upper) - LLVMConstIntGetZExtValue(lower) + 1
                          : UINT64_MAX;
}

uint64_t most_shared_iterations(const ir *code) {
    uint64_t most = 0;
    each_in_module(next, code->module) {
        if (ir_calls(next, LIB_OMP_DYNAMIC_FOR))
            return UINT64_MAX;
        if (ir_calls(next, LIB_OMP_STATIC_FOR))
            most = larger(most, iterations_of(next));
    }
    return most;
}

static bool has_schedule(LLVMValueRef loop, loop_schedule schedule) {
    return loop && ir_is_constant(LLVMGetOperand(loop, LOOP_SCHEDULE), schedule);
}

static bool has_unit_chunks(LLVMValueRef loop) {
    return has_schedule(loop, SCHEDULE_CHUNKS) &&
           ir_is_constant(LLVMGetOperand(loop, LOOP_CHUNK), 1);
}

LLVMValueRef body_of(LLVMValueRef parallel) {
    LLVMValueRef region = LLVMGetOperand(parallel, PARALLEL_REGION);
    each_instruction(next, region)
        if (ir_has_text_attribute(ir_callee(next), OUTLINED_ATTRIBUTE))
            return ir_callee(next);
    return region;
}

// The loop over a team's chunks may lie around the parallel region, or inside it.
static LLVMValueRef distribute_of(LLVMValueRef parallel) {
    LLVMValueRef inside = find_call(body_of(parallel), LIB_OMP_STATIC_DISTRIBUTE);
    return inside ? inside : find_call(ir_function_of(parallel), LIB_OMP_STATIC_DISTRIBUTE);
}

bool is_combined_loop(LLVMValueRef parallel) {
    return distribute_of(parallel);
}

bool is_plain_combined_loop(LLVMValueRef parallel) {
    LLVMValueRef distribute = distribute_of(parallel);
    return has_schedule(distribute, SCHEDULE_DEFAULT) && takes_all_threads(parallel) &&
           has_unit_chunks(find_call(body_of(parallel), LIB_OMP_STATIC_FOR));
}

bool is_in_counted_loop(ir *code, LLVMValueRef instruction) {
    each_call(parallel, code, MARK_OMP_PARALLEL)
        if (body_of(parallel) == ir_function_of(instruction))
            return has_schedule(distribute_of(parallel), SCHEDULE_COUNTED);
    return false;
}

static void schedule_loop(compilation *compile, LLVMValueRef distribute, LLVMValueRef parallel) {
    ir *code = &compile->code;
    const known_values *known = &compile->request->known;
    image_traits *traits = &compile->result.traits;
    LLVMValueRef region = body_of(parallel), loop = find_call(region, LIB_OMP_STATIC_FOR);
    if (traits->mode == MODE_SPMD && !has_unit_chunks(loop))
        return;
    bool is_counted = traits->mode == MODE_SPMD && known->loop != LOOP_ANY;
    LLVMSetOperand(distribute, LOOP_SCHEDULE,
                   ir_i32(code, is_counted ? SCHEDULE_COUNTED : SCHEDULE_BLOCKS));
    remove_back_edge(code, distribute);
    traits->has_one_iteration =
        is_counted && known->loop == LOOP_MAY_FILL_GRID &&
        ir_is_constant(LLVMGetOperand(parallel, PARALLEL_IF), 1) &&
        !ir_calls_of(code, LIB_OMP_REDUCE_TEAMS).count &&
        (compile->target->info->prefers_single_iterations || count_loops(region) > 1);
    if (!traits->has_one_iteration)
        return;
    remove_back_edge(code, loop);
    if (known->has_auto_size && takes_all_threads(parallel))
        traits->group =
            (group_bounds){{THREADS_FOR_LONG_ITERATIONS, 1, 1}, THREADS_FOR_LONG_ITERATIONS};
}

// Serial code may hold several such constructs, which then keep chunks of the team's size.
void schedule_loops(compilation *compile) {
    each_call(parallel, &compile->code, MARK_OMP_PARALLEL) {
        LLVMValueRef distribute = distribute_of(parallel);
        if (has_schedule(distribute, SCHEDULE_DEFAULT) &&
            compile->result.traits.mode != MODE_GENERIC &&
            ir_calls_of(&compile->code, ir_name(ir_callee(distribute))).count == 1)
            schedule_loop(compile, distribute, parallel);
    }
}

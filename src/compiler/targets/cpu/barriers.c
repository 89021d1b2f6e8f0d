// Turns each barrier into a return, and the code after it into a place to resume.
//
// A value that is live across a barrier is restored in the cheapest of three ways. It is
// rematerialized, if it follows from ids and arguments; or spilled once, if it is uniform; or else
// spilled to an array with an element for each work-item. The first two let the vectorizer see that
// neighboring work-items touch neighboring memory.
//
// A work-item that has returned no longer counts at a barrier. Where some may return before others,
// each has a flag that makes it skip the later regions.
#include "compiler/ir/flow.h"
#include "compiler/targets/cpu/cpu.h"

enum {
    MAX_RECOMPUTED = 32, // instructions for one value
    MAX_UNIFORM_SLOTS = 64,
    SLOT_BYTES = 8,
    CACHE_LINE = 64,
};

typedef struct barrier {
    LLVMBasicBlockRef before, after;
    LLVMBasicBlockRef resume; // restores values, then leads to `after`
    map restored;
} barrier;

// Where a value that lives across a barrier is stored whenever it is computed.
typedef struct spill_slot {
    bool is_uniform;
    LLVMValueRef offset; // from STEP_UNIFORM_IN and STEP_UNIFORM_OUT, or from STEP_FRAMES
} spill_slot;

unsigned checked_alignment(compilation *compile, LLVMValueRef variable, LLVMTypeRef type) {
    unsigned alignment = ir_alignment_of(&compile->code, variable, type);
    if (alignment > WORKSPACE_ALIGNMENT)
        die("%s has a variable that is aligned to %u bytes, but a group's memory is aligned to %d\n"
            "  Ask for no more than that.",
            compile->name, alignment, WORKSPACE_ALIGNMENT);
    return alignment;
}

typedef struct splitter {
    compilation *compile;
    ir *code;
    LLVMValueRef function;
    LLVMBasicBlockRef prologue; // runs in every step
    LLVMValueRef item_index;
    LLVMValueRef has_returned; // the address of the work-item's flag, or NULL
    list barriers;
    map barrier_before; // from the block after a barrier
    flow_graph flow;
    map varying, broadcasts;
    map costs; // instructions needed to rematerialize a value, plus one
    map spill_slots;
    list spilled;
    unsigned uniform_slots;
} splitter;

static LLVMValueRef parameter(const splitter *state, unsigned index) {
    return LLVMGetParam(state->function, index);
}

static void isolate_barriers(splitter *state, const list *calls) {
    each_item(LLVMValueRef, call, calls)
        ir_start_block_at(state->code, call);
    // Splitting moves earlier barriers to new blocks, so their blocks are recorded only now.
    each_item(LLVMValueRef, call, calls) {
        barrier *cut = arena_allocate(&state->code->memory, 1, sizeof *cut);
        list_add(&state->barriers, cut);
        cut->after = LLVMGetInstructionParent(call);
        LLVMValueRef jump = LLVMGetUser(LLVMGetFirstUse(LLVMBasicBlockAsValue(cut->after)));
        cut->before = LLVMGetInstructionParent(jump);
        map_put(&state->barrier_before, cut->after, cut);
        LLVMInstructionEraseFromParent(call);
    }
}

static void build_prologue(splitter *state) {
    const ir *code = state->code;
    LLVMBasicBlockRef start = LLVMGetEntryBasicBlock(state->function);
    state->prologue = LLVMInsertBasicBlockInContext(code->context, start, "");
    ir_at_end(code, state->prologue);
    LLVMValueRef index = ir_i64(code, 0);
    for (unsigned d = 3; d-- > 0;) {
        LLVMValueRef size =
            d == 0 && state->compile->has_vector_subgroups
                ? ir_i64(code, state->compile->lanes)
                : ir_resize(code, parameter(state, STEP_LOCAL_SIZE + d), code->i64, false);
        LLVMValueRef id = ir_resize(code, parameter(state, STEP_LOCAL_ID + d), code->i64, false);
        index =
            LLVMBuildNUWAdd(code->builder, LLVMBuildNUWMul(code->builder, index, size, ""), id, "");
    }
    state->item_index = index;
    LLVMBuildBr(code->builder, start);
}

// Adds an array to the frames, and returns the offset of the work-item's element, built in the
// prologue. A cache line of padding keeps arrays of 2^n bytes from mapping to the same cache sets.
static LLVMValueRef add_frame_array(splitter *state, uint64_t bytes, unsigned alignment) {
    const ir *code = state->code;
    image_traits *traits = &state->compile->result.traits;
    uint64_t stride = round_up(bytes, alignment);
    uint64_t start = round_up(traits->item_bytes, larger(alignment, CACHE_LINE));
    traits->item_bytes = start + stride * traits->group.limit + CACHE_LINE;
    ir_before(code, LLVMGetBasicBlockTerminator(state->prologue));
    LLVMValueRef own = LLVMBuildNUWMul(code->builder, state->item_index, ir_i64(code, stride), "");
    return LLVMBuildNUWAdd(code->builder, own, ir_i64(code, start), "");
}

static void move_allocas_to_frames(splitter *state) {
    const ir *code = state->code;
    ir_drop_lifetime_markers(state->function);
    each_instruction(slot, state->function) {
        if (!LLVMIsAAllocaInst(slot))
            continue;
        uint64_t bytes = ir_allocated_bytes(code, slot);
        LLVMValueRef offset =
            add_frame_array(state, bytes, checked_alignment(state->compile, slot, code->i8));
        ir_replace(slot, ir_offset(code, parameter(state, STEP_FRAMES), offset));
    }
}

static bool is_always_available(const splitter *state, LLVMValueRef value) {
    return !LLVMIsAInstruction(value) || LLVMGetInstructionParent(value) == state->prologue;
}

// Returns more than MAX_RECOMPUTED if the value cannot be rematerialized. An operand still has its
// value from before the barrier, since in SSA form it cannot be redefined while its user is live.
static uintptr_t cost_of(splitter *state, LLVMValueRef value, unsigned depth) {
    if (is_always_available(state, value))
        return 0;
    uintptr_t known = (uintptr_t)map_get(&state->costs, value);
    if (known)
        return known - 1;
    uintptr_t cost = MAX_RECOMPUTED + 1;
    if (depth < MAX_RECOMPUTED &&
        (is_pure(value) || loads_invariant(value, parameter(state, STEP_HEADER)))) {
        cost = 1;
        each_operand(operand, value) {
            if (map_get(&state->varying, operand))
                cost += cost_of(state, operand, depth + 1);
            else if (!map_get(&state->varying, value))
                cost += cost_of(state, operand, depth + 1) <= MAX_RECOMPUTED;
        }
    }
    map_put(&state->costs, value, (void *)(cost + 1));
    return cost;
}

static const spill_slot *spill_slot_of(splitter *state, LLVMValueRef value) {
    spill_slot *place = map_get(&state->spill_slots, value);
    if (place)
        return place;
    ir *code = state->code;
    uint64_t bytes = ir_size_of(code, LLVMTypeOf(value));
    place = arena_allocate(&code->memory, 1, sizeof *place);
    place->is_uniform =
        bytes <= SLOT_BYTES &&
        (map_get(&state->broadcasts, value) ||
         (!map_get(&state->varying, value) && state->uniform_slots < MAX_UNIFORM_SLOTS));
    place->offset =
        place->is_uniform
            ? ir_i64(code, (uint64_t)SLOT_BYTES * state->uniform_slots++)
            : add_frame_array(state, bytes, ir_alignment_of(code, NULL, LLVMTypeOf(value)));
    map_put(&state->spill_slots, value, place);
    list_add(&state->spilled, value);
    return place;
}

// Builds, in the barrier's resume block, what the value was before the barrier.
static LLVMValueRef restore(splitter *state, barrier *cut, LLVMValueRef value, unsigned depth) {
    if (is_always_available(state, value))
        return value;
    LLVMValueRef result = map_get(&cut->restored, value);
    if (result)
        return result;
    const ir *code = state->code;
    if (depth < 2 * MAX_RECOMPUTED && cost_of(state, value, 0) <= MAX_RECOMPUTED) {
        result = LLVMInstructionClone(value);
        for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(value); i++)
            LLVMSetOperand(result, i, restore(state, cut, LLVMGetOperand(value, i), depth + 1));
        ir_at_end(code, cut->resume);
        LLVMInsertIntoBuilder(code->builder, result);
    } else {
        const spill_slot *place = spill_slot_of(state, value);
        LLVMValueRef base = parameter(state, place->is_uniform ? STEP_UNIFORM_IN : STEP_FRAMES);
        ir_at_end(code, cut->resume);
        result = LLVMBuildLoad2(code->builder, LLVMTypeOf(value),
                                ir_offset(code, base, place->offset), "");
    }
    map_put(&cut->restored, value, result);
    return result;
}

// Returns the block in which a use reads its value. For a phi, that is the incoming block.
static LLVMBasicBlockRef block_of_use(LLVMUseRef use) {
    LLVMValueRef user = LLVMGetUser(use);
    if (LLVMIsAPHINode(user))
        for (unsigned i = 0; i < LLVMCountIncoming(user); i++)
            if (LLVMGetOperandUse(user, i) == use)
                return LLVMGetIncomingBlock(user, i);
    return LLVMGetInstructionParent(user);
}

// Walks back from the uses to the definition, and lists the barriers on the way.
static list barriers_crossed(const splitter *state, LLVMValueRef value) {
    list crossed = {0};
    SCOPED(list) pending = {0};
    SCOPED(map) seen = {0};
    map_add(&seen, map_get(&state->flow.by_block, LLVMGetInstructionParent(value)));
    each_use(use, value)
        list_add(&pending, map_get(&state->flow.by_block, block_of_use(use)));
    for (const flow_node *node; (node = list_pop(&pending));) {
        if (!map_add(&seen, node))
            continue;
        const barrier *cut = map_get(&state->barrier_before, node->block);
        if (cut)
            list_add(&crossed, cut);
        list_add_all(&pending, &node->predecessors);
    }
    return crossed;
}

static void position_past_phis(const ir *code, LLVMValueRef instruction) {
    while (LLVMIsAPHINode(instruction))
        instruction = LLVMGetNextInstruction(instruction);
    ir_before(code, instruction);
}

// Sends the value's uses in other blocks through a variable, which resume blocks can set as well.
static void demote(const ir *code, LLVMValueRef value, LLVMValueRef variable) {
    SCOPED(map) loads = {0};
    each_use(use, value) {
        LLVMBasicBlockRef block = block_of_use(use);
        if (block == LLVMGetInstructionParent(value))
            continue;
        LLVMValueRef load = map_get(&loads, block), user = LLVMGetUser(use);
        if (!load) {
            position_past_phis(code, LLVMGetFirstInstruction(block));
            load = LLVMBuildLoad2(code->builder, LLVMTypeOf(value), variable, "");
            map_put(&loads, block, load);
        }
        for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(user); i++)
            if (LLVMGetOperandUse(user, i) == use)
                LLVMSetOperand(user, i, load);
    }
    position_past_phis(code, LLVMGetNextInstruction(value));
    LLVMBuildStore(code->builder, value, variable);
}

static void carry_values(splitter *state) {
    const ir *code = state->code;
    SCOPED(list) values = {0};
    SCOPED(map) variables = {0};
    each_instruction(value, state->function)
        if (!is_always_available(state, value) && LLVMGetFirstUse(value))
            list_add(&values, value);
    each_item(barrier *, cut, &state->barriers)
        cut->resume = ir_add_block(code, state->function);

    // Restoring reads the instructions' operands, so nothing is demoted until all are restored.
    each_item(LLVMValueRef, value, &values) {
        SCOPED(list) crossed = barriers_crossed(state, value);
        if (crossed.count)
            map_put(&variables, value,
                    ir_entry_alloca(code, state->function, LLVMTypeOf(value), 1));
        each_item(barrier *, cut, &crossed) {
            LLVMValueRef restored = restore(state, cut, value, 0);
            ir_at_end(code, cut->resume);
            LLVMBuildStore(code->builder, restored, map_get(&variables, value));
        }
    }
    each_item(LLVMValueRef, value, &values)
        if (map_get(&variables, value))
            demote(code, value, map_get(&variables, value));
    each_item(LLVMValueRef, value, &state->spilled) {
        const spill_slot *place = map_get(&state->spill_slots, value);
        LLVMValueRef base = parameter(state, place->is_uniform ? STEP_UNIFORM_OUT : STEP_FRAMES);
        position_past_phis(code, LLVMGetNextInstruction(value));
        LLVMBuildStore(code->builder, value, ir_offset(code, base, place->offset));
    }
}

static bool controls_barrier(const splitter *state, const flow_node *branch) {
    SCOPED(list) nodes = flow_controlled_by(branch);
    each_item(const flow_node *, node, &nodes)
        if (node->block && map_get(&state->barrier_before, node->block))
            return true;
    return false;
}

// An OpenMP team's threads always end together.
static bool may_return_early(const splitter *state) {
    if (state->compile->result.traits.is_openmp)
        return false;
    each_item(const flow_node *, node, &state->flow.nodes)
        if (node->successors.count > 1 &&
            map_get(&state->varying, LLVMGetBasicBlockTerminator(node->block)) &&
            controls_barrier(state, node))
            return true;
    return false;
}

static void track_returns(splitter *state) {
    const ir *code = state->code;
    LLVMValueRef offset = add_frame_array(state, sizeof(uint32_t), sizeof(uint32_t));
    state->has_returned = ir_offset(code, parameter(state, STEP_FRAMES), offset);
    ir_before(code, LLVMGetFirstInstruction(
                        LLVMGetSuccessor(LLVMGetBasicBlockTerminator(state->prologue), 0)));
    ir_store(code, ir_i32(code, 0), state->has_returned, sizeof(uint32_t));
    each_block(block, state->function) {
        LLVMValueRef end = LLVMGetBasicBlockTerminator(block);
        if (!LLVMIsAReturnInst(end))
            continue;
        ir_before(code, end);
        ir_store(code, ir_i32(code, SKIP_RETURNED), state->has_returned, sizeof(uint32_t));
    }
}

// Returns the block at which the region after the barrier starts.
static LLVMBasicBlockRef skip_if_returned(const splitter *state, const barrier *cut) {
    const ir *code = state->code;
    if (!state->has_returned)
        return cut->resume;
    LLVMBasicBlockRef test = ir_add_block(code, state->function),
                      skip = ir_add_block(code, state->function);
    ir_at_end(code, test);
    LLVMValueRef flag = ir_load(code, code->i32, state->has_returned, sizeof(uint32_t));
    if (!state->compile->has_vector_subgroups)
        flag = ir_apply(code, LLVMAnd, flag, parameter(state, STEP_REGION));
    LLVMBuildCondBr(
        code->builder,
        ir_compare_const(code, LLVMIntEQ, ir_apply_const(code, LLVMAnd, flag, SKIP_RETURNED), 0),
        cut->resume, skip);
    ir_at_end(code, skip);
    LLVMBuildRet(code->builder, ir_i32(code, 0));
    return test;
}

static void connect_regions(splitter *state) {
    const ir *code = state->code;
    LLVMValueRef jump = LLVMGetBasicBlockTerminator(state->prologue);
    ir_before(code, jump);
    LLVMValueRef number = parameter(state, STEP_REGION);
    number =
        state->has_returned ? ir_apply_const(code, LLVMAnd, number, SKIP_RETURNED - 1) : number;
    LLVMValueRef choice = LLVMBuildSwitch(code->builder, number, LLVMGetSuccessor(jump, 0),
                                          (unsigned)state->barriers.count);
    LLVMInstructionEraseFromParent(jump);
    for (size_t i = 0; i < state->barriers.count; i++) {
        barrier *cut = state->barriers.items[i];
        LLVMValueRef region = ir_i32(code, i + 1);
        LLVMInstructionEraseFromParent(LLVMGetBasicBlockTerminator(cut->before));
        ir_at_end(code, cut->before);
        LLVMBuildRet(code->builder, region);
        LLVMAddCase(choice, region, skip_if_returned(state, cut));
        ir_at_end(code, cut->resume);
        LLVMBuildBr(code->builder, cut->after);
        map_free(&cut->restored);
    }
}

// Splitting invalidates the attributes that the optimizer has inferred.
static void forget_inferred_attributes(LLVMValueRef function) {
    static const char *const inferred[] = {"readnone", "readonly", "writeonly", "initializes"};
    for (unsigned index = STEP_FRAMES; index <= STEP_UNIFORM_OUT; index++)
        for (size_t i = 0; i < LENGTH(inferred); i++)
            ir_remove_attribute(function, index + 1, inferred[i]);
    ir_remove_attribute(function, LLVMAttributeReturnIndex, "range");
    ir_remove_attribute(function, IR_FUNCTION, "memory");
    ir_remove_attribute(function, IR_FUNCTION, "noreturn");
}

step_shape split_at_barriers(compilation *compile) {
    ir *code = &compile->code;
    if (!ir_calls_of(code, LIB_BARRIER).count)
        return (step_shape){.regions = 1};
    each_instruction(slot, compile->entry)
        if (LLVMIsAAllocaInst(slot) && !LLVMIsAConstantInt(LLVMGetOperand(slot, 0)))
            return (step_shape){0};
    splitter state = {.compile = compile, .code = code, .function = compile->entry};
    state.broadcasts = protect_broadcasts(compile);
    list calls = ir_calls_of(code, LIB_BARRIER);
    forget_inferred_attributes(state.function);
    isolate_barriers(&state, &calls);
    build_prologue(&state);
    move_allocas_to_frames(&state);

    SCOPED(list) ids = {0};
    for (unsigned d = 0; d < 3; d++)
        list_add(&ids, parameter(&state, STEP_LOCAL_ID + d));
    state.flow = flow_of(state.function, FLOW_FORWARD);
    state.varying = flow_find_varying(&state.flow, &ids, parameter(&state, STEP_HEADER));
    bool returns_early = may_return_early(&state);
    carry_values(&state);
    if (returns_early)
        track_returns(&state);
    connect_regions(&state);
    ir_run_passes(code->module, "function(mem2reg)", NULL);
    compile->result.traits.item_bytes =
        round_up(compile->result.traits.item_bytes, WORKSPACE_ALIGNMENT);

    list_free(&state.barriers);
    list_free(&state.spilled);
    flow_graph_free(&state.flow);
    map_free(&state.barrier_before);
    map_free(&state.varying);
    map_free(&state.broadcasts);
    map_free(&state.costs);
    map_free(&state.spill_slots);
    return (step_shape){(unsigned)calls.count + 1, state.uniform_slots, returns_early};
}

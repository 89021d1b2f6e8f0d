// The host's processor, or a level of its instruction set. The image is an ELF object, which
// libferry loads itself.
#include "compiler/targets/cpu/cpu.h"
#include "compiler/ir/rebuild.h"
#include "compiler/targets/cpu/turns.h"

// The local memory that a launch asks for is aligned to a cache line.
enum { LAUNCH_LOCAL_ALIGNMENT = 64 };

// LLVM does not know that work-items will become lanes. It would copy code into both arms of a
// divergent branch, and the phis that join the copies would hide which values are uniform or
// strided. So this level unswitches no loop, and use_host_level() turns off partial redundancy
// elimination.
#define SIMPLIFY_FOR_LANES "thinlto-pre-link<O2>"

static void initialize(compilation *compile) {
    use_host_level(compile, compile->request->target);
}

static void declare_entry(compilation *compile) {
    ir *code = &compile->code;
    LLVMTypeRef types[STEP_PARAMETER_COUNT];
    for (unsigned i = 0; i < STEP_PARAMETER_COUNT; i++)
        types[i] = i < STEP_REGION ? code->pointer : code->i32;
    add_entry(compile, code->i32, types, STEP_PARAMETER_COUNT);
    ir_add_attribute(code, compile->entry, STEP_HEADER + 1, "dereferenceable",
                     compile->block_bytes);
    // Declaring the function makes the linker take it from the primitives.
    compile->result.entry = LIB_RUN_GROUPS;
    ir_add_function(code, compile->result.entry, code->i32, types, 3);
}

static LLVMValueRef local_memory_at(const ir *code, LLVMValueRef base, uint64_t offset) {
    return ir_to_space(code, ir_at(code, base, offset), LOCAL_ADDRESS_SPACE);
}

static LLVMValueRef build_local_address(ir *code, size_t index, void *offsets) {
    LLVMValueRef base = ir_call_named(code, BUILTIN_LOCAL_BASE, code->pointer, NULL, 0);
    return local_memory_at(code, base, ((const uint64_t *)offsets)[index]);
}

void move_to_local_memory(ir *code, const list *variables, uint64_t *offsets) {
    replace_variables(code, variables, build_local_address, offsets);
}

void pack_local_variables(compilation *compile, const list *variables) {
    ir *code = &compile->code;
    uint64_t *offsets = arena_allocate(&code->memory, variables->count, sizeof *offsets),
             end = compile->result.traits.local_bytes;
    for (size_t i = 0; i < variables->count; i++) {
        LLVMTypeRef type = LLVMGlobalGetValueType(variables->items[i]);
        offsets[i] = round_up(end, checked_alignment(compile, variables->items[i], type));
        end = offsets[i] + ir_size_of(code, type);
    }
    compile->result.traits.local_bytes = round_up(end, LAUNCH_LOCAL_ALIGNMENT);
    move_to_local_memory(code, variables, offsets);
}

void bind_local_memory(compilation *compile, LLVMValueRef start, uint64_t launch_offset) {
    ir *code = &compile->code;
    ir_replace_calls(code, LIB_LAUNCH_LOCAL_MEMORY, local_memory_at(code, start, launch_offset));
    ir_replace_calls(code, BUILTIN_LOCAL_BASE, start);
}

static void bind_parameters(compilation *compile) {
    static const struct {
        const char *name;
        step_parameter first;
    } triples[] = {{LOCAL_ID_PREFIX, STEP_LOCAL_ID},
                   {GROUP_ID_PREFIX, STEP_GROUP_ID},
                   {LOCAL_SIZE_PREFIX, STEP_LOCAL_SIZE}};
    ir *code = &compile->code;
    LLVMValueRef values[STEP_PARAMETER_COUNT];
    LLVMGetParams(compile->entry, values);
    ir_before(code, ir_first_instruction(compile->entry));
    if (compile->has_vector_subgroups)
        build_ids_from_lane(compile, &values[STEP_LOCAL_ID]);
    for (size_t i = 0; i < LENGTH(triples); i++)
        for (unsigned d = 0; d < 3; d++)
            ir_replace_calls(code, arena_printf(&code->memory, "%s%c", triples[i].name, 'x' + d),
                             values[triples[i].first + d]);
    ir_before(code, ir_first_instruction(compile->entry));
    bind_local_memory(compile, LLVMGetParam(compile->entry, STEP_LOCAL),
                      compile->result.traits.local_bytes);
}

static void adapt_function(const ir *code, LLVMValueRef function) {
    // An overflow must hit the stack's guard page, not jump over it.
    ir_add_text_attribute(code, function, "probe-stack", "inline-asm");
    // LLVM's x86 target treats a fence of any scope but the system's as single-threaded.
    each_instruction(instruction, function)
        if (LLVMIsAtomic(instruction) && !LLVMIsAtomicSingleThread(instruction))
            LLVMSetAtomicSingleThread(instruction, false);
}

void adapt_to_host(compilation *compile) {
    each_definition(function, compile->code.module)
        adapt_function(&compile->code, function);
    prune_module(compile, false);
    offer_vector_rsqrt(&compile->code);
}

static step_shape split_into_regions(compilation *compile, bool vectorizes) {
    // The less a work-item holds in memory and across barriers, the better its loops vectorize.
    if (vectorizes ||
        (compile->result.traits.group.limit > 1 && !are_items_independent(compile->entry)) ||
        has_wrapping_indices(&compile->code))
        ir_run_passes(compile->code.module, SIMPLIFY_FOR_LANES, compile->machine);
    batch_polls(&compile->code, compile->entry);
    limit_interleaving(compile);
    mark_local_updates(compile);
    return split_at_barriers(compile);
}

static void run_in_loops(compilation *compile, step_shape shape,
                         const region_functions *vectorized) {
    hide_wrapping_indices(&compile->code);
    build_group_loops(compile, shape, vectorized);
    compile->entry = LLVMGetNamedFunction(compile->code.module, compile->result.entry);
    ir_remove_attribute(compile->entry, IR_FUNCTION, "alwaysinline");
    adapt_to_host(compile);
}

static bool try_vector_sub_groups(compilation *compile) {
    if (!inline_lockstep_code(compile))
        return false;
    step_shape shape = split_into_regions(compile, true);
    const region_functions *vectorized =
        shape.regions ? vectorize_sub_groups(compile, shape) : NULL;
    if (vectorized)
        run_in_loops(compile, shape, vectorized);
    return vectorized;
}

static bool try_single_items(compilation *compile) {
    bool vectorizes = may_vectorize(compile);
    step_shape shape = split_into_regions(compile, vectorizes);
    if (shape.regions)
        run_in_loops(compile, shape, vectorizes ? vectorize_regions(compile, shape) : NULL);
    return shape.regions;
}

// Setting `on_fibers` here makes the pipeline start over with the fallback target.
static void lower(compilation *compile) {
    REQUIRE(LLVMCountParams(compile->entry) == STEP_PARAMETER_COUNT,
            "a step function as the entry");
    compile->has_vector_subgroups &= compile->result.traits.group.limit > 1;
    bind_parameters(compile);
    compile->result.traits.on_fibers =
        !(compile->has_vector_subgroups ? try_vector_sub_groups : try_single_items)(compile);
}

static void finalize(compilation *compile) {
    select_instructions(compile);
    stream_stores(compile);
    unlock_local_updates(compile);
}

const target cpu_target = {
    .info = &cpu_target_info,
    .fallback = &fibers_target,
    .comment = "#",
    .initialize = initialize,
    .declare_entry = declare_entry,
    .place_local_variables = pack_local_variables,
    .lower = lower,
    .finalize = finalize,
    .emit = generate_code,
};

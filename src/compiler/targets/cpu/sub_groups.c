// Runs each sub-group as one vector, whose lanes are consecutive in the group's linear order.
#include "compiler/core/machine.h"
#include "compiler/targets/cpu/cpu.h"
#include "compiler/vectorize/vectorize.h"

// These count machine instructions, of which 20,000 take about a second to compile. Beyond its
// budget a kernel gets quick code, which takes under half that time and runs a few times slower.
// A large launch repays more, and so does a kernel that is hot. A small one without a loop is soon
// over. Beyond its budget and the limit for quick code, a kernel runs on fibers.
enum { BRIEF_BUDGET = 2000, SMALL_BUDGET = 20000, LARGE_BUDGET = 100000, QUICK_LIMIT = 35000 };

enum { MAX_INLINED_REGION = 1000 };

enum { AVX_BYTES = 32, AVX512_BYTES = 64 };

static LLVMValueRef size_of(const compilation *compile, const LLVMValueRef *sizes, unsigned d) {
    uint32_t known = compile->result.traits.group.size[d];
    return known ? ir_i32(&compile->code, known) : sizes[d];
}

static LLVMValueRef count_items(const compilation *compile, const LLVMValueRef *sizes) {
    LLVMValueRef items = size_of(compile, sizes, 0);
    for (unsigned d = 1; d < 3; d++)
        items = LLVMBuildNUWMul(compile->code.builder, items, size_of(compile, sizes, d), "");
    return items;
}

void count_sub_groups(const compilation *compile, const LLVMValueRef sizes[3],
                      LLVMValueRef counts[3]) {
    const ir *code = &compile->code;
    counts[0] = ir_i32(code, compile->lanes);
    counts[1] = ir_apply(
        code, LLVMUDiv,
        ir_apply_const(code, LLVMAdd, count_items(compile, sizes), compile->lanes - 1), counts[0]);
    counts[2] = ir_i32(code, 1);
}

static LLVMValueRef add_lane(const compilation *compile, LLVMValueRef step,
                             LLVMValueRef sub_group) {
    const ir *code = &compile->code;
    return LLVMBuildNUWAdd(
        code->builder, LLVMBuildNUWMul(code->builder, sub_group, ir_i32(code, compile->lanes), ""),
        LLVMGetParam(step, STEP_LOCAL_ID), "");
}

// Knowing these bounds, the optimizer finds the lane and the sub-group again in an id. It
// could not look through the `freeze` of an id that might be undefined.
static void bound_parameter(const compilation *compile, unsigned index, uint64_t end) {
    ir_add_attribute(&compile->code, compile->entry, index + 1, "noundef", 0);
    LLVMAddAttributeAtIndex(compile->entry, index + 1,
                            LLVMCreateConstantRangeAttribute(compile->code.context,
                                                             ir_attribute_kind("range"), 32,
                                                             &(uint64_t){0}, &end));
}

// Where a row is made of whole sub-groups, only the first id differs between the lanes.
void build_ids_from_lane(compilation *compile, LLVMValueRef ids[3]) {
    const ir *code = &compile->code;
    const group_bounds *group = &compile->result.traits.group;
    LLVMValueRef step = compile->entry, parameters[STEP_PARAMETER_COUNT];
    LLVMGetParams(step, parameters);
    bound_parameter(compile, STEP_LOCAL_ID, compile->lanes);
    bound_parameter(compile, STEP_LOCAL_ID + 1, divide_up(group->limit, compile->lanes));
    bool has_whole_rows = group->size[0] && group->size[0] % compile->lanes == 0;
    LLVMValueRef rest = parameters[STEP_LOCAL_ID + 1];
    rest = has_whole_rows ? rest : add_lane(compile, step, rest);
    for (unsigned d = 0; d < 3; d++) {
        LLVMValueRef size = d == 0 && has_whole_rows
                                ? ir_i32(code, group->size[0] / compile->lanes)
                                : size_of(compile, &parameters[STEP_LOCAL_SIZE], d);
        bool is_last = d == 2 || (group->size[2] == 1 && (d == 1 || group->size[1] == 1));
        ids[d] = is_last ? rest : ir_apply(code, LLVMURem, rest, size);
        rest = is_last ? ir_i32(code, 0) : ir_apply(code, LLVMUDiv, rest, size);
    }
    ids[0] = has_whole_rows ? add_lane(compile, step, ids[0]) : ids[0];
}

// A function counts as too large while its callees are measured, and so does any recursion.
static uintptr_t size_when_inlined(const map *inlined, map *sizes, LLVMValueRef function) {
    if (map_get(sizes, function))
        return (uintptr_t)map_get(sizes, function);
    uintptr_t size = 1;
    map_put(sizes, function, (void *)LARGE_BUDGET);
    each_instruction(next, function) {
        LLVMValueRef callee = ir_callee(next);
        size += callee && map_get(inlined, callee) ? size_when_inlined(inlined, sizes, callee) : 1;
    }
    map_put(sizes, function, (void *)smaller(size, LARGE_BUDGET));
    return size;
}

bool inline_lockstep_code(compilation *compile) {
    SCOPED(worklist) stepping = reach_callers_of(&compile->code, LOCKSTEP_MARKER);
    SCOPED(map) sizes = {0};
    if (size_when_inlined(&stepping.set, &sizes, compile->entry) >= LARGE_BUDGET)
        return false;
    each_item(LLVMValueRef, function, &stepping.items)
        if (!LLVMIsDeclaration(function) && function != compile->entry)
            ir_force_inline(&compile->code, function);
    return true;
}

bool has_absent_lanes(const compilation *compile) {
    const group_bounds *group = &compile->result.traits.group;
    return compile->has_vector_subgroups && (!group->size[0] || group->limit % compile->lanes);
}

// In the last sub-group, the lanes beyond the group's end return at once from every region.
static void skip_absent_lanes(const compilation *compile, LLVMValueRef region) {
    const ir *code = &compile->code;
    LLVMValueRef start = ir_first_instruction(region), parameters[STEP_PARAMETER_COUNT];
    LLVMGetParams(region, parameters);
    LLVMBasicBlockRef test = ir_split_before(code, start), skip = ir_add_block(code, region);
    LLVMValueRef item = add_lane(compile, region, parameters[STEP_LOCAL_ID + 1]);
    LLVMBuildCondBr(
        code->builder,
        ir_compare(code, LLVMIntULT, item, count_items(compile, &parameters[STEP_LOCAL_SIZE])),
        LLVMGetInstructionParent(start), skip);
    each_in_block(variable, LLVMGetInstructionParent(start)) {
        if (!LLVMIsAAllocaInst(variable) || !LLVMIsAConstant(LLVMGetOperand(variable, 0)))
            continue;
        LLVMInstructionRemoveFromParent(variable);
        ir_before(code, LLVMGetFirstInstruction(test));
        LLVMInsertIntoBuilder(code->builder, variable);
    }
    ir_at_end(code, skip);
    LLVMBuildRet(code->builder, ir_i32(code, 0));
}

// Estimates the machine instructions that an instruction becomes. Where the processor lacks a
// masked access, each lane gets a branch.
static size_t machine_size(const compilation *compile, size_t register_bytes,
                           LLVMValueRef instruction) {
    LLVMValueRef value = LLVMIsAStoreInst(instruction) || LLVMIsACmpInst(instruction)
                             ? LLVMGetOperand(instruction, 0)
                             : instruction;
    size_t lanes = compile->lanes;
    if (ir_calls(instruction, "llvm.masked.gather") || ir_calls(instruction, "llvm.masked.scatter"))
        return (register_bytes < AVX512_BYTES ? 4 : 2) * lanes;
    if (ir_calls(instruction, "llvm.masked.") && register_bytes < AVX_BYTES)
        return 8 * lanes;
    if (!ir_is_kind(value, LLVMVectorTypeKind))
        return 1;
    uint64_t bytes = ir_size_of(&compile->code, ir_element_type(value));
    return bytes > sizeof(uint64_t) ? 4 * lanes : divide_up(bytes * lanes, register_bytes);
}

static size_t machine_size_of(const compilation *compile, LLVMValueRef function) {
    size_t size = 0, register_bytes = count_register_lanes(compile) * sizeof(uint32_t);
    each_instruction(next, function)
        size += machine_size(compile, register_bytes, next);
    return size;
}

static LLVMValueRef vectorize_region(compilation *compile, unsigned region) {
    LLVMValueRef scalar =
        copy_function(compile, compile->entry, STEP_REGION, ir_i32(&compile->code, region));
    if (has_absent_lanes(compile))
        skip_absent_lanes(compile, scalar);
    LLVMValueRef wide = vectorize(compile, (vectorize_options){.function = scalar,
                                                               .parameter = STEP_LOCAL_ID,
                                                               .width = compile->lanes,
                                                               .has_vectors = true});
    LLVMDeleteFunction(scalar);
    return wide;
}

// An image for any group also serves large launches, where it is compiled ahead of time. Without
// AVX2, masks are lowered lane by lane, which is slow to compile and leaves little to gain.
static size_t budget_of(const compilation *compile) {
    const request *wanted = compile->request;
    size_t budget = wanted->fact_count || wanted->known.size_class >= LAUNCH_LARGE ? LARGE_BUDGET
                    : compile->is_loop_free && wanted->known.group.size[0]         ? BRIEF_BUDGET
                                                                                   : SMALL_BUDGET;
    return count_register_lanes(compile) * sizeof(uint32_t) < AVX_BYTES ? budget / 8 : budget;
}

// A long region stays a function, since compile time grows faster than a function's length.
region_functions *vectorize_sub_groups(compilation *compile, step_shape shape) {
    region_functions *regions =
        arena_allocate(&compile->code.memory, shape.regions, sizeof *regions);
    size_t total = 0, budget = budget_of(compile), limit = larger(budget, QUICK_LIMIT);
    if (shape.regions > MAX_NESTS || count_instructions(compile->entry) > limit)
        return NULL;
    for (unsigned i = 0; i < shape.regions; i++) {
        LLVMValueRef wide = regions[i].wide = vectorize_region(compile, i);
        if (!wide)
            return NULL;
        size_t size = machine_size_of(compile, wide);
        if (size > MAX_INLINED_REGION)
            ir_remove_attribute(wide, IR_FUNCTION, "alwaysinline");
        total += size;
        if (total > limit)
            return NULL;
    }
    if (total > budget)
        generate_quick_code(compile);
    return regions;
}

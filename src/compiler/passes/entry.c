// Builds the entry: the function that unpacks the arguments of a launch and calls the kernel.
#include "compiler/core/pass.h"
#include "compiler/core/work_item.h"
#include "compiler/ir/arguments.h"
#include "format/launch.h"

#include <ctype.h>
#include <string.h>

static bool needs_more_than_sub_group(const reach *found) {
    bool needs_more = reach_has(found, LIB_WORK_GROUP_BARRIER) ||
                      reach_has(found, LIB_LOCAL_MEMORY) || reach_has(found, LIB_WORK_GROUP) ||
                      reach_has_prefix(found, WARP_PREFIX) ||
                      reach_has_prefix(found, OMP_REDUCE_PREFIX) || reaches_tiles(found);
    each_item(LLVMValueRef, symbol, &found->symbols)
        needs_more |= ir_is_local_variable(symbol);
    return needs_more;
}

// A regrouped launch may pad its last group, though only with whole sub-groups.
static void find_cooperation(compilation *compile) {
    image_traits *traits = &compile->result.traits;
    SCOPED(reach) found = reach_of(compile->kernel);
    bool is_regrouped = compile->program_group[0],
         needs_more = traits->cooperative || needs_more_than_sub_group(&found);
    const uint32_t *size = is_regrouped ? compile->program_group : traits->group.size;
    traits->cooperative = needs_more || reach_has(&found, LIB_SUB_GROUP);
    compile->is_one_sub_group = traits->cooperative && !needs_more && !traits->is_openmp &&
                                size[0] == compile->lanes && size[1] * size[2] == 1;
    compile->whole_groups |= traits->cooperative && !is_regrouped;
}

static const char *entry_symbol(compilation *compile) {
    const char *name = ir_text_attribute(&compile->code, compile->kernel, KERNEL_SYMBOL_ATTRIBUTE);
    REQUIRE(name, "a kernel with the attribute " KERNEL_SYMBOL_ATTRIBUTE);
    char *symbol =
        arena_printf(&compile->code.memory, "%.*s__ferry", (int)strcspn(name, "("), name);
    for (char *letter = symbol; *letter; letter++)
        if (!isalnum((unsigned char)*letter))
            *letter = '_';
    return symbol;
}

static LLVMValueRef unpack(compilation *compile, const argument_slot *slot, unsigned index) {
    ir *code = &compile->code;
    LLVMValueRef place =
        ir_at(code, LLVMGetParam(compile->entry, 0), sizeof(launch_header) + slot->offset);
    if (!slot->by_value)
        return ir_load(code, slot->type, place, slot->alignment);
    // The kernel may change its copy, and may rely on more alignment than the launch gives.
    unsigned alignment = (unsigned)ir_attribute_number(compile->kernel, index + 1, "align", 1);
    LLVMValueRef copy = ir_entry_alloca(code, compile->entry, slot->type, alignment);
    LLVMBuildMemCpy(code->builder, copy, alignment, place, slot->alignment,
                    ir_i64(code, slot->size));
    return copy;
}

DEFINE_PASS(build_entry) {
    ir *code = &compile->code;
    find_cooperation(compile);
    argument_layout layout = lay_out_arguments(code, compile->kernel);
    compile->symbol = entry_symbol(compile);
    compile->block_bytes = sizeof(launch_header) + layout.size;
    compile->target->declare_entry(compile);
    ir_add_attribute(code, compile->entry, IR_FUNCTION, "convergent", 0);
    LLVMBasicBlockRef start = ir_add_block(code, compile->entry),
                      run = ir_add_block(code, compile->entry),
                      done = ir_add_block(code, compile->entry);

    // The CPU's loops over single work-items need no range test, because they simply end early.
    ir_at_end(code, start);
    const char *test = compile->result.traits.is_paired ? LIB_TEAM_EXISTS : LIB_IN_RANGE;
    if (!compile->result.traits.is_paired &&
        (compile->whole_groups ||
         (compile->target->info->runs_as_loops && !compile->has_vector_subgroups)))
        LLVMBuildBr(code->builder, run);
    else
        LLVMBuildCondBr(code->builder, ir_call_named(code, test, code->i1, NULL, 0), run, done);

    ir_at_end(code, run);
    LLVMValueRef *arguments = ir_values(code, layout.count);
    for (unsigned i = 0; i < layout.count; i++)
        arguments[i] = unpack(compile, &layout.slots[i], i);
    ir_call(code, compile->kernel, arguments, layout.count);
    LLVMBuildBr(code->builder, done);
    ir_force_inline(code, compile->kernel);

    ir_at_end(code, done);
    LLVMTypeRef result = ir_result_type(compile->entry);
    LLVMBuildRet(code->builder, result == code->void_type ? NULL : LLVMConstNull(result));
}

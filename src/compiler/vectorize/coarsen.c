// Thread coarsening: gives each thread of a GPU a tile of neighboring work-items. Their loads and
// stores merge into wide ones, and what they have in common is loaded and computed once.
#include "compiler/vectorize/vectorize.h"

#include <string.h>

// From here on, the image's group size counts hardware threads, not work-items.
DEFINE_PASS(coarsen_group_size) {
    image_traits *traits = &compile->result.traits;
    uint32_t width = (uint32_t)larger(compile->request->known.width, 1),
             height = (uint32_t)larger(compile->request->known.height, 1);
    if (width * height == 1 || !compile->target->info->is_simt)
        return;
    if (!traits->group.size[0] || traits->group.size[0] % width || traits->group.size[1] % height ||
        traits->is_paired || (traits->is_openmp && traits->mode != MODE_SPMD))
        die("its groups cannot be divided among fewer threads");
    traits->group.size[0] /= width;
    traits->group.size[1] /= height;
    traits->group.limit /= width * height;
    traits->items_per_thread = width;
    traits->rows_per_thread = height;
}

// Moves the entry's body into a function of the argument buffer and the item's index in its thread.
static LLVMValueRef split_off_item(compilation *compile, const char *index) {
    ir *code = &compile->code;
    LLVMValueRef item = ir_add_function(code, GENERATED_PREFIX "item", code->void_type,
                                        (LLVMTypeRef[]){code->pointer, code->i32}, 2);
    ir_add_attribute(code, item, IR_FUNCTION, "convergent", 0);
    each_block(block, compile->entry) {
        LLVMRemoveBasicBlockFromParent(block);
        LLVMAppendExistingBasicBlock(item, block);
    }
    LLVMReplaceAllUsesWith(LLVMGetParam(compile->entry, 0), LLVMGetParam(item, 0));
    ir_replace_calls(code, index, LLVMGetParam(item, 1));
    return item;
}

// `index` names the function that tells a thread's work-items apart in one dimension. Only the last
// dimension may bail out, since the next one would have to mask all that follows such a test.
static void coarsen_along(compilation *compile, const char *index, uint32_t width, bool is_last) {
    ir *code = &compile->code;
    REQUIRE(ir_result_type(compile->entry) == code->void_type, "an entry that returns nothing");
    ir_run_passes(code->module, SIMPLIFY_FULLY, compile->machine);
    each_call(call, code, index)
        if (ir_function_of(call) != compile->entry)
            die("a function that is not inlined asks for its work-item");
    LLVMValueRef item = split_off_item(compile, index);
    ir_at_end(code, ir_add_block(code, compile->entry));
    LLVMValueRef end = LLVMBuildRetVoid(code->builder);
    LLVMValueRef wide = vectorize(
        compile, (vectorize_options){item, 1, .width = width, .never_bails = !is_last,
                                     .spans_rows = strcmp(index, BUILTIN_ROW_IN_THREAD) == 0});
    if (!wide)
        die("%s", compile->result.remark);
    ir_before(code, end);
    ir_call(code, wide, (LLVMValueRef[]){LLVMGetParam(compile->entry, 0), ir_i32(code, 0)}, 2);
    ir_force_inline(code, item);
    prune_module(compile, false);
    // The code generator merges the accesses again where it can prove their alignment.
    ir_run_passes(code->module, "always-inline,function(scalarizer<load-store>,early-cse)",
                  compile->machine);
}

// Rows come first, so that the accesses which can join end up next to each other.
DEFINE_PASS(coarsen_threads) {
    image_traits *traits = &compile->result.traits;
    uint32_t rows_cost = 100;
    if (traits->rows_per_thread > 1) {
        coarsen_along(compile, BUILTIN_ROW_IN_THREAD, traits->rows_per_thread,
                      traits->items_per_thread <= 1);
        rows_cost = (uint32_t)smaller(traits->relative_cost, rows_cost);
        traits->relative_cost = traits->width = 0;
    }
    if (traits->items_per_thread > 1)
        coarsen_along(compile, BUILTIN_ITEM_IN_THREAD, traits->items_per_thread, true);
    else if (traits->rows_per_thread <= 1)
        return;
    traits->relative_cost = (traits->relative_cost ? traits->relative_cost : 100) * rows_cost / 100;
    LLVMValueRef barrier = LLVMGetNamedFunction(compile->code.module, LIB_BARRIER);
    if (barrier) {
        ir_force_inline(&compile->code, barrier);
        ir_run_passes(compile->code.module, "always-inline", compile->machine);
    }
}

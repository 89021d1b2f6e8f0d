// Regrouping: runs a kernel in other groups than the program has asked for, if its work-items share
// nothing within a group. Small groups are merged, because a GPU starts only so many each second,
// and the groups of a small launch are split, so that they reach every compute unit. The device
// library derives the program's ids from the thread's place in the launch.
#include "compiler/vectorize/vectorize.h"

#include <string.h>

// From here on, the image's group is the hardware's.
DEFINE_PASS(regroup) {
    const uint32_t *wanted = compile->request->known.regrouped;
    group_bounds *group = &compile->result.traits.group;
    if (!wanted[0])
        return;
    if (!group->size[0] || !compile->target->info->is_simt)
        die("only groups of a known size can be regrouped, and only on a GPU");
    memcpy(compile->program_group, group->size, sizeof group->size);
    *group = (group_bounds){{wanted[0], wanted[1], wanted[2]}, wanted[0] * wanted[1] * wanted[2]};
}

// Groups that are one sub-group each can share a hardware group, whose rows then hold whole ones.
// That pays most where a sub-group is only part of a warp.
static bool keeps_sub_groups(const compilation *compile) {
    const image_traits *traits = &compile->result.traits;
    return compile->is_one_sub_group && compile->target->info->splits_subgroups &&
           traits->group.size[0] % compile->lanes == 0 && traits->items_per_thread <= 1 &&
           traits->rows_per_thread <= 1;
}

static bool stays_in_sub_group(LLVMValueRef instruction) {
    static const char *const prefixes[] = {"llvm.nvvm.shfl.sync.", "llvm.nvvm.vote.ballot.sync",
                                           "llvm.nvvm.redux.sync.", "llvm.nvvm.bar.warp.sync"};
    for (size_t i = 0; i < LENGTH(prefixes); i++)
        if (ir_calls(instruction, prefixes[i]))
            return true;
    return false;
}

static bool depends_on_group(const compilation *compile, LLVMValueRef symbol) {
    const ir *code = &compile->code;
    if (!LLVMIsAFunction(symbol))
        return ir_is_local_variable(symbol);
    each_instruction(next, symbol)
        if ((obstacle_in(next, true) && !(keeps_sub_groups(compile) && stays_in_sub_group(next))) ||
            (LLVMIsAtomic(next) && LLVMGetAtomicSyncScopeID(next) == ir_scope(code, GROUP_SCOPE)))
            return true;
    return false;
}

// NVIDIA's assembler joins a sub-group's atomics if it can see that they have one address. It no
// longer does once the group's id is derived from the thread's, and they then take 16 times as
// long.
static bool updates_place_of_group(LLVMValueRef instruction) {
    if (!LLVMIsAAtomicRMWInst(instruction))
        return false;
    SCOPED(worklist) inputs = {0};
    bool depends_on_id = false;
    worklist_add(&inputs, ir_address_of(instruction));
    each_item(LLVMValueRef, input, &inputs.items) {
        if (ir_calls(input, "llvm.nvvm.read.ptx.sreg.tid."))
            return false;
        depends_on_id |= ir_calls(input, "llvm.nvvm.read.ptx.sreg.ctaid.");
        if (LLVMIsAInstruction(input))
            each_operand(operand, input)
                worklist_add(&inputs, operand);
    }
    return depends_on_id;
}

static const char *find_refusal(const compilation *compile) {
    static const char shares[] = "its work-items depend on the others of their group";
    const image_traits *traits = &compile->result.traits;
    const uint32_t *most = compile->most_groups;
    if (!most[0] || !most[1] || !most[2])
        return "no bound on its range is known";
    if ((traits->cooperative && !keeps_sub_groups(compile)) ||
        (traits->is_openmp && traits->mode != MODE_SPMD))
        return shares;
    SCOPED(reach) found = reach_of(compile->entry);
    each_item(LLVMValueRef, symbol, &found.symbols)
        if (depends_on_group(compile, symbol))
            return shares;
    each_instruction(next, compile->entry)
        if (updates_place_of_group(next))
            return "the work-items of a group update one place";
    return NULL;
}

DEFINE_PASS(check_regrouping) {
    if (!compile->target->info->is_simt)
        return;
    const char *refusal = find_refusal(compile);
    compile->result.traits.may_regroup = !refusal;
    if (refusal && compile->program_group[0])
        die("it cannot be regrouped, since %s", refusal);
}

// Device variables and local variables.
//
// Every kernel is an image of its own, but a device variable exists once. So one image, the state
// image, holds them all, and the others find them through a table that the runtime fills in.
#include "compiler/compilation.h"
#include "compiler/ir/constants.h"
#include "compiler/ir/reach.h"

#include <stdlib.h>

static void note_name(compilation *job, LLVMValueRef variable) {
    list_add(&job->variables, arena_printf(&job->code.memory, "%s", ir_name(variable)));
}

typedef struct constructor {
    uint64_t priority, position;
    LLVMValueRef function;
} constructor;

static int compare_constructors(const void *left, const void *right) {
    const constructor *a = left, *b = right;
    if (a->priority != b->priority)
        return a->priority < b->priority ? -1 : 1;
    return a->position < b->position ? -1 : 1;
}

static void call_constructors(ir *code) {
    LLVMValueRef global = LLVMGetNamedGlobal(code->module, "llvm.global_ctors");
    if (!global)
        return;
    LLVMValueRef entries = LLVMGetInitializer(global);
    unsigned count = (unsigned)LLVMGetNumOperands(entries);
    constructor *all = arena_allocate(&code->memory, count, sizeof *all);
    for (unsigned i = 0; i < count; i++) {
        LLVMValueRef entry = LLVMGetOperand(entries, i);
        all[i] = (constructor){LLVMConstIntGetZExtValue(LLVMGetOperand(entry, 0)), i,
                               LLVMGetOperand(entry, 1)};
    }
    qsort(all, count, sizeof *all, compare_constructors);
    for (unsigned i = 0; i < count; i++)
        ir_call(code, all[i].function, NULL, 0);
    LLVMDeleteGlobal(global);
}

void build_state_kernel(compilation *job) {
    if (job->job->kernel != STATE_KERNEL)
        return;
    ir *code = &job->code;
    job->name = "the initialization of device variables";
    job->kernel = ir_add_function(code, "ferry.state", code->void_type, &code->pointer, 1);
    ir_add_text_attribute(code, job->kernel, KERNEL_NAME_ATTRIBUTE, job->name);
    ir_add_text_attribute(code, job->kernel, KERNEL_SYMBOL_ATTRIBUTE, "state");
    ir_at_end(code, ir_add_block(code, job->kernel));
    each_global(global, code->module) {
        if (LLVMIsDeclaration(global) || ir_is_internal(global) || ir_is_local_variable(global) ||
            starts_with(ir_name(global), "llvm."))
            continue;
        // The host may copy to a constant too, as when it maps one with `always`.
        LLVMSetGlobalConstant(global, false);
        LLVMValueRef offset = ir_i64(code, job->variables.count * sizeof(void *));
        ir_store(code, global, ir_offset(code, LLVMGetParam(job->kernel, 0), offset),
                 sizeof(void *));
        note_name(job, global);
    }
    call_constructors(code);
    LLVMBuildRetVoid(code->builder);
    keep_pointed_functions(job);
    sweep(job, false);
}

static LLVMValueRef load_from_table(ir *code, size_t index, void *table) {

    LLVMValueRef slot = ir_offset(code, table, ir_i64(code, index * sizeof(void *)));
    LLVMValueRef address = ir_load(code, code->pointer, slot, sizeof(void *));
    ir_mark_invariant(code, address);
    return address;
}

void bind_variables(compilation *job) {
    ir *code = &job->code;
    list used = {0};
    each_global(global, code->module) {
        if (is_device_variable(global) && LLVMGetFirstUse(global)) {
            list_add(&used, global);
            note_name(job, global);
        }
    }
    if (used.count) {
        LLVMTypeRef type = LLVMArrayType2(code->pointer, used.count);
        LLVMValueRef table = LLVMAddGlobalInAddressSpace(code->module, type, VARIABLE_TABLE,
                                                         job->target->table_address_space);
        LLVMSetInitializer(table, LLVMConstNull(type));
        LLVMSetExternallyInitialized(table, true);
        replace_variables(code, &used, load_from_table, table);
    }
    list_free(&used);
    sweep(job, false);
}

void bind_local_variables(compilation *job) {
    list variables = {0};
    each_global(global, job->code.module)
        if (ir_is_local_variable(global) && !LLVMIsDeclaration(global))
            list_add(&variables, global);
    job->target->place_local_variables(job, &variables);
    list_free(&variables);
}

void count_local_variables(compilation *job, const list *variables) {
    uint64_t *bytes = &job->result.traits.local_bytes;
    each_item(LLVMValueRef, variable, variables) {
        LLVMTypeRef type = LLVMGlobalGetValueType(variable);
        *bytes = round_up(*bytes, ir_alignment_of(&job->code, variable, type)) +
                 ir_size_of(&job->code, type);
    }
}

// SPIR-V for OpenCL and Level Zero. The module stays neutral while it is optimized, since the
// driver's compiler does the rest.
#include "compiler/targets/spirv/spirv.h"
#include "compiler/ir/text.h"

#include <llvm-c/IRReader.h>
#include <string.h>

enum { LAUNCH_LOCAL_ALIGNMENT = 16 };

static void prepare(compilation *compile) {
    define_constant(compile, CONSTANT_IS_FLAT,
                    LLVMConstInt(compile->code.i8, compile->result.traits.cooperative, false));
}

// LLVM 22.1's generator gives each pointer one pointee type, and loses track of it when pointers
// are loaded or stored. It also cannot keep a bool in memory.
static void move_as_integer(const ir *code, LLVMValueRef access) {
    LLVMValueRef value = LLVMIsAStoreInst(access) ? LLVMGetOperand(access, 0) : access;
    bool is_pointer = ir_is_kind(value, LLVMPointerTypeKind);
    if (!is_pointer && LLVMTypeOf(value) != code->i1)
        return;
    LLVMTypeRef type = is_pointer ? code->i64 : code->i8;
    ir_before(code, access);
    if (LLVMIsAStoreInst(access)) {
        LLVMSetOperand(
            access, 0,
            LLVMBuildCast(code->builder, is_pointer ? LLVMPtrToInt : LLVMZExt, value, type, ""));
        return;
    }
    LLVMValueRef number = ir_load(code, type, LLVMGetOperand(access, 0), LLVMGetAlignment(access));
    LLVMSetVolatile(number, LLVMGetVolatile(access));
    ir_replace(access, is_pointer ? LLVMBuildIntToPtr(code->builder, number, LLVMTypeOf(access), "")
                                  : ir_compare_const(code, LLVMIntNE, number, 0));
}

// SPIR-V cannot say that an `or` is an addition, and a driver's vectorizer needs to see that.
static void restore_sum(const ir *code, LLVMValueRef instruction) {
    if (!ir_has_opcode(instruction, LLVMOr) || !LLVMGetIsDisjoint(instruction) ||
        ir_width(instruction) == 1)
        return;
    ir_before(code, instruction);
    ir_replace(instruction, LLVMBuildNSWAdd(code->builder, LLVMGetOperand(instruction, 0),
                                            LLVMGetOperand(instruction, 1), ""));
}

// LLVM 22.1's generator combines a truncation and an extension into an `and` of unequal widths.
static void join_casts(const ir *code, LLVMValueRef outer) {
    LLVMValueRef inner = LLVMIsAZExtInst(outer) || LLVMIsASExtInst(outer)
                             ? LLVMIsATruncInst(LLVMGetOperand(outer, 0))
                             : NULL;
    if (!inner)
        return;
    ir_before(code, outer);
    unsigned unused = ir_width(outer) - ir_width(inner);
    LLVMValueRef value = ir_resize(code, LLVMGetOperand(inner, 0), LLVMTypeOf(outer), false);
    ir_replace(
        outer,
        LLVMIsAZExtInst(outer)
            ? ir_apply_const(code, LLVMAnd, value, (UINT64_C(1) << ir_width(inner)) - 1)
            : ir_apply_const(code, LLVMAShr, ir_apply_const(code, LLVMShl, value, unused), unused));
}

// Whether the module has ballots or shuffles, which need SPIR-V 1.3.
static bool has_lane_operations(const ir *code) {
    each_function(function, code->module)
        if (strstr(ir_name(function), "__spirv_GroupNonUniform"))
            return true;
    return false;
}

static bool has_sub_group_barrier(const ir *code) {
    each_function(function, code->module)
        if (LLVMIsDeclaration(function) && strstr(ir_name(function), "Barrier"))
            each_user(user, function)
                if (ir_is_constant(LLVMGetOperand(user, 0), SCOPE_SUB_GROUP))
                    return true;
    return false;
}

// The API cannot change a value's type. In SPIR-V, address space 0 is the stack, and 4 is generic.
static void renumber_address_spaces(compilation *compile) {
    static const phrase numbers[] = {
        {"ptr addrspace(5)", "ptr"},
        {", addrspace(5)", ""},
        {"ptr addrspace", "ptr addrspace"},
        {"ptr", "ptr addrspace(4)"},
    };
    ir *code = &compile->code;
    // Intel's drivers list no version above 1.3 before 25.27, and only 1.2 in 23.17.
    const char *triple =
        has_lane_operations(code) ? "spirv64v1.3-unknown-unknown" : "spirv64v1.2-unknown-unknown";
    REGISTER_CODE_GENERATOR(SPIRV);
    // LLVM 22.1's late optimizations would reintroduce constructs that its generator miscompiles.
    use_machine(compile, create_machine(triple, "", "", LLVMCodeGenLevelNone));
    char *flat = LLVMPrintModuleToString(code->module), *message;
    SCOPED(buffer) text = {0};
    rewrite_ir_text(flat, numbers, LENGTH(numbers), &text);
    LLVMDisposeMessage(flat);
    LLVMDisposeModule(code->module);
    LLVMMemoryBufferRef bytes =
        LLVMCreateMemoryBufferWithMemoryRange(buffer_text(&text), text.size, "kernel", true);
    if (LLVMParseIRInContext2(code->context, bytes, &code->module, &message))
        die("internal error in the SPIR-V of %s: %s", compile->name, message);
    LLVMDisposeMemoryBuffer(bytes);
    compile->entry = LLVMGetNamedFunction(code->module, compile->result.entry);
}

static void describe_functions(compilation *compile) {
    ir *code = &compile->code;
    each_function(function, code->module) {
        if (LLVMGetIntrinsicID(function))
            continue;
        LLVMSetFunctionCallConv(function, function == compile->entry ? LLVMSPIRKERNELCallConv
                                                                     : LLVMSPIRFUNCCallConv);
        each_user(user, function)
            LLVMSetInstructionCallConv(user, LLVMSPIRFUNCCallConv);
    }
    if (has_lane_operations(code) || has_sub_group_barrier(code))
        ir_set_numbers(code, compile->entry, "intel_reqd_sub_group_size", &compile->lanes, 1);
    const uint32_t *size = compile->result.traits.group.size, items = fixed_group_size(compile);
    if (items)
        ir_set_numbers(code, compile->entry, "reqd_work_group_size",
                       compile->result.traits.cooperative ? (const uint32_t[]){items, 1, 1} : size,
                       3);
}

static void add_kernel(compilation *compile) {
    ir *code = &compile->code;
    bool is_staged = compile->block_bytes > SPIRV_MAX_DIRECT_BYTES;
    LLVMValueRef local = LLVMGetNamedGlobal(code->module, BUILTIN_DYNAMIC_SHARED);
    compile->result.traits.takes_local_memory = local && LLVMGetFirstUse(local);
    LLVMTypeRef parameters[] = {
        ir_pointer_type(code, is_staged ? GLOBAL_ADDRESS_SPACE : PRIVATE_ADDRESS_SPACE),
        ir_pointer_type(code, GLOBAL_ADDRESS_SPACE), ir_pointer_type(code, LOCAL_ADDRESS_SPACE)};
    wrap_entry(compile, parameters, LOCAL_PARAMETER + compile->result.traits.takes_local_memory,
               "byval");
    if (is_staged)
        ir_remove_attribute(compile->entry, 1 + ARGS_PARAMETER, "byval");
}

// A driver aligns local memory for the type that the parameter points to.
static void align_local_memory(const compilation *compile) {
    LLVMTypeRef widest =
        LLVMVectorType(compile->code.i32, LAUNCH_LOCAL_ALIGNMENT / sizeof(uint32_t));
    if (compile->result.traits.takes_local_memory)
        describe_parameter(compile, LOCAL_PARAMETER, "byref", widest, LAUNCH_LOCAL_ALIGNMENT);
}

static bool merges_barriers(const compilation *compile) {
    return processor_named(compile->request->target)->needs_barrier_loop;
}

// Barriers get polls only if they do not wait for a work-item that has ended. Otherwise,
// converge_aborts() handles them.
static void lower(compilation *compile) {
    prepare_for_subset(compile);
    insert_abort_polls(
        compile, (abort_options){.barrier = merges_barriers(compile) ? CONTROL_BARRIER : NULL});
}

// PoCL gives each group a copy of a local variable only if it is named after the kernel, as in
// clang.
static void name_local_variables(compilation *compile) {
    ir *code = &compile->code;
    unsigned count = 0;
    each_global(variable, code->module)
        if (ir_is_local_variable(variable))
            ir_rename(variable,
                      arena_printf(&code->memory, "%s.%u", compile->result.entry, count++));
}

static void add_using_functions(worklist *functions, LLVMValueRef constant) {
    each_user(user, constant)
        if (LLVMIsAInstruction(user))
            worklist_add(functions, ir_function_of(user));
        else if (!LLVMIsAGlobalValue(user))
            add_using_functions(functions, user);
}

// PoCL replaces a local variable by the group's own copy only in the kernel itself.
static void inline_group_code(compilation *compile) {
    worklist functions = reach_callers_of(&compile->code, CONTROL_BARRIER);
    each_global(variable, compile->code.module)
        if (ir_is_local_variable(variable))
            add_using_functions(&functions, variable);
    inline_into_entry(compile, functions);
}

static void finalize(compilation *compile) {
    ir *code = &compile->code;
    add_kernel(compile);
    if (merges_barriers(compile))
        inline_group_code(compile);
    else
        converge_aborts(compile);
    legalize_to_subset(compile, NULL);
    move_globals_to_data_block(compile);
    move_globals_to_global_space(compile);
    LLVMSetDataLayout(code->module,
                      arena_printf(&code->memory, "%s-A%d", LLVMGetDataLayoutStr(code->module),
                                   PRIVATE_ADDRESS_SPACE));
    move_allocas_to_private_space(compile);
    infer_address_spaces(compile);
    realign_private_variables(code);
    if (merges_barriers(compile))
        merge_barriers(compile);
    call_atomic_builtins(compile);
    each_in_module(next, code->module)
        if (LLVMIsALoadInst(next) || LLVMIsAStoreInst(next))
            move_as_integer(code, next);
        else
            restore_sum(code, next);
    each_in_module(next, code->module)
        join_casts(code, next);
    // Intel's GPU compiler 1.0.12504 crashes where several cases of a switch lead to one phi.
    ir_run_passes(code->module, "function(lower-switch,dce),strip-dead-prototypes", NULL);
    // Intel's GPU compiler 1.0.12504 would inline each printf(), and take up to 40 times as long.
    drop_hints(compile, "noinline");
    align_local_memory(compile);
    name_local_variables(compile);
    count_private_variables(compile);
    renumber_address_spaces(compile);
    describe_functions(compile);
    if (!merges_barriers(compile))
        start_private_lifetimes(code);
    if (compile->lists_lines)
        ir_set_option("-spirv-emit-op-names");
}

const target spirv_target = {
    .info = &spirv_target_info,
    .comment = ";",
    .lines = LINES_DROPPED,
    .declare_entry = declare_inner_entry,
    .prepare = prepare,
    .place_local_variables = count_local_variables,
    .lower = lower,
    .finalize = finalize,
    .emit = generate_code,
};

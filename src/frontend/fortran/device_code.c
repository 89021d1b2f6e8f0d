// Takes the output of flang's device pass through the steps that state its constructs as markers.
#include "compiler/ir/reach.h"
#include "format/fortran_descriptor.h"
#include "frontend/fortran/fortran.h"
#include "support/words.h"

#include <llvm-c/Comdat.h>
#include <string.h>

static _Noreturn void refuse(LLVMValueRef instruction, const char *feature) {
    unsigned length = 0;
    const char *file = LLVMGetDebugLocFilename(instruction, &length);
    die("device code (%.*s:%u) uses %s, which flang " FERRY_LLVM_MAJOR
        " cannot compile for devices",
        (int)length, length ? file : "", LLVMGetDebugLocLine(instruction), feature);
}

static void refuse_ordered_loops(ir *code) {
    each_call(call, code, "__kmpc_ordered")
        refuse(call, "'ordered'");
    each_call(call, code, "__kmpc_doacross_wait")
        refuse(call, "'ordered'");
}

// A type's description points to its procedures, which devices need not have. So it becomes a
// fortran_type. Descriptors that the host fills have the host's address, which compares unequal.
static void shorten_type_description(const ir *code, LLVMValueRef global) {
    enum { NEEDS_NO_INITIALIZATION = 11, NEEDS_NO_DESTRUCTION };
    each_user(user, global)
        each_user(test, user)
            if (LLVMIsAICmpInst(test) || LLVMIsAICmpInst(user))
                refuse(LLVMIsAICmpInst(test) ? test : user, "'select type'");
    LLVMValueRef fields[2];
    bool is_known = strstr(ir_name(global), "EXdtX") && !LLVMIsDeclaration(global);
    for (unsigned i = 0; i < LENGTH(fields); i++)
        fields[i] = is_known ? LLVMGetAggregateElement(LLVMGetInitializer(global),
                                                       NEEDS_NO_INITIALIZATION + i)
                             : LLVMConstNull(code->i8);
    LLVMReplaceAllUsesWith(global,
                           ir_add_global(code, "", ir_struct(code, fields, LENGTH(fields)), true));
    LLVMDeleteGlobal(global);
}

static bool is_declared_target(ir *code, LLVMValueRef global) {
    unsigned count, length;
    LLVMValueRef *nodes = ir_named_metadata(code, INFO_METADATA, &count);
    for (unsigned i = 0; i < count; i++) {
        const char *name = LLVMGetMDString(LLVMGetOperand(nodes[i], 1), &length);
        if (name && LLVMGetNamedGlobalWithLength(code->module, name, length) == global)
            return true;
    }
    return false;
}

// Flang defines each variable of a module or a common block for the device. Without `declare
// target`, that copy would keep its initial value, so its use becomes an error at the link.
static void drop_host_variables(ir *code) {
    each_global(global, code->module) {
        const char *name = ir_name(global);
        if (starts_with(name, ".offloading.entry")) {
            ir_internalize(global);
        } else if (starts_with(name, "_Q") && strstr(name, "EX")) {
            shorten_type_description(code, global);
        } else if (!LLVMIsDeclaration(global) && !LLVMIsGlobalConstant(global) &&
                   !ir_is_internal(global) && !is_declared_target(code, global) &&
                   !match_word(name, REGION_PREFIX "* __omp* .gomp_* llvm.*")) {
            LLVMSetInitializer(global, NULL);
            LLVMSetLinkage(global, LLVMExternalLinkage);
            LLVMSetComdat(global, NULL);
        }
    }
}

static bool is_kernel(LLVMValueRef function) {
    return starts_with(ir_name(function), REGION_PREFIX) && !ir_is_internal(function);
}

// Flang leaves variables in the blocks of their constructs, where they would be dynamic.
static void hoist_variables(const ir *code, LLVMValueRef function) {
    each_instruction(next, function) {
        if (!LLVMIsAAllocaInst(next) || !LLVMIsAConstantInt(LLVMGetOperand(next, 0)) ||
            next == ir_first_instruction(function))
            continue;
        LLVMInstructionRemoveFromParent(next);
        LLVMPositionBuilderBefore(code->builder, ir_first_instruction(function));
        LLVMSetCurrentDebugLocation2(code->builder, NULL);
        LLVMInsertIntoBuilder(code->builder, next);
    }
}

// Flang copies descriptors, and nothing else, with a size of 32 bits. It gives no alignment.
static void align_descriptor_copies(ir *code) {
    each_call(copy, code, "llvm.memcpy.p0.p0.i32")
        for (unsigned operand = 1; operand <= 2; operand++)
            LLVMSetInstrParamAlignment(copy, operand, sizeof(uint64_t));
}

static void promote_variables(const ir *code) {
    ir_run_passes(code->module, "function(sroa<preserve-cfg>)", NULL);
}

// What is left are kernels, parallel regions and tasks, with their variables in registers.
static void inline_outlined_functions(ir *code) {
    each_definition(function, code->module) {
        hoist_variables(code, function);
        LLVMUseRef use = LLVMGetFirstUse(function);
        if (!strstr(ir_name(function), "..omp_par") || !use ||
            ir_callee(LLVMGetUser(use)) != function)
            continue;
        ir_add_attribute(code, function, IR_FUNCTION, "alwaysinline", 0);
    }
    ir_run_passes(code->module, "function(unreachableblockelim),always-inline,globaldce", NULL);
    each_definition(function, code->module)
        ir_drop_lifetime_markers(function);
    promote_variables(code);
}

// Flang's SPMD mode means that the region is one combined construct. Its serial code may still make
// private arrays, which the threads must then share.
static bool is_spmd(LLVMValueRef start) {
    enum { CONFIGURATION_MODE = 2, EXECUTION_MODE_SPMD = 2, EXECUTION_MODES = 3 };
    each_instruction(next, ir_function_of(start))
        if (ir_callee(next) && !match_word(ir_name(ir_callee(next)), "llvm.* __kmpc_* __ferry_*"))
            return false;
    LLVMValueRef environment = LLVMGetInitializer(LLVMGetOperand(start, 0));
    uint64_t mode = ir_int_at(LLVMGetAggregateElement(environment, 0), CONFIGURATION_MODE);
    return (mode & EXECUTION_MODES) == EXECUTION_MODE_SPMD;
}

static uint64_t team_reduction_bytes(LLVMValueRef kernel) {
    SCOPED(reach) found = reach_of(kernel);
    each_item(LLVMValueRef, function, &found.symbols)
        each_instruction(next, function)
            if (ir_calls(next, LIB_OMP_REDUCE_TEAMS))
                return ir_int_at(next, 0);
    return 0;
}

static void state_kernel(const ir *code, LLVMValueRef start) {
    LLVMValueRef operands[] = {LLVMConstInt(code->i1, is_spmd(start), false),
                               ir_i64(code, team_reduction_bytes(ir_function_of(start)))};
    ir_before(code, start);
    call_convergent(code, MARK_OMP_KERNEL, code->void_type, operands, LENGTH(operands));
    ir_replace(start, LLVMConstAllOnes(code->i32));
}

typedef void kernel_step(ir *code, LLVMValueRef kernel, ir *host, const map_items *items);

static void visit_kernels(ir *code, ir *host, kernel_step *step) {
    SCOPED(list) kernels = {0};
    each_definition(function, code->module)
        if (is_kernel(function))
            list_add(&kernels, function);
    each_item(LLVMValueRef, kernel, &kernels) {
        map_items items = items_of_region(host, ir_name(kernel));
        if (items.launch)
            step(code, kernel, host, &items);
    }
}

static void fix_scalars(ir *code, LLVMValueRef kernel, ir *host, const map_items *items) {
    if (!is_concurrent(kernel, items))
        pass_whole_scalars(kernel, host, items);
    keep_common_scalars(code, kernel, host, items);
}

static void collapse_concurrent_loops(ir *code, ir *host) {
    each_call(fork, code, MARK_OMP_PARALLEL) {
        LLVMValueRef kernel = ir_function_of(fork);
        map_items items =
            is_kernel(kernel) ? items_of_region(host, ir_name(kernel)) : (map_items){0};
        if (items.launch && is_concurrent(kernel, &items))
            collapse_indices(code, LLVMGetOperand(fork, PARALLEL_REGION));
    }
}

// `inlined` is a copy of the module, which this makes for the first `do concurrent`.
static void adapt_launch(ir *code, LLVMValueRef kernel, ir *host, LLVMModuleRef *inlined) {
    map_items items = items_of_region(host, ir_name(kernel));
    if (!items.launch)
        return;
    SCOPED(reach) found = reach_of(kernel);
    if (reach_has(&found, LIB_FORTRAN_BEGIN_OUTPUT))
        keep_output_in_order(host, items.launch);
    locate_launch(host, items.launch, kernel);
    bool is_do_concurrent = is_concurrent(kernel, &items);
    if (is_do_concurrent && !*inlined)
        *inlined = copy_with_procedures_inlined(code, NULL);
    if (is_do_concurrent)
        fix_concurrent_variables(code, kernel, *inlined, host, &items);
    pass_arguments_by_value(code, kernel, host, &items);
    if (is_do_concurrent)
        allow_use_in_place(host, &items);
}

static void adapt_launches(ir *code, ir *host) {
    LLVMModuleRef inlined = NULL;
    each_symbol(symbol, code, code->module)
        if (LLVMIsAFunction(symbol) && is_kernel(symbol))
            adapt_launch(code, symbol, host, &inlined);
    if (inlined)
        LLVMDisposeModule(inlined);
}

span adapt_flang_device_code(host_module *host, span bitcode) {
    ir code = ir_read(bitcode);
    refuse_ordered_loops(&code);
    adapt_tasks(&code);
    drop_host_variables(&code);
    visit_kernels(&code, &host->code, fix_scalars);
    align_descriptor_copies(&code);
    state_reductions(&code);
    add_type_hints(&code);
    // Inlining would merge the blocks of a loop that has been expanded.
    inline_outlined_functions(&code);
    expand_loops(&code);
    inline_outlined_functions(&code);
    state_parallel_regions(&code);
    promote_variables(&code);
    visit_kernels(&code, &host->code, fix_common_addresses);
    if (release_common_scalars(&code))
        promote_variables(&code);
    visit_kernels(&code, &host->code, describe_components);
    drop_type_hints(&code);
    collapse_concurrent_loops(&code, &host->code);
    state_nests(&code);
    each_call(start, &code, "__kmpc_target_init")
        state_kernel(&code, start);
    adapt_library_calls(&code);
    ir_run_passes(code.module, "function(dce)", NULL);
    adapt_launches(&code, &host->code);
    drop_unread_team_stores(&code);
    ir_verify(code.module, "Fortran's front end");
    span adapted = ir_bitcode(&host->code.memory, code.module);
    ir_close(&code);
    return adapted;
}

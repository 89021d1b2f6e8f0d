// AMD's GPUs. The image is a linked code object, as LLVM's "User Guide for AMDGPU Backend" has it.
// This has never run on such a GPU.
#include "compiler/targets/amdgpu/amdgpu.h"
#include "compiler/libc/libc.h"
#include "format/aot.h"
#include "support/llvm_tools.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { CODE_OBJECT_VERSION = 500 };

// Returns 9010 for gfx90a, whose last two digits are hexadecimal.
static uint64_t version_of(const compilation *compile) {
    uint64_t digits = strtoul(compile->request->target + strlen("gfx"), NULL, 16);
    return (digits >> 12) * 10000 + (digits >> 8 & 15) * 1000 + (digits >> 4 & 15) * 100 +
           (digits & 15);
}

static void prepare(compilation *compile) {
    uint32_t rate = compile->request->clock_kilohertz;
    define_constant(compile, CONSTANT_ISA_VERSION, ir_i32(&compile->code, version_of(compile)));
    define_constant(compile, CONSTANT_CLOCK_KILOHERTZ,
                    ir_i32(&compile->code, rate ? rate : USUAL_CLOCK_KILOHERTZ));
}

// ROCm's library reads its options from __oclc_* constants. All but these three are set to false.
static void link_ocml(compilation *compile) {
    link_suffixed_math(compile, (const char *const[]){"__ocml_", NULL});
    each_global(choice, compile->code.module) {
        const char *name = ir_name(choice);
        if (!LLVMIsDeclaration(choice) || !starts_with(name, "__oclc_"))
            continue;
        uint64_t value = ends_with(name, "ISA_version") ? version_of(compile)
                         : ends_with(name, "wavefrontsize64")
                             ? compile->lanes == 64
                             : ends_with(name, "correctly_rounded_sqrt32");
        LLVMSetInitializer(choice, LLVMConstInt(LLVMGlobalGetValueType(choice), value, false));
        LLVMSetGlobalConstant(choice, true);
        ir_internalize(choice);
    }
}

static void translate(const ir *code, LLVMValueRef instruction) {
    // A real trap makes ROCm 6 abort the process. A wave that has ended does not block a barrier.
    if (ir_calls(instruction, "llvm.trap")) {
        ir_before(code, instruction);
        ir_replace(instruction,
                   ir_call_named(code, "llvm.amdgcn.endpgm", code->void_type, NULL, 0));
    } else if (LLVMIsAtomic(instruction)) {
        unsigned scope = LLVMGetAtomicSyncScopeID(instruction);
        if (scope == ir_scope(code, GROUP_SCOPE))
            LLVMSetAtomicSyncScopeID(instruction, ir_scope(code, "workgroup"));
        else if (scope == ir_scope(code, DEVICE_SCOPE))
            LLVMSetAtomicSyncScopeID(instruction, ir_scope(code, "agent"));
    }
}

static void describe_kernel(compilation *compile) {
    ir *code = &compile->code;
    const group_bounds *group = &compile->result.traits.group;
    uint32_t items = fixed_group_size(compile);
    LLVMSetFunctionCallConv(compile->entry, LLVMAMDGPUKERNELCallConv);
    export_entry(compile);
    ir_add_text_attribute(code, compile->entry, "uniform-work-group-size", "true");
    ir_add_text_attribute(
        code, compile->entry, "amdgpu-flat-work-group-size",
        arena_printf(&code->memory, "%u,%u", items ? items : 1, items ? items : group->limit));
    if (items)
        ir_set_numbers(code, compile->entry, "reqd_work_group_size", group->size, 3);
    const char *flag = "amdhsa_code_object_version";
    if (!LLVMGetModuleFlag(code->module, flag, strlen(flag)))
        LLVMAddModuleFlag(code->module, LLVMModuleFlagBehaviorError, flag, strlen(flag),
                          LLVMValueAsMetadata(ir_i32(code, CODE_OBJECT_VERSION)));
}

// LLVM 22.1 miscompiles a `byval` parameter that is a flat pointer.
static void lower(compilation *compile) {
    ir *code = &compile->code;
    lower_byval(compile);
    // A trap would also end a lane of the same wave that has yet to write its report.
    insert_abort_polls(compile, (abort_options){"llvm.amdgcn.s.barrier", .only_returns = true});
    expand_pointer_masks(compile);
    wrap_amdgpu_entry(compile);
    lower_to_byte_offsets(compile);
    move_globals_to_global_space(compile);
    REGISTER_CODE_GENERATOR(AMDGPU);
    use_machine(compile,
                create_machine("amdgcn-amd-amdhsa", compile->request->target,
                               compile->lanes == 64 ? "+wavefrontsize64" : "+wavefrontsize32",
                               LLVMCodeGenLevelAggressive));
    move_allocas_to_private_space(compile);
    each_in_module(next, code->module)
        translate(code, next);
    describe_kernel(compile);
}

// Through a flat pointer, LLVM 22.1 may join three of these into an instruction that the GPU lacks.
static void make_invariant_loads_global(const ir *code) {
    each_in_module(load, code->module) {
        if (!LLVMIsALoadInst(load) || ir_space_of(ir_address_of(load)) ||
            !ir_metadata(code, load, "invariant.load") ||
            LLVMIsAAllocaInst(ir_strip_offsets(ir_address_of(load))))
            continue;
        ir_before(code, load);
        LLVMSetOperand(load, 0, ir_to_space(code, ir_address_of(load), GLOBAL_ADDRESS_SPACE));
    }
}

static void finalize(compilation *compile) {
    make_invariant_loads_global(&compile->code);
    use_hardware_atomics(compile);
    if (compile->result.traits.has_dynamic_stack)
        insert_stack_checks(compile);
}

// ROCm brings a linker of its own, so a machine that only runs programs needs no other. That is
// better than one whose name does not give its version, which may be too old for AMD's objects.
static const char *find_linker(compilation *compile, char path[PATH_MAX]) {
    const char *usual = find_llvm_tool(&compile->code.memory, "ld.lld");
    if (usual && strcmp(basename(usual), "ld.lld") != 0)
        return usual;
    if (find_in_toolkit(compile->target->info, "llvm/bin/ld.lld", path))
        return path;
    return usual ? usual : "ld.lld";
}

static void emit(compilation *compile, output_form form, buffer *output) {
    static const char *const resources[] = {
        ".vgpr_count:", ".sgpr_count:", ".vgpr_spill_count:", ".private_segment_fixed_size:", NULL};
    ir_verify(compile->code.module, "finalize-for-target");
    SCOPED(buffer) code = {0};
    generate_code(compile, form, &code);
    if (form == OUTPUT_IMAGE) {
        char linker[PATH_MAX];
        link_shared_object(compile, find_linker(compile, linker), buffer_span(&code), output);
    } else {
        copy_lines_with(buffer_text(&code), resources, "; ", output);
        buffer_append(output, code.data, code.size);
    }
}

const target amdgpu_target = {
    .info = &amdgpu_target_info,
    .comment = ";",
    .table_address_space = GLOBAL_ADDRESS_SPACE,
    .declare_entry = declare_inner_entry,
    .prepare = prepare,
    .place_local_variables = count_local_variables,
    .link_vendor_math = link_ocml,
    .lower = lower,
    .finalize = finalize,
    .emit = emit,
};

// The target for NVIDIA's GPUs. The image is PTX, which the driver compiles to machine code.
#include "compiler/targets/nvptx/nvptx.h"
#include "compiler/ir/rebuild.h"
#include "compiler/libc/libc.h"
#include "compiler/passes/passes.h"
#include "format/launch_policy.h"

#include <stdlib.h>
#include <string.h>

enum { CONSTANT_ADDRESS_SPACE = 4, MAX_STATIC_SHARED_BYTES = 48 * 1024 };

// From this size on, LLVM 22.1's own expansion of memcpy() is a loop over single bytes.
enum { LONG_COPY_BYTES = 65 };

// Each processor gets the oldest PTX version that supports it, so that old drivers work, but at
// least 7.3, which added `alloca`, and for sm_90 the 8.0 that its inline PTX needs. PTX also runs
// on processors that are newer than its own.
static const struct processor {
    unsigned capability, ptx;
} processors[] = {
    {120, 87}, {100, 86}, {90, 80}, {89, 78}, {87, 74}, {86, 73}, {80, 73}, {75, 73}, {70, 73},
};

static uint64_t capability_of(const compilation *compile) {
    return strtoul(compile->request->target + strlen("sm_"), NULL, 10);
}

static void use_processor(compilation *compile, const char *suffix) {
    const struct processor *chosen = processors;
    while (chosen->capability > capability_of(compile))
        chosen++;
    arena *memory = &compile->code.memory;
    use_machine(compile, create_machine("nvptx64-nvidia-cuda",
                                        arena_printf(memory, "sm_%u%s", chosen->capability, suffix),
                                        arena_printf(memory, "+ptx%u", chosen->ptx),
                                        LLVMCodeGenLevelAggressive));
}

static void initialize(compilation *compile) {
    disable_loop_vectorizer();
    // Unrolling lets a thread overlap its loads, and LLVM does far less of it than nvcc.
    ir_set_option("-unroll-partial-threshold=400");
    ir_set_option("-unroll-max-count=16");
    // LLVM 22.1's code generator would call a library to convert integers of 65 to 128 bits.
    ir_set_option("-expand-fp-convert-bits=64");
    REGISTER_CODE_GENERATOR(NVPTX);
    use_processor(compile, "");
}

// Returns how many groups must fit on a multiprocessor at once, which limits a thread's registers,
// or NULL. The kernel's own number would mean another limit for groups of another size.
static const char *resident_groups(compilation *compile) {
    const char *own = ir_text_attribute(&compile->code, compile->kernel, KERNEL_RESIDENT_ATTRIBUTE);
    if (own && fixed_group_size(compile) && !compile->program_group[0])
        return own;
    return compile->request->known.spends_registers ? "1" : NULL;
}

static void declare_entry(compilation *compile) {
    ir *code = &compile->code;
    add_entry(compile, code->void_type, &code->pointer, 1);
    LLVMSetFunctionCallConv(compile->entry, LLVMPTXKernelCallConv);
    LLVMTypeRef block = LLVMArrayType2(code->i8, compile->block_bytes);
    describe_parameter(compile, 0, "byval", block, _Alignof(launch_header));

    const char *resident = resident_groups(compile);
    if (resident)
        ir_add_text_attribute(code, compile->entry, "nvvm.minctasm", resident);

    // The bound lets ptxas use all the registers that such a group leaves to each thread.
    const group_bounds *group = &compile->result.traits.group;
    if (fixed_group_size(compile))
        ir_add_text_attribute(code, compile->entry, "nvvm.reqntid",
                              arena_printf(&code->memory, "%u,%u,%u", group->size[0],
                                           compile->result.traits.is_paired ? 2 : group->size[1],
                                           group->size[2]));
    else
        ir_add_text_attribute(code, compile->entry, "nvvm.maxntid",
                              arena_printf(&code->memory, "%u", group->limit));
}

static void prepare(compilation *compile) {
    define_constant(compile, CONSTANT_CAPABILITY, ir_i32(&compile->code, capability_of(compile)));
    define_constant(compile, CONSTANT_IS_PAIRED,
                    LLVMConstInt(compile->code.i8, compile->result.traits.is_paired, false));
    use_instructions(compile);
}

static LLVMValueRef address_in_pair(ir *code, size_t index, void *pairs) {
    LLVMValueRef pair = ((const list *)pairs)->items[index];
    LLVMValueRef indices[] = {
        ir_i32(code, 0), ir_call_named(code, "llvm.nvvm.read.ptx.sreg.tid.y", code->i32, NULL, 0)};
    return LLVMBuildInBoundsGEP2(code->builder, LLVMGlobalGetValueType(pair), pair, indices,
                                 LENGTH(indices), "");
}

static void double_local_variables(ir *code, const list *variables) {
    SCOPED(list) pairs = {0};
    each_item(LLVMValueRef, variable, variables) {
        LLVMTypeRef type = LLVMGlobalGetValueType(variable);
        unsigned alignment = ir_alignment_of(code, variable, type);
        LLVMTypeRef padded = LLVMArrayType2(code->i8, round_up(ir_size_of(code, type), alignment));
        list_add(&pairs, ir_add_local_variable(code, "pair", LLVMArrayType2(padded, 2), alignment));
    }
    replace_variables(code, variables, address_in_pair, &pairs);
}

static void place_local_variables(compilation *compile, const list *variables) {
    count_local_variables(compile, variables);
    if (compile->result.traits.local_bytes > MAX_STATIC_SHARED_BYTES)
        die("%s has %zu bytes of local variables, and %s allows %d\n"
            "  ferry_with_local_memory() can give a group more.",
            compile->name, (size_t)compile->result.traits.local_bytes, compile->request->target,
            MAX_STATIC_SHARED_BYTES);
    if (compile->result.traits.is_paired)
        double_local_variables(&compile->code, variables);
}

// libdevice reads its configuration through __nvvm_reflect(), which the compiler must fold.
static void answer_reflections(compilation *compile) {
    ir *code = &compile->code;
    each_call(call, code, "__nvvm_reflect") {
        LLVMValueRef text = LLVMGetOperand(call, 0);
        while (!LLVMIsAGlobalVariable(text))
            text = LLVMGetOperand(text, 0);
        const char *question = ir_string(text);
        ir_replace(call,
                   ir_i32(code, strcmp(question, "__CUDA_ARCH") == 0  ? 10 * capability_of(compile)
                                : strcmp(question, "__CUDA_FTZ") == 0 ? compile->is_all_fast
                                                                      : !compile->is_all_fast));
    }
}

static void link_libdevice(compilation *compile) {
    library_link_math(&compile->code, open_vendor_math(compile));
    answer_reflections(compile);
}

static bool indexes_private_array(const ir *code) {
    each_in_module(next, code->module)
        if (LLVMIsAGetElementPtrInst(next) && LLVMIsAAllocaInst(ir_strip_offsets(next)) &&
            !LLVMIsAConstant(LLVMGetOperand(next, (unsigned)LLVMGetNumOperands(next) - 1)))
            return true;
    return false;
}

// LLVM does not trace alignment through an address space cast, and without it merges no loads.
//
// Allocas are hidden from the inference. LLVM 22.1 may later replace an array on the stack by the
// constant that it was filled from, and would go on reading that as PTX's `.local` memory.
static void infer_spaces_except_stack(compilation *compile) {
    ir *code = &compile->code;
    each_in_module(next, code->module) {
        if (!LLVMIsAAllocaInst(next))
            continue;
        ir_before(code, LLVMGetNextInstruction(next));
        LLVMValueRef frozen = LLVMBuildFreeze(code->builder, next, "");
        LLVMReplaceAllUsesWith(next, frozen);
        LLVMSetOperand(frozen, 0, next);
    }
    expand_pointer_masks(compile);
    ir_run_passes(code->module, "function(infer-address-spaces)", compile->machine);
    each_in_module(next, code->module)
        if (LLVMIsAFreezeInst(next) && LLVMIsAAllocaInst(LLVMGetOperand(next, 0)))
            ir_replace(next, LLVMGetOperand(next, 0));
}

// Accesses to an array on the stack join only if that is aligned.
static void align_private_arrays(const ir *code) {
    each_in_module(next, code->module)
        if (LLVMIsAAllocaInst(next) && LLVMIsAConstantInt(LLVMGetOperand(next, 0)) &&
            ir_allocated_bytes(code, next) >= WIDEST_GPU_ACCESS)
            LLVMSetAlignment(next, (unsigned)larger(LLVMGetAlignment(next), WIDEST_GPU_ACCESS));
}

static void lower(compilation *compile) {
    // The approximate instructions need several more to handle subnormals, so those are flushed.
    if (compile->is_all_fast)
        each_definition(function, compile->code.module)
            ir_add_text_attribute(&compile->code, function, "denormal-fp-math-f32",
                                  "preserve-sign,preserve-sign");
    // An array stays in registers only if the loops over it are fully unrolled. LLVM would then
    // sink each iteration's arithmetic to its use, and keep all the loaded values live until then.
    if (indexes_private_array(&compile->code)) {
        ir_set_option("-unroll-threshold=2000");
        ir_set_option("-instcombine-code-sinking=false");
        ir_set_option("-disable-machine-sink");
        // By default, no element stays in a register through a loop of over 250 accesses.
        ir_set_option("-licm-mssa-max-acc-promotion=1000");
    }
    // With few threads, only the loads of one thread can overlap.
    if (compile->request->known.spends_registers == REGISTERS_MOST) {
        ir_set_option("-unroll-partial-threshold=800");
        ir_set_option("-unroll-max-count=32");
    }
    form_dot_products(compile);
    align_private_arrays(&compile->code);
    infer_spaces_except_stack(compile);
}

// A vote or a shuffle does not order memory, so ptxas 13.0 may move it ahead of the store that
// releases a lock. The lane would then hold the lock while it waits for the lanes that spin on it.
static void sync_before_lane_operations(ir *code) {
    if (!has_spin_loop(code->module))
        return;
    each_in_module(next, code->module) {
        if (!ir_calls(next, "llvm.nvvm.vote.") && !ir_calls(next, "llvm.nvvm.shfl.sync."))
            continue;
        LLVMValueRef lanes = LLVMGetOperand(next, 0);
        ir_before(code, next);
        ir_call_named(code, "llvm.nvvm.bar.warp.sync", code->void_type, &lanes, 1);
    }
}

static bool uses_wgmma(const ir *code) {
    each_in_module(next, code->module) {
        LLVMValueRef assembly =
            LLVMIsACallInst(next) ? LLVMIsAInlineAsm(LLVMGetCalledValue(next)) : NULL;
        size_t length = 0;
        const char *text = assembly ? LLVMGetInlineAsmAsmString(assembly, &length) : "";
        if (memmem(text, length, "wgmma.", strlen("wgmma.")))
            return true;
    }
    return false;
}

// Hopper's warp-group instructions need the target sm_90a, whose code runs on no later GPU.
static void specialize_processor(compilation *compile) {
    if (capability_of(compile) != 90 || !uses_wgmma(&compile->code))
        return;
    LLVMDisposeTargetMachine(compile->machine);
    use_processor(compile, "a");
    compile->result.traits.is_processor_specific = true;
}

// The optimizer splits a variable by its accesses, which may leave an `i48`. LLVM 22.1 would
// declare that as `.u48`, which PTX lacks. It declares a struct as bytes.
static void wrap_odd_integer_variables(const ir *code) {
    each_global(variable, code->module) {
        LLVMTypeRef type = LLVMGlobalGetValueType(variable);
        LLVMValueRef value = LLVMGetInitializer(variable);
        unsigned bits =
            LLVMGetTypeKind(type) == LLVMIntegerTypeKind ? LLVMGetIntTypeWidth(type) : 1;
        if (!value || bits == 1 || bits == 8 * ir_size_of(code, type))
            continue;
        value = ir_struct(code, &value, 1);
        LLVMValueRef wrapped =
            LLVMAddGlobalInAddressSpace(code->module, LLVMTypeOf(value), "wrapped",
                                        LLVMGetPointerAddressSpace(LLVMTypeOf(variable)));
        LLVMSetInitializer(wrapped, value);
        LLVMSetAlignment(wrapped, ir_alignment_of(code, variable, type));
        LLVMSetGlobalConstant(wrapped, LLVMIsGlobalConstant(variable));
        ir_internalize(wrapped);
        LLVMReplaceAllUsesWith(variable, wrapped);
        LLVMDeleteGlobal(variable);
    }
}

static void finalize(compilation *compile) {
    specialize_processor(compile);
    wrap_odd_integer_variables(&compile->code);
    promote_single_rows(&compile->code);
    flatten_switches(compile);
    lower_saturating_casts(&compile->code);
    skip_subnormal_tests(&compile->code);
    sync_before_lane_operations(&compile->code);
    widen_aligned_copies(&compile->code);
    mark_read_only_loads(compile);
    lower_ordered_atomics(compile);
    expand_memory_intrinsics(compile, LONG_COPY_BYTES);
}

const target nvptx_target = {
    .info = &nvptx_target_info,
    .comment = "//",
    .table_address_space = CONSTANT_ADDRESS_SPACE,
    .lines = LINES_AS_DIRECTIVES, // full debug information would stop ptxas from optimizing
    .initialize = initialize,
    .declare_entry = declare_entry,
    .prepare = prepare,
    .place_local_variables = place_local_variables,
    .link_vendor_math = link_libdevice,
    .lower = lower,
    .finalize = finalize,
    .emit = emit_ptx,
};

// Sets LLVM up for each kind of host, and makes their instructions behave alike.
#include "compiler/ir/flow.h"
#include "compiler/targets/cpu/cpu.h"

#include <string.h>

static const char *keep_message(arena *memory, char *message) {
    const char *kept = arena_printf(memory, "%s", message);
    LLVMDisposeMessage(message);
    return kept;
}

static void use_processor(compilation *compile, const char *name, const char *features) {
    use_machine(compile,
                create_machine(compile->host->triple, name, features, LLVMCodeGenLevelAggressive));
}

static void use_x86(compilation *compile, unsigned level, bool is_own) {
    enum { FIRST_WITH_FMA = 3 };
    arena *memory = &compile->code.memory;
    REGISTER_CODE_GENERATOR(X86);
    const char *features = is_own ? keep_message(memory, LLVMGetHostCPUFeatures()) : "";
    use_processor(compile,
                  is_own ? keep_message(memory, LLVMGetHostCPUName())
                         : compile->host->levels[level - 1],
                  features);
    compile->result.traits.lacks_fma = is_own ? !strstr(features, "+fma") : level < FIRST_WITH_FMA;
}

// With AVX-512, LLVM 22.1 makes minimumnum() and maximumnum() return a NaN operand if it knows that
// the other operand is not a NaN.
static void fence_min_max(compilation *compile) {
    const ir *code = &compile->code;
    each_in_module(call, code->module) {
        if ((!ir_calls(call, "llvm.minimumnum.f") && !ir_calls(call, "llvm.maximumnum.f")) ||
            LLVMIsAConstant(LLVMGetOperand(call, 0)) || LLVMIsAConstant(LLVMGetOperand(call, 1)))
            continue;
        ir_before(code, call);
        for (unsigned i = 0; i < 2; i++) {
            LLVMValueRef operand = LLVMGetOperand(call, i);
            LLVMSetOperand(call, i, ir_call_intrinsic(code, "llvm.arithmetic.fence", &operand, 1));
        }
    }
}

// The vectorizers make vectors of fixed length, so NEON is all that they can use. Of the later
// levels, only the atomic instructions matter.
static void use_aarch64(compilation *compile, unsigned level, bool is_own) {
    (void)is_own;
    ir_set_option("-global-isel=false");
#if defined(FERRY_IS_PORTABLE) && !defined(__aarch64__)
    die("this build of Ferry leaves out the code generator for AArch64\n"
        "  Use a build from Debian's packages, or one for that host.");
#else
    REGISTER_CODE_GENERATOR(AArch64);
#endif
    use_processor(compile, "generic", level > 1 ? "+neon,+lse" : "+neon");
}

static LLVMValueRef division_would_fault(const ir *code, LLVMValueRef division) {
    LLVMValueRef dividend = LLVMBuildFreeze(code->builder, LLVMGetOperand(division, 0), ""),
                 divisor = LLVMGetOperand(division, 1),
                 ones = LLVMConstAllOnes(LLVMTypeOf(divisor)),
                 faults = ir_compare_const(code, LLVMIntEQ, divisor, 0);
    if (ir_has_opcode(division, LLVMSDiv) || ir_has_opcode(division, LLVMSRem)) {
        LLVMValueRef least =
            ir_apply_const(code, LLVMShl, ones, LLVMGetIntTypeWidth(ir_element_type(ones)) - 1);
        faults = ir_apply(code, LLVMOr, faults,
                          ir_apply(code, LLVMAnd, ir_compare(code, LLVMIntEQ, divisor, ones),
                                   ir_compare(code, LLVMIntEQ, dividend, least)));
    }
    return ir_is_kind(faults, LLVMVectorTypeKind)
               ? ir_call_intrinsic(code, "llvm.vector.reduce.or", &faults, 1)
               : faults;
}

// Arm's divisions give 0 where those of x86 fault. A kernel's mistake should show on either.
static void trap_divisions(compilation *compile) {
    ir *code = &compile->code;
    SCOPED(list) divisions = {0};
    each_in_module(next, code->module)
        if (ir_is_division(next))
            list_add(&divisions, next);
    each_item(LLVMValueRef, division, &divisions) {
        ir_before(code, division);
        LLVMValueRef faults = division_would_fault(code, division),
                     number = LLVMConstInt(code->i8, DIVISION_TRAP, false),
                     trap =
                         ir_call(code, ir_intrinsic(code, "llvm.ubsantrap", NULL, 0), &number, 1);
        ir_make_conditional(code, faults, trap, division);
    }
    if (divisions.count)
        ir_run_passes(code->module, "function(instsimplify,simplifycfg)", NULL);
}

static const struct {
    void (*use)(compilation *compile, unsigned level, bool is_own);
    void (*finalize)(compilation *compile);
} machines[HOST_KIND_COUNT] = {
    [HOST_X86_64] = {use_x86, fence_min_max},
    [HOST_AARCH64] = {use_aarch64, trap_divisions},
};

void use_host_level(compilation *compile, const char *name) {
    host_kind host = compile->request->host;
    unsigned level = host_level(host, name);
    if (!level)
        die("the target '%s' is not for %s, which is the host of this code", name,
            compile->host->name);
    // LLVM 22.1 may sink a prologue to where a register is live which its stack probes overwrite.
    ir_set_option("-enable-shrink-wrap=false");
    ir_set_option("-enable-pre=false");
    ir_set_option("-unroll-threshold-default=300"); // as at O3, so that small arrays become values
    machines[host].use(compile, level, host == OWN_HOST && strcmp(name, "cpu") == 0);
}

void use_host_machine(compilation *compile) {
    use_host_level(compile, "cpu");
}

void finalize_for_host(compilation *compile) {
    machines[compile->request->host].finalize(compile);
}

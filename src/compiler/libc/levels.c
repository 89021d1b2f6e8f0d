// Applies the maths precision level that the run or a function's source file has asked for. This
// comes before any inlining, and records each decision on the instruction that it concerns.
#include "compiler/ir/rebuild.h"
#include "compiler/libc/libc.h"

#include <string.h>

static const LLVMFastMathFlags approximations =
    LLVMFastMathApproxFunc | LLVMFastMathAllowReciprocal | LLVMFastMathAllowContract;

// Clang leaves `cosf` as a call where it may set errno, which it cannot on a device.
static void make_foldable(ir *code, LLVMValueRef call) {
    const math_function *function = math_function_of(call);
    LLVMTypeRef type = LLVMTypeOf(call);
    if (function && function->traits & FOLDS && !ir_calls(call, "llvm.") &&
        (ir_is_kind(call, LLVMFloatTypeKind) || ir_is_kind(call, LLVMDoubleTypeKind)))
        replace_by_intrinsic(code, call, arena_printf(&code->memory, "llvm.%s", function->wide),
                             &type, 1);
}

// LLVM would fold a call with the compiling machine's libm, whose bits may differ. So a portable
// call is bound at once, and its body then folds like any other code.
static void apply_portable(compilation *compile, LLVMValueRef instruction) {
    const math_function *function = math_function_of(instruction);
    bool is_late =
        function && (function->traits & IS_EXACT || strcmp(function->wide, "nexttoward") == 0);
    if (function && !is_late)
        bind_call(compile, OWN_PREFIX, instruction, function);
    else
        make_portable(&compile->code, instruction);
}

static void apply_level(compilation *compile, LLVMValueRef instruction, math_level level) {
    bool has_flags = LLVMCanValueUseFastMathFlags(instruction);
    LLVMFastMathFlags flags = has_flags ? LLVMGetFastMathFlags(instruction) : LLVMFastMathNone;
    if (level == MATH_PORTABLE)
        apply_portable(compile, instruction);
    else if (has_flags)
        replace_fast_math_flags(&compile->code, instruction,
                                level == MATH_FAST ? flags | approximations
                                                   : flags & LLVMFastMathAllowContract);
    else if (level == MATH_FAST && math_function_of(instruction))
        LLVMAddCallSiteAttribute(instruction, IR_FUNCTION,
                                 LLVMCreateStringAttribute(compile->code.context, LEVEL_ATTRIBUTE,
                                                           strlen(LEVEL_ATTRIBUTE), "", 0));
}

// -ffast-math marks arguments and results as never NaN or infinite. The optimizer would then drop
// NaNs, and delete the whole of a kernel that is specialized for an infinite argument.
static void drop_nofpclass(LLVMValueRef function) {
    unsigned kind = ir_attribute_kind("nofpclass");
    for (unsigned i = 0; i <= LLVMCountParams(function); i++)
        LLVMRemoveEnumAttributeAtIndex(function, i, kind);
    each_instruction(call, function) {
        for (unsigned i = 0; LLVMIsACallInst(call) && i <= LLVMGetNumArgOperands(call); i++) {
            LLVMRemoveCallSiteEnumAttribute(call, i, kind);
            if (ir_callee(call) && LLVMIsDeclaration(ir_callee(call)))
                LLVMRemoveEnumAttributeAtIndex(ir_callee(call), i, kind);
        }
    }
}

static math_level level_of(compilation *compile, LLVMValueRef function) {
    math_level level = compile->request->math;
    const char *own = ir_text_attribute(&compile->code, function, LEVEL_ATTRIBUTE);
    if (level == MATH_UNSET && own)
        math_level_named(own, &level);
    bool is_native = compile->target->info->has_approximations &&
                     (starts_with(ir_name(function), NATIVE_PREFIX) ||
                      starts_with(ir_name(function), APPROXIMATE_PREFIX));
    return is_native && level != MATH_PORTABLE ? MATH_FAST : level;
}

DEFINE_PASS(apply_math_levels) {
    ir *code = &compile->code;
    compile->is_all_fast = true;
    each_definition(function, code->module) {
        math_level level = level_of(compile, function);
        compile->is_all_fast &= level == MATH_FAST;
        compile->is_any_portable |= level == MATH_PORTABLE;
        each_instruction(call, function) {
            const math_function *called = math_function_of(call);
            if (called && called->traits & IS_COMPLEX)
                bind_complex(compile, call, called);
            else if (called && LLVMIsACallInst(call))
                make_foldable(code, call);
            else if (level != MATH_PORTABLE)
                bind_stand_in(compile, call);
        }
        drop_nofpclass(function);
        if (level != MATH_UNSET)
            each_instruction(instruction, function)
                apply_level(compile, instruction, level);
    }
}

// Binds each maths call to the hardware's approximation, the vendor's library, or Ferry's own. An
// intrinsic is left to the code generator only if it is an exact instruction on every device.
#include "compiler/libc/libc.h"

#include <string.h>

enum { MAX_OPERANDS = 4 };

static bool is_half(LLVMTypeRef type) {
    return LLVMGetTypeKind(type) == LLVMHalfTypeKind || LLVMGetTypeKind(type) == LLVMBFloatTypeKind;
}

// Ferry's ilogb() gives INT_MIN for both zero and a NaN, as x86's does.
static LLVMValueRef match_host_ilogb(const ir *code, LLVMValueRef result, LLVMValueRef x) {
    LLVMValueRef special = ir_select(code, ir_compare_fp(code, LLVMRealUNO, x, x),
                                     ir_i32(code, INT32_MAX), ir_i32(code, (uint32_t)-INT32_MAX));
    return ir_select(code, ir_compare_fp_const(code, LLVMRealUEQ, x, 0), special, result);
}

// Calls `prefix` followed by the function's name for this type. Halves are computed as floats.
static LLVMValueRef call_scalar(compilation *compile, const char *prefix,
                                const math_function *function, LLVMTypeRef result,
                                LLVMValueRef *arguments, unsigned count) {
    ir *code = &compile->code;
    LLVMTypeRef type = LLVMTypeOf(arguments[0]), single = LLVMFloatTypeInContext(code->context);
    type = type == code->pointer ? result : type;
    if (type != single && !is_half(type) && LLVMGetTypeKind(type) != LLVMDoubleTypeKind)
        die("%s calls '%s' for the type '%s', but devices have it only up to double", compile->name,
            function->wide, LLVMPrintTypeToString(type));
    for (unsigned i = 0; i < count; i++)
        if (is_half(LLVMTypeOf(arguments[i])))
            arguments[i] = LLVMBuildFPExt(code->builder, arguments[i], single, "");
    const char *name =
        arena_printf(&code->memory, "%s%s", prefix,
                     type == single || is_half(type) ? function->narrow : function->wide);
    LLVMValueRef value =
        ir_call_named(code, name, is_half(result) ? single : result, arguments, count);
    if (compile->host->has_symmetric_ilogb && strcmp(function->wide, "ilogb") == 0)
        return match_host_ilogb(code, value, arguments[0]);
    return is_half(result) ? LLVMBuildFPTrunc(code->builder, value, result, "") : value;
}

static LLVMValueRef call_for_pair(compilation *compile, const char *prefix,
                                  const math_function *function, LLVMValueRef call) {
    const ir *code = &compile->code;
    unsigned stored = function->stored_results;
    LLVMTypeRef pair = LLVMTypeOf(call);
    LLVMValueRef results = ir_entry_alloca(code, ir_function_of(call), pair, 1);
    LLVMValueRef arguments[3] = {LLVMGetOperand(call, 0)};
    if (is_half(LLVMTypeOf(arguments[0])) || ir_is_kind(arguments[0], LLVMVectorTypeKind))
        die("%s calls '%s' for another type than float or double", compile->name, function->wide);
    for (unsigned i = 0; i < stored; i++)
        arguments[1 + i] = LLVMBuildStructGEP2(code->builder, pair, results, 2 - stored + i, "");
    LLVMTypeRef type = stored == 1 ? LLVMTypeOf(arguments[0]) : code->void_type;
    LLVMValueRef first = call_scalar(compile, prefix, function, type, arguments, 1 + stored);
    if (stored == 1)
        LLVMBuildStore(code->builder, first, results);
    return LLVMBuildLoad2(code->builder, pair, results, "");
}

static LLVMValueRef call_for_elements(compilation *compile, const char *prefix,
                                      const math_function *function, LLVMTypeRef type,
                                      const LLVMValueRef *operands, unsigned count) {
    const ir *code = &compile->code;
    LLVMValueRef whole = LLVMGetPoison(type), arguments[MAX_OPERANDS] = {0};
    for (unsigned lane = 0; lane < LLVMGetVectorSize(type); lane++) {
        for (unsigned i = 0; i < count; i++)
            arguments[i] = ir_is_kind(operands[i], LLVMVectorTypeKind)
                               ? ir_element(code, operands[i], lane)
                               : operands[i];
        whole = ir_with_element(
            code, whole, lane,
            call_scalar(compile, prefix, function, LLVMGetElementType(type), arguments, count));
    }
    return whole;
}

// The direction of nexttoward() is a long double, which on a GPU can only be a constant or an
// extended double. If it rounds to the start value, the rounding error decides the direction.
static LLVMValueRef narrow_direction(const compilation *compile, LLVMValueRef call) {
    LLVMBuilderRef builder = compile->code.builder;
    LLVMValueRef to = LLVMGetOperand(call, 1);
    LLVMTypeRef wide = LLVMDoubleTypeInContext(compile->code.context);
    if (LLVMIsAFPExtInst(to))
        return LLVMBuildFPCast(builder, LLVMGetOperand(to, 0), wide, "");
    LLVMValueRef rounded = LLVMBuildFPCast(builder, to, wide, "");
    LLVMValueRef back = LLVMBuildFPCast(builder, rounded, LLVMTypeOf(to), "");
    LLVMValueRef beyond = LLVMBuildSelect(
        builder, LLVMBuildFCmp(builder, LLVMRealOGT, to, back, ""),
        LLVMConstReal(wide, __builtin_inf()), LLVMConstReal(wide, -__builtin_inf()), "");
    LLVMValueRef start = LLVMBuildFPCast(builder, LLVMGetOperand(call, 0), wide, "");
    LLVMValueRef is_tie = LLVMBuildAnd(builder, LLVMBuildFCmp(builder, LLVMRealONE, to, back, ""),
                                       LLVMBuildFCmp(builder, LLVMRealOEQ, start, rounded, ""), "");
    return LLVMBuildSelect(builder, is_tie, beyond, rounded, "");
}

void bind_call(compilation *compile, const char *prefix, LLVMValueRef instruction,
               const math_function *function) {
    LLVMTypeRef type = LLVMTypeOf(instruction);
    unsigned count = LLVMIsACallInst(instruction) ? LLVMGetNumArgOperands(instruction) : 2;
    if (count - 1 >= MAX_OPERANDS)
        die("%s calls '%s' with other arguments than <math.h> has", compile->name, function->wide);
    LLVMValueRef operands[MAX_OPERANDS] = {0};
    for (unsigned i = 0; i < count; i++)
        operands[i] = LLVMGetOperand(instruction, i);
    ir_before(&compile->code, instruction);
    if (strcmp(function->wide, "nexttoward") == 0 && count == 2)
        operands[1] = narrow_direction(compile, instruction);
    if (LLVMGetTypeKind(type) == LLVMStructTypeKind)
        ir_replace(instruction, call_for_pair(compile, prefix, function, instruction));
    else if (LLVMGetTypeKind(type) == LLVMVectorTypeKind)
        ir_replace(instruction,
                   call_for_elements(compile, prefix, function, type, operands, count));
    else
        ir_replace(instruction, call_scalar(compile, prefix, function, type, operands, count));
}

// Stores the arguments one after another. That gives the same array of real and imaginary parts,
// however the ABI has split or joined them. Returns its size in bytes, or 0 if it does not fit.
static uint64_t store_arguments(const ir *code, LLVMValueRef call, LLVMValueRef array,
                                uint64_t room) {
    uint64_t end = 0;
    for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++) {
        LLVMValueRef argument = LLVMGetOperand(call, i), place = ir_at(code, array, end);
        LLVMAttributeRef copied =
            LLVMGetCallSiteEnumAttribute(call, i + 1, ir_attribute_kind("byval"));
        uint64_t bytes =
            ir_size_of(code, copied ? LLVMGetTypeAttributeValue(copied) : LLVMTypeOf(argument));
        if ((end += bytes) > room)
            return 0;
        if (copied)
            LLVMBuildMemCpy(code->builder, place, 1, argument, 1, ir_i64(code, bytes));
        else
            ir_store(code, argument, place, 1);
    }
    return end;
}

void bind_complex(compilation *compile, LLVMValueRef call, const math_function *function) {
    ir *code = &compile->code;
    bool is_narrow = strcmp(ir_name(ir_callee(call)), function->narrow) == 0;
    LLVMTypeRef part =
        (is_narrow ? LLVMFloatTypeInContext : LLVMDoubleTypeInContext)(code->context);
    uint64_t part_bytes = ir_size_of(code, part);
    LLVMValueRef array =
        ir_entry_alloca(code, ir_function_of(call), LLVMArrayType2(part, MAX_OPERANDS), 1);
    ir_before(code, call);
    unsigned count =
        (unsigned)(store_arguments(code, call, array, MAX_OPERANDS * part_bytes) / part_bytes);
    if (count == 0 || count % 2)
        die("%s calls '%s' with other arguments than <complex.h> has", compile->name,
            function->wide);
    LLVMValueRef parts[MAX_OPERANDS];
    for (unsigned i = 0; i < count; i++)
        parts[i] = ir_load(code, part, ir_at(code, array, i * part_bytes), 1);
    LLVMTypeRef result =
        LLVMTypeOf(call) == part
            ? part
            : LLVMStructTypeInContext(code->context, (LLVMTypeRef[]){part, part}, 2, false);
    ir_store(code, call_scalar(compile, OWN_PREFIX, function, result, parts, count), array, 1);
    ir_replace(call, ir_load(code, LLVMTypeOf(call), array, 1));
}

static bool may_be_fast(LLVMValueRef instruction) {
    LLVMTypeRef type = ir_element_type(LLVMGetOperand(instruction, 0));
    if (LLVMGetTypeKind(type) == LLVMDoubleTypeKind || !LLVMIsACallInst(instruction))
        return false;
    if (LLVMCanValueUseFastMathFlags(instruction))
        return LLVMGetFastMathFlags(instruction) & LLVMFastMathApproxFunc;
    return LLVMGetCallSiteStringAttribute(instruction, IR_FUNCTION, LEVEL_ATTRIBUTE,
                                          strlen(LEVEL_ATTRIBUTE));
}

static bool has_vendor_math(const compilation *compile, unsigned traits) {
    return traits & HAS_VENDOR && compile->target->info->math_prefix &&
           *compile->request->vendor_math;
}

// Without fused products in hardware, each is a call, and nothing becomes vector code.
static bool has_vector_math(const compilation *compile) {
    return !compile->target->info->is_simt && !compile->result.traits.lacks_fma;
}

// A program may have defined a function of the plain name for itself.
static bool may_call_plainly(const compilation *compile, const math_function *function) {
    LLVMValueRef own = ir_find_symbol(&compile->code, function->narrow);
    return !own || (LLVMIsAFunction(own) && LLVMIsDeclaration(own));
}

void bind_stand_in(compilation *compile, LLVMValueRef instruction) {
    if (!ir_calls(instruction, STAND_IN_PREFIX))
        return;
    const math_function *function =
        math_function_named(ir_name(ir_callee(instruction)) + strlen(STAND_IN_PREFIX));
    if (function && has_vendor_math(compile, function->traits))
        bind_call(compile, compile->target->info->math_prefix, instruction, function);
    else if (function && has_vector_math(compile) && ir_is_kind(instruction, LLVMFloatTypeKind) &&
             may_call_plainly(compile, function))
        bind_call(compile, "", instruction, function);
}

// Chooses among the functions of device/math/vector.h, and the one that the CPU's target lowers.
static const char *choose_vector_prefix(LLVMValueRef instruction, const math_function *function) {
    static const char usual[] = "exp|exp2|exp10|expm1|log2|log10|log1p|pow|powi|sin|cos|sincos|tan|"
                                "asin|acos|atan|atan2|sinh|cosh|tanh";
    LLVMTypeRef type = ir_element_type(LLVMGetOperand(instruction, 0));
    bool is_float = LLVMGetTypeKind(type) == LLVMFloatTypeKind;
    if (strcmp(function->wide, "pow") == 0 && may_be_fast(instruction))
        return OWN_PREFIX "rough_";
    if (is_float && strcmp(function->wide, "rsqrt") == 0 &&
        ir_is_kind(instruction, LLVMFloatTypeKind))
        return GENERATED_PREFIX;
    bool has_form =
        matches_patterns(function->wide, usual) || (is_float && strcmp(function->wide, "erf") == 0);
    return has_form ? OWN_PREFIX "vector_" : OWN_PREFIX;
}

static const char *choose_prefix(const compilation *compile, LLVMValueRef instruction,
                                 const math_function *function) {
    if (function->traits & HAS_FAST && compile->target->info->has_approximations &&
        may_be_fast(instruction))
        return FAST_PREFIX;
    if (has_vendor_math(compile, function->traits))
        return compile->target->info->math_prefix;
    return has_vector_math(compile) ? choose_vector_prefix(instruction, function) : OWN_PREFIX;
}

static bool is_wanted(const ir *code, const char *prefix) {
    each_function(function, code->module)
        if (LLVMIsDeclaration(function) && starts_with(ir_name(function), prefix))
            return true;
    return false;
}

// Binds the maths functions whose address is taken.
static void bind_declarations(compilation *compile) {
    ir *code = &compile->code;
    each_function(declared, code->module) {
        const math_function *function = LLVMIsDeclaration(declared) && LLVMGetFirstUse(declared)
                                            ? math_function_named(ir_name(declared))
                                            : NULL;
        if (!function || function->traits & IS_COMPLEX)
            continue;
        const char *name = arena_printf(&code->memory, OWN_PREFIX "%s", ir_name(declared));
        LLVMValueRef own = LLVMGetNamedFunction(code->module, name);
        if (own)
            LLVMReplaceAllUsesWith(declared, own);
        else
            ir_rename(declared, name);
    }
}

// Ferry's own library must round alike on every device, at any precision level.
static void link_own_math(compilation *compile) {
    ir *code = &compile->code;
    SCOPED(map) before = {0};
    each_definition(function, code->module)
        map_add(&before, function);
    library_link_math(code, NULL);
    each_function(function, code->module)
        if (!map_get(&before, function))
            each_instruction(instruction, function)
                make_portable(code, instruction);
}

// The pass check-signatures has run before the math libraries were linked.
static void check_bound_signatures(compilation *compile) {
    each_in_module(call, compile->code.module) {
        if (!ir_is_mismatched_call(call))
            continue;
        const char *name = ir_name(ir_callee(call)), *prefix_end = strrchr(name, '_');
        die("%s calls '%s' with other types than <math.h> has\n  Check its prototype.",
            compile->name, prefix_end ? prefix_end + 1 : name);
    }
}

DEFINE_PASS(bind_math) {
    ir *code = &compile->code;
    each_in_module(instruction, code->module) {
        const math_function *function = math_function_of(instruction);
        if (function && !(function->traits & IS_EXACT && ir_calls(instruction, "llvm.")))
            bind_call(compile, choose_prefix(compile, instruction, function), instruction,
                      function);
    }
    bind_declarations(compile);
    LLVMValueRef late = LLVMGetNamedFunction(code->module, LATE_RSQRT);
    if (late)
        ir_make_pure(code, late);
    const char *vendor_prefix = compile->target->info->math_prefix;
    bool wants_fast = is_wanted(code, FAST_PREFIX);
    bool wants_vendor = vendor_prefix && is_wanted(code, vendor_prefix);
    if (wants_fast)
        library_link(code, compile->target->info);
    if (wants_vendor)
        compile->target->link_vendor_math(compile);
    bool wants_own = is_wanted(code, OWN_PREFIX);
    if (wants_own)
        link_own_math(compile);
    if (wants_fast || wants_vendor || wants_own || late) {
        check_bound_signatures(compile);
        prune_module(compile, false);
    }
    compile->has_math = true;
}

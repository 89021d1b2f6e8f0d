// Binds maths to the device's library. Clang leaves `cosf` as a call where it may set errno and
// makes it `llvm.cos.f32` elsewhere, and no back end can be trusted with the latter.
#include "compiler/compilation.h"

#include <string.h>

// The intrinsics that have no exact instruction. Those with `stored_results` return a pair, where
// the C function returns one value and stores the other, or stores both.
static const struct binding {
    const char *intrinsic, *function;
    unsigned stored_results;
} bindings[] = {
    {"acos", "acos", 0},     {"asin", "asin", 0},       {"atan", "atan", 0},
    {"atan2", "atan2", 0},   {"cos", "cos", 0},         {"cosh", "cosh", 0},
    {"exp", "exp", 0},       {"exp10", "exp10", 0},     {"exp2", "exp2", 0},
    {"log", "log", 0},       {"log10", "log10", 0},     {"log2", "log2", 0},
    {"pow", "pow", 0},       {"powi", "__powi", 0},     {"sin", "sin", 0},
    {"sinh", "sinh", 0},     {"tan", "tan", 0},         {"tanh", "tanh", 0},
    {"ldexp", "ldexp", 0},   {"lrint", "lrint", 0},     {"llrint", "llrint", 0},
    {"lround", "lround", 0}, {"llround", "llround", 0}, {"frexp", "frexp", 1},
    {"modf", "modf", 1},     {"sincos", "sincos", 2},
};

static const struct binding remainder_binding = {NULL, "fmod", 0};

static const struct binding *find_binding(LLVMValueRef instruction) {
    if (LLVMGetInstructionOpcode(instruction) == LLVMFRem)
        return &remainder_binding;
    if (!ir_calls(instruction, "llvm."))
        return NULL;
    const char *name = ir_name(ir_callee(instruction)) + strlen("llvm.");
    size_t length = strcspn(name, ".");
    for (const struct binding *entry = bindings; entry < bindings + LENGTH(bindings); entry++)
        if (strlen(entry->intrinsic) == length && strncmp(entry->intrinsic, name, length) == 0)
            return entry;
    return NULL;
}

static LLVMValueRef call_library(ir *code, const char *name, LLVMTypeRef result,
                                 LLVMValueRef *arguments, unsigned count) {
    // A function of the user's by this name need not be the standard's.
    LLVMValueRef namesake = LLVMGetNamedFunction(code->module, name);
    if (namesake && !LLVMIsDeclaration(namesake))
        ir_rename(namesake, arena_printf(&code->memory, "%s.own", name));
    return ir_call_named(code, name, result, arguments, count);
}

static LLVMValueRef call_for_pair(ir *code, LLVMValueRef call, const char *name, unsigned stored) {
    LLVMTypeRef pair = LLVMTypeOf(call);
    LLVMValueRef results = ir_entry_alloca(code, ir_function_of(call), pair, 1);
    LLVMValueRef arguments[3] = {LLVMGetOperand(call, 0)};
    for (unsigned i = 0; i < stored; i++)
        arguments[1 + i] = LLVMBuildStructGEP2(code->builder, pair, results, 2 - stored + i, "");
    LLVMTypeRef type = stored == 1 ? LLVMTypeOf(arguments[0]) : code->void_type;
    LLVMValueRef first = call_library(code, name, type, arguments, 1 + stored);
    if (stored == 1)
        LLVMBuildStore(code->builder, first, results);
    return LLVMBuildLoad2(code->builder, pair, results, "");
}

static void bind(compilation *job, LLVMValueRef instruction, const struct binding *binding) {
    ir *code = &job->code;
    LLVMTypeRef type = LLVMTypeOf(LLVMGetOperand(instruction, 0));
    LLVMTypeKind kind = LLVMGetTypeKind(type);
    if (kind != LLVMFloatTypeKind && kind != LLVMDoubleTypeKind)
        die("%s calls '%s' for the type '%s', but devices have it only for float and double",
            job->name, binding->function, LLVMPrintTypeToString(type));
    const char *name = arena_printf(&code->memory, "%s%s", binding->function,
                                    kind == LLVMFloatTypeKind ? "f" : "");
    ir_before(code, instruction);
    if (binding->stored_results) {
        ir_replace(instruction, call_for_pair(code, instruction, name, binding->stored_results));
        return;
    }
    unsigned count = LLVMIsACallInst(instruction) ? LLVMGetNumArgOperands(instruction) : 2;
    LLVMValueRef arguments[] = {LLVMGetOperand(instruction, 0),
                                LLVMGetOperand(instruction, count - 1)};
    ir_replace(instruction, call_library(code, name, LLVMTypeOf(instruction), arguments, count));
}

void bind_math(compilation *job) {
    ir *code = &job->code;
    each_function(function, code->module) {
        each_instruction(instruction, function) {
            const struct binding *binding = find_binding(instruction);
            if (binding)
                bind(job, instruction, binding);
        }
    }
    each_function(function, code->module) {
        if (LLVMIsDeclaration(function) && !LLVMGetIntrinsicID(function) &&
            !strstr(ir_name(function), "ferry_")) {
            library_link(code, LIBRARY_MATH);
            sweep(job, false);
            return;
        }
    }
}

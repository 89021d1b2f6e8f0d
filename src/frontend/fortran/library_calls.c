// Adapts flang's calls of its runtime library and of C's to the device library.
#include "format/fortran_descriptor.h"
#include "frontend/fortran/fortran.h"
#include "support/words.h"

#include <string.h>

// A larger temporary stays on the heap.
enum { MAX_STACK_TEMPORARY_BYTES = 16 << 10, TEMPORARY_ALIGNMENT = 16 };

static bool frees(LLVMValueRef instruction) {
    return ir_callee(instruction) && strcmp(ir_name(ir_callee(instruction)), "free") == 0;
}

// With its descriptor in registers, nothing else can free the block or keep it.
static bool is_temporary(LLVMValueRef allocation) {
    bool is_freed = false;
    each_user(user, allocation) {
        if (LLVMIsAPHINode(user) || LLVMIsASelectInst(user))
            return false;
        is_freed |= frees(user);
    }
    return is_freed && LLVMIsAConstantInt(LLVMGetOperand(allocation, 0)) &&
           ir_int_at(allocation, 0) <= MAX_STACK_TEMPORARY_BYTES;
}

// Flang allocates private arrays and temporaries on the heap, and never tests for a failure.
static void place_allocation(const ir *code, LLVMValueRef call) {
    LLVMValueRef bytes = LLVMGetOperand(call, 0);
    ir_before(code, call);
    if (!is_temporary(call)) {
        ir_replace(call, ir_call_named(code, LIB_FORTRAN_ALLOCATE, code->pointer, &bytes, 1));
        return;
    }
    each_user(user, call)
        if (frees(user))
            LLVMInstructionEraseFromParent(user);
    ir_replace(call,
               ir_entry_alloca(code, ir_function_of(call),
                               LLVMArrayType2(code->i8, ir_int_at(call, 0)), TEMPORARY_ALIGNMENT));
}

// An output statement's state lies on the stack, and its address is flang's cookie.
static void begin_output(const ir *code, LLVMValueRef call, LLVMValueRef unit, LLVMValueRef format,
                         LLVMValueRef length) {
    ir_before(code, call);
    LLVMValueRef operands[] = {ir_entry_alloca(code, ir_function_of(call),
                                               LLVMArrayType2(code->i8, FORTRAN_OUTPUT_BYTES),
                                               TEMPORARY_ALIGNMENT),
                               unit, format, length};
    ir_call_named(code, LIB_FORTRAN_BEGIN_OUTPUT, code->void_type, operands, LENGTH(operands));
    ir_replace(call, operands[0]);
}

// x86 passes a complex(4) as a vector and a complex(8) as two operands, and Arm both as arrays.
static void raise_complex(const ir *code, LLVMValueRef call) {
    LLVMTypeRef wide = LLVMDoubleTypeInContext(code->context);
    LLVMValueRef base = LLVMGetOperand(call, 0), result = LLVMGetPoison(LLVMTypeOf(call));
    LLVMValueRef operands[4] = {
        ir_entry_alloca(code, ir_function_of(call), LLVMArrayType2(wide, 2), sizeof(double))};
    bool is_whole = !ir_is_fp(LLVMTypeOf(base));
    ir_before(code, call);
    LLVMValueRef parts[2];
    for (unsigned i = 0; i < 2; i++) {
        parts[i] = is_whole ? ir_element(code, base, i) : LLVMGetOperand(call, i);
        operands[1 + i] = LLVMBuildFPCast(code->builder, parts[i], wide, "");
    }
    operands[3] = ir_resize(code, LLVMGetOperand(call, is_whole ? 1 : 2), code->i64, true);
    ir_call_named(code, LIB_FORTRAN_COMPLEX_POWER, code->void_type, operands, LENGTH(operands));
    for (unsigned i = 0; i < 2; i++) {
        LLVMValueRef part = ir_load_at(code, wide, operands[0], i * sizeof(double));
        result = ir_with_element(code, result, i,
                                 LLVMBuildFPCast(code->builder, part, LLVMTypeOf(parts[i]), ""));
    }
    ir_replace(call, result);
}

// `nint` may give any kind of integer, and C's lround() only `long`.
static void round_to_integer(const ir *code, LLVMValueRef call) {
    LLVMValueRef value = LLVMGetOperand(call, 0);
    ir_before(code, call);
    value = ir_call_intrinsic(code, "llvm.round", &value, 1);
    ir_replace(call, LLVMBuildFPToSI(code->builder, value, LLVMTypeOf(call), ""));
}

// A program that does not use omp_lib declares OpenMP's queries as external functions.
static void drop_underscore(ir *code, LLVMValueRef function) {
    const char *name = ir_name(function);
    const char *bare = arena_printf(&code->memory, "%.*s", (int)strlen(name) - 1, name);
    if (LLVMGetNamedFunction(code->module, bare))
        LLVMReplaceAllUsesWith(function, LLVMGetNamedFunction(code->module, bare));
    else
        ir_rename(function, bare);
}

void adapt_library_calls(ir *code) {
    enum { FORMAT, FORMAT_LENGTH, FORMAT_UNIT = 3 };
    each_call(call, code, "malloc")
        place_allocation(code, call);
    each_call(call, code, "_FortranAioBeginExternalListOutput")
        begin_output(code, call, LLVMGetOperand(call, 0), LLVMConstNull(code->pointer),
                     ir_i64(code, 0));
    each_call(call, code, "_FortranAioBeginExternalFormattedOutput")
        if (!LLVMIsNull(LLVMGetOperand(call, FORMAT)))
            begin_output(code, call, LLVMGetOperand(call, FORMAT_UNIT),
                         LLVMGetOperand(call, FORMAT), LLVMGetOperand(call, FORMAT_LENGTH));
    each_function(function, code->module) {
        const char *name = ir_name(function);
        if (match_word(name, "_FortranAcpowi _FortranAcpowk _FortranAzpowi _FortranAzpowk"))
            each_call(call, code, name)
                raise_complex(code, call);
        else if (starts_with(name, "llvm.lround."))
            each_call(call, code, name)
                round_to_integer(code, call);
        else if (LLVMIsDeclaration(function) && starts_with(name, "omp_") && ends_with(name, "_") &&
                 !LLVMCountParams(function))
            drop_underscore(code, function);
    }
}

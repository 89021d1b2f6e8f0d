// LLVM 22.1 emits every `atomicrmw` that has an instruction as relaxed and device-scoped, whatever
// it asks for (fixed by https://github.com/llvm/llvm-project/pull/179553). This file writes the
// stronger ones in inline PTX, as NVIDIA's Atomics ABI maps them.
#include "compiler/targets/nvptx/nvptx.h"

#include <string.h>

// The last letter is PTX's type. Other operations become `cmpxchg` loops, which LLVM gets right.
static const char *const instructions[] = {
    [LLVMAtomicRMWBinOpXchg] = "exch.b",    [LLVMAtomicRMWBinOpAdd] = "add.u",
    [LLVMAtomicRMWBinOpAnd] = "and.b",      [LLVMAtomicRMWBinOpOr] = "or.b",
    [LLVMAtomicRMWBinOpXor] = "xor.b",      [LLVMAtomicRMWBinOpMax] = "max.s",
    [LLVMAtomicRMWBinOpMin] = "min.s",      [LLVMAtomicRMWBinOpUMax] = "max.u",
    [LLVMAtomicRMWBinOpUMin] = "min.u",     [LLVMAtomicRMWBinOpFAdd] = "add.f",
    [LLVMAtomicRMWBinOpUIncWrap] = "inc.u", [LLVMAtomicRMWBinOpUDecWrap] = "dec.u",
};

static bool has_instruction(LLVMAtomicRMWBinOp operation, unsigned bits) {
    bool counts =
        operation == LLVMAtomicRMWBinOpUIncWrap || operation == LLVMAtomicRMWBinOpUDecWrap;
    return operation < LENGTH(instructions) && instructions[operation] &&
           (bits == 32 || (bits == 64 && !counts));
}

static const char *const semantics[] = {
    [LLVMAtomicOrderingMonotonic] = "relaxed",
    [LLVMAtomicOrderingAcquire] = "acquire",
    [LLVMAtomicOrderingRelease] = "release",
    [LLVMAtomicOrderingAcquireRelease] = "acq_rel",
    [LLVMAtomicOrderingSequentiallyConsistent] = "acq_rel",
};

static const char *scope_of(const ir *code, LLVMValueRef atomic) {
    unsigned scope = LLVMGetAtomicSyncScopeID(atomic);
    if (scope == ir_scope(code, GROUP_SCOPE))
        return "cta";
    return scope == ir_scope(code, DEVICE_SCOPE) ? "gpu" : "sys";
}

static void write_in_ptx(ir *code, LLVMValueRef atomic, const char *name, unsigned bits) {
    LLVMValueRef pointer = LLVMGetOperand(atomic, 0), value = LLVMGetOperand(atomic, 1);
    bool is_shared = ir_space_of(pointer) == LOCAL_ADDRESS_SPACE;
    LLVMAtomicOrdering order = LLVMGetOrdering(atomic);
    const char *scope = scope_of(code, atomic);
    // An ordered atomic may order global memory too, so only a relaxed one may narrow its scope.
    if (order == LLVMAtomicOrderingMonotonic && (is_shared || strcmp(scope, "sys") != 0))
        return;
    const char *fence = order == LLVMAtomicOrderingSequentiallyConsistent
                            ? arena_printf(&code->memory, "fence.sc.%s; ", scope)
                            : "";
    char *text = arena_printf(&code->memory, "%satom.%s.%s.%s%u $0, [$1], $2;", fence,
                              semantics[order], scope, name, bits);
    char kind = (char)(ends_with(name, ".f") ? (bits == 32 ? 'f' : 'd') : (bits == 32 ? 'r' : 'l'));
    char *constraints = arena_printf(&code->memory, "=%c,l,%c,~{memory}", kind, kind);
    LLVMTypeRef type = ends_with(name, ".f") ? LLVMTypeOf(value) : ir_integer(code, bits);
    LLVMValueRef arguments[] = {ir_to_space(code, pointer, 0), reinterpret(code, value, type)};
    LLVMTypeRef signature = LLVMFunctionType(type, (LLVMTypeRef[]){code->pointer, type}, 2, false);
    LLVMValueRef assembly =
        LLVMGetInlineAsm(signature, text, strlen(text), constraints, strlen(constraints), true,
                         false, LLVMInlineAsmDialectATT, false);
    LLVMValueRef old = LLVMBuildCall2(code->builder, signature, assembly, arguments, 2, "");
    ir_replace(atomic, reinterpret(code, old, LLVMTypeOf(value)));
}

// In global memory, the instruction for floats flushes subnormal numbers to zero.
static void keep_subnormals(const compilation *compile, LLVMValueRef atomic) {
    const ir *code = &compile->code;
    if (compile->is_all_fast || ir_metadata(code, atomic, MARK_MAY_FLUSH) ||
        LLVMGetAtomicRMWBinOp(atomic) != LLVMAtomicRMWBinOpFAdd ||
        !ir_is_kind(atomic, LLVMFloatTypeKind) ||
        ir_space_of(ir_address_of(atomic)) == LOCAL_ADDRESS_SPACE)
        return;
    LLVMValueRef is_tiny =
        LLVMBuildNot(code->builder, is_safe_addend(code, LLVMGetOperand(atomic, 1)), "");
    expand_rare_atomic(compile, add_atomic_path(code, atomic, is_tiny));
    ir_before(code, atomic);
}

void lower_ordered_atomics(compilation *compile) {
    ir *code = &compile->code;
    SCOPED(list) atomics = {0};
    // `atom` cannot address the stack. LLVM turns the atomics there into plain accesses.
    each_in_module(next, code->module)
        if (LLVMIsAAtomicRMWInst(next) && !LLVMIsAAllocaInst(ir_base_of(ir_address_of(next))))
            list_add(&atomics, next);
    each_item(LLVMValueRef, atomic, &atomics) {
        unsigned bits = 8 * (unsigned)ir_size_of(code, LLVMTypeOf(atomic));
        ir_before(code, atomic);
        // Subtracting has no instruction, and for floats LLVM would make it a loop.
        negate_subtraction(code, atomic);
        keep_subnormals(compile, atomic);
        LLVMAtomicRMWBinOp operation = LLVMGetAtomicRMWBinOp(atomic);
        if (has_instruction(operation, bits))
            write_in_ptx(code, atomic, instructions[operation], bits);
    }
}

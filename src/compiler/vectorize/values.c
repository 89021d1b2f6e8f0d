// Vectorizes the instructions that compute values.
#include "compiler/ir/flow.h"
#include "compiler/ir/rebuild.h"
#include "compiler/vectorize/vectorizer.h"

#include <llvm-c/DebugInfo.h>
#include <stdio.h>
#include <string.h>

enum { MAX_OPERANDS = 8 };

// The intrinsics that work elementwise.
static const char *const intrinsics[] = {
    "llvm.fma.",        "llvm.fmuladd.",    "llvm.sqrt.",       "llvm.fabs.",
    "llvm.copysign.",   "llvm.floor.",      "llvm.ceil.",       "llvm.trunc.",
    "llvm.rint.",       "llvm.nearbyint.",  "llvm.round.",      "llvm.roundeven.",
    "llvm.minnum.",     "llvm.maxnum.",     "llvm.minimum.",    "llvm.maximum.",
    "llvm.minimumnum.", "llvm.maximumnum.", "llvm.smin.",       "llvm.smax.",
    "llvm.umin.",       "llvm.umax.",       "llvm.ctpop.",      "llvm.bswap.",
    "llvm.bitreverse.", "llvm.fshl.",       "llvm.fshr.",       "llvm.sadd.sat.",
    "llvm.ssub.sat.",   "llvm.uadd.sat.",   "llvm.usub.sat.",   "llvm.abs.",
    "llvm.ctlz.",       "llvm.cttz.",       "llvm.is.fpclass.", "llvm.fptosi.sat.",
    "llvm.fptoui.sat.",
};

static bool is_elementwise(LLVMValueRef call) {
    for (size_t i = 0; i < LENGTH(intrinsics); i++)
        if (ir_calls(call, intrinsics[i]))
            return true;
    return false;
}

static unsigned count_operands(LLVMValueRef instruction) {
    return LLVMIsACallInst(instruction) ? LLVMGetNumArgOperands(instruction)
                                        : (unsigned)LLVMGetNumOperands(instruction);
}

bool has_vector_form(LLVMValueRef instruction) {
    if (ir_calls(instruction, LATE_RSQRT))
        return true;
    unsigned count = count_operands(instruction);
    bool fits =
        is_pure(instruction) && fits_vector(LLVMTypeOf(instruction)) && count <= MAX_OPERANDS;
    for (unsigned i = 0; i < count && fits; i++)
        fits = fits_vector(LLVMTypeOf(LLVMGetOperand(instruction, i)));
    return fits && (!LLVMIsACallInst(instruction) || is_elementwise(instruction));
}

LLVMValueRef declare_vector_form(const ir *code, LLVMValueRef scalar, unsigned width) {
    char name[64];
    snprintf(name, sizeof name, "%s.%u", ir_name(scalar), width);
    LLVMTypeRef type = LLVMVectorType(ir_result_type(scalar), width);
    LLVMValueRef form = LLVMGetNamedFunction(code->module, name);
    form = form ? form : ir_add_function(code, name, type, &type, 1);
    ir_make_pure(code, form);
    return form;
}

static LLVMValueRef build_operation(const ir *code, LLVMValueRef original, LLVMTypeRef result,
                                    LLVMValueRef *operands) {
    if (!LLVMIsACallInst(original))
        return build_like(code, original, result, operands);
    if (ir_calls(original, LATE_RSQRT))
        return ir_call(code,
                       declare_vector_form(code, ir_callee(original), LLVMGetVectorSize(result)),
                       operands, 1);
    // All are overloaded on their first operand, and conversions on their result before that.
    unsigned count = ir_calls(original, "llvm.fpto") ? 2 : 1;
    LLVMTypeRef types[] = {result, LLVMTypeOf(operands[0])};
    LLVMValueRef callee = LLVMGetIntrinsicDeclaration(
        code->module, LLVMGetIntrinsicID(ir_callee(original)), types + 2 - count, count);
    return ir_call(code, callee, operands, count_operands(original));
}

static bool stays_scalar(const vectorizer *state, LLVMValueRef instruction, unsigned index) {
    if (LLVMIsACallInst(instruction))
        return ir_attribute(ir_callee(instruction), index + 1, "immarg");
    return (LLVMIsAGetElementPtrInst(instruction) ||
            (LLVMIsASelectInst(instruction) && index == 0)) &&
           is_uniform(state, LLVMGetOperand(instruction, index));
}

// Each lane computes what its work-item would, so the instruction's flags still hold.
static void copy_flags(LLVMValueRef from, LLVMValueRef to) {
    LLVMOpcode opcode = LLVMGetInstructionOpcode(from);
    if (LLVMCanValueUseFastMathFlags(from) && LLVMIsAInstruction(to) &&
        LLVMCanValueUseFastMathFlags(to))
        LLVMSetFastMathFlags(to, LLVMGetFastMathFlags(from));
    if (LLVMGetInstructionOpcode(to) != opcode)
        return;
    if (opcode == LLVMAdd || opcode == LLVMSub || opcode == LLVMMul || opcode == LLVMShl) {
        LLVMSetNSW(to, LLVMGetNSW(from));
        LLVMSetNUW(to, LLVMGetNUW(from));
    }
}

static LLVMValueRef compute_all(vectorizer *state, LLVMValueRef instruction) {
    if (!has_vector_form(instruction))
        return scalarize(state, instruction);
    LLVMValueRef operands[MAX_OPERANDS] = {0};
    for (unsigned i = 0; i < count_operands(instruction); i++)
        operands[i] = (stays_scalar(state, instruction, i) ? first_lane : all_lanes)(
            state, LLVMGetOperand(instruction, i));
    if (state->mask && ir_is_division(instruction) &&
        !LLVMIsAConstant(LLVMGetOperand(instruction, 1)))
        operands[1] =
            blend(state, state->mask, operands[1], splat(state, ir_const_int(instruction, 1)));
    LLVMValueRef all = build_operation(state->code, instruction,
                                       vector_type(state, LLVMTypeOf(instruction)), operands);
    copy_flags(instruction, all);
    return all;
}

// Strided values

// Computes lane 0 in the wider type, for a value that extends_exactly() has accepted.
static LLVMValueRef extend_first(const vectorizer *state, LLVMValueRef value, LLVMTypeRef type,
                                 bool is_signed) {
    const ir *code = state->code;
    if (!LLVMIsAInstruction(value) || is_uniform(state, value))
        return ir_resize(code, first_lane(state, value), type, is_signed);
    LLVMOpcode opcode = LLVMGetInstructionOpcode(value);
    if (opcode == LLVMTrunc)
        return ir_resize(code, first_lane(state, LLVMGetOperand(value, 0)), type, is_signed);
    LLVMValueRef left = extend_first(state, LLVMGetOperand(value, 0), type, is_signed);
    return ir_apply(code, opcode == LLVMOr ? LLVMAdd : opcode, left,
                    extend_first(state, LLVMGetOperand(value, 1), type, is_signed));
}

static LLVMValueRef both(const ir *code, LLVMValueRef a, LLVMValueRef b) {
    return a && b ? ir_apply(code, LLVMAnd, a, b) : a ? a : b;
}

static bool reads_as_signed(LLVMValueRef instruction) {
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    return opcode == LLVMSDiv || opcode == LLVMSRem || opcode == LLVMAShr ||
           ir_calls(instruction, "llvm.sm");
}

// The optimizer can fold this test from the alignment of the first lane alone.
static vector_value extend_and_test(const vectorizer *state, LLVMValueRef extension,
                                    LLVMValueRef first) {
    const ir *code = state->code;
    bool is_signed = LLVMIsASExtInst(extension);
    uint64_t highest = UINT64_MAX >> (64 - larger(ir_width(first), 1)) >> is_signed,
             distance = (uint64_t)shape_of(state, extension).stride * (state->wanted.width - 1);
    LLVMValueRef holds =
        ir_compare_const(code, is_signed ? LLVMIntSLE : LLVMIntULE, first, highest - distance);
    return (vector_value){.first = ir_resize(code, first, LLVMTypeOf(extension), is_signed),
                          .holds = LLVMBuildFreeze(code->builder, holds, "")};
}

// Computes the last lane as well as the first. If the operand has not wrapped between them, and the
// results differ by the expected stride, then so do all the lanes in between.
static vector_value compute_and_test(const vectorizer *state, LLVMValueRef instruction,
                                     LLVMValueRef *firsts) {
    if (LLVMIsACastInst(instruction) && shape_of(state, instruction).stride > 0)
        return extend_and_test(state, instruction, firsts[0]);
    const ir *code = state->code;
    LLVMTypeRef type = LLVMTypeOf(instruction);
    int64_t last_lane = state->wanted.width - 1;
    unsigned moving = is_uniform(state, LLVMGetOperand(instruction, 0));
    LLVMValueRef holds = NULL, lasts[MAX_OPERANDS] = {0};
    // An inactive lane must not overflow a division.
    if (ir_is_division(instruction) && reads_as_signed(instruction)) {
        holds = ir_compare_const(code, LLVMIntSGT, firsts[1], 0);
        firsts[1] = ir_select(code, holds, firsts[1], ir_const_int(instruction, 1));
    }
    memcpy((void *)lasts, (const void *)firsts, sizeof lasts);
    lasts[moving] =
        offset_by(state, firsts[moving],
                  shape_of(state, LLVMGetOperand(instruction, moving)).stride * last_lane);
    if (!LLVMIsACastInst(instruction))
        holds = both(code, holds,
                     ir_compare(code, reads_as_signed(instruction) ? LLVMIntSLE : LLVMIntULE,
                                firsts[moving], lasts[moving]));
    LLVMValueRef first = build_operation(code, instruction, type, firsts),
                 last = build_operation(code, instruction, type, lasts);
    LLVMValueRef expected =
        offset_by(state, first, shape_of(state, instruction).stride * last_lane);
    return (vector_value){
        .first = first,
        .holds = LLVMBuildFreeze(
            code->builder, both(code, holds, ir_compare(code, LLVMIntEQ, last, expected)), "")};
}

static vector_value compute_first(const vectorizer *state, LLVMValueRef instruction) {
    const ir *code = state->code;
    LLVMValueRef firsts[MAX_OPERANDS] = {0}, inherited = NULL,
                 source = LLVMGetOperand(instruction, 0);
    for (unsigned i = 0; i < count_operands(instruction); i++) {
        firsts[i] = first_lane(state, LLVMGetOperand(instruction, i));
        inherited = both(code, inherited, value_of(state, LLVMGetOperand(instruction, i)).holds);
    }
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    vector_value value = {0};
    if (needs_stride_test(state, instruction))
        value = compute_and_test(state, instruction, firsts);
    else if (opcode == LLVMSExt || opcode == LLVMZExt)
        value.first = extend_first(state, source, LLVMTypeOf(instruction),
                                   opcode == LLVMSExt || !extends_exactly(state, source, false, 0));
    else if (opcode == LLVMOr)
        value.first = ir_apply(code, LLVMAdd, firsts[0], firsts[1]);
    else
        value.first = build_operation(code, instruction, LLVMTypeOf(instruction), firsts);
    value.holds = both(code, inherited, value.holds);
    return value;
}

static vector_value compute_strided(vectorizer *state, LLVMValueRef instruction) {
    vector_value value = compute_first(state, instruction);
    if (shape_of(state, instruction).needs_test) {
        value.all = compute_all(state, instruction);
    } else if (value.holds) {
        bail_unless(state, value.holds);
        value.holds = NULL;
    }
    return value;
}

static vector_value compute(vectorizer *state, LLVMValueRef instruction) {
    const ir *code = state->code;
    shape found = shape_of(state, instruction);
    if (is_lane_operation(instruction))
        return vectorize_lane_operation(state, instruction);
    if (ir_calls(instruction, "llvm.assume") && found.kind == VARYING)
        return (vector_value){0};
    if (LLVMIsAAllocaInst(instruction)) {
        LLVMTypeRef all =
            LLVMArrayType2(code->i8, private_bytes(state, instruction) * state->wanted.width);
        return (vector_value){
            .first = ir_entry_alloca(code, state->result, all, LLVMGetAlignment(instruction))};
    }
    if (found.kind == STRIDED && has_uniform_operands(state, instruction))
        return (vector_value){.first = clone_for_lane(state, instruction, 0)};
    if (found.kind == STRIDED)
        return compute_strided(state, instruction);
    if (can_combine(state, instruction))
        return (vector_value){.all = combine_atomic(state, instruction)};
    if (ir_is_load_or_store(instruction) && !LLVMIsAtomic(instruction))
        return (vector_value){.all = vectorize_access(state, instruction)};
    return (vector_value){.all = compute_all(state, instruction)};
}

void vectorize_instruction(vectorizer *state, LLVMValueRef instruction) {
    vector_value *value = arena_allocate(&state->code->memory, 1, sizeof *value);
    LLVMSetCurrentDebugLocation2(state->code->builder, LLVMInstructionGetDebugLoc(instruction));
    *value = compute(state, instruction);
    map_put(&state->values, instruction, value);
}

// Builds the atomics that a device lacks from compare-and-swap on whole words.
#include "compiler/legalize/legalize.h"

enum { WORD_BYTES = 4 };

LLVMValueRef reinterpret(const ir *code, LLVMValueRef value, LLVMTypeRef type) {
    if (ir_is_kind(value, LLVMPointerTypeKind))
        return LLVMBuildPointerCast(code->builder, value, type, "");
    if (LLVMGetTypeKind(type) == LLVMPointerTypeKind)
        return LLVMBuildIntToPtr(code->builder, value, type, "");
    return ir_bitcast(code, value, type);
}

// Counts up or down, in a circle from zero to the limit.
static LLVMValueRef count_round(const ir *code, LLVMValueRef old, LLVMValueRef limit, bool is_up) {
    LLVMValueRef next = ir_apply_const(code, is_up ? LLVMAdd : LLVMSub, old, 1);
    return ir_select(code, ir_compare(code, LLVMIntUGE, is_up ? old : next, limit),
                     is_up ? ir_const_int(old, 0) : limit, next);
}

LLVMValueRef atomic_update(const compilation *compile, LLVMValueRef atomic, LLVMValueRef old) {
    static const struct {
        LLVMAtomicRMWBinOp operation;
        LLVMOpcode opcode;
        const char *intrinsic;
    } operations[] = {
        {LLVMAtomicRMWBinOpAdd, LLVMAdd, NULL},
        {LLVMAtomicRMWBinOpSub, LLVMSub, NULL},
        {LLVMAtomicRMWBinOpAnd, LLVMAnd, NULL},
        {LLVMAtomicRMWBinOpNand, LLVMAnd, NULL},
        {LLVMAtomicRMWBinOpOr, LLVMOr, NULL},
        {LLVMAtomicRMWBinOpXor, LLVMXor, NULL},
        {LLVMAtomicRMWBinOpFAdd, LLVMFAdd, NULL},
        {LLVMAtomicRMWBinOpFSub, LLVMFSub, NULL},
        {LLVMAtomicRMWBinOpMax, LLVMCall, "llvm.smax"},
        {LLVMAtomicRMWBinOpMin, LLVMCall, "llvm.smin"},
        {LLVMAtomicRMWBinOpUMax, LLVMCall, "llvm.umax"},
        {LLVMAtomicRMWBinOpUMin, LLVMCall, "llvm.umin"},
        {LLVMAtomicRMWBinOpFMax, LLVMCall, "llvm.maxnum"},
        {LLVMAtomicRMWBinOpFMin, LLVMCall, "llvm.minnum"},
        {LLVMAtomicRMWBinOpFMaximum, LLVMCall, "llvm.maximum"},
        {LLVMAtomicRMWBinOpFMinimum, LLVMCall, "llvm.minimum"},
    };
    const ir *code = &compile->code;
    if (LLVMIsAStoreInst(atomic))
        return LLVMGetOperand(atomic, 0);
    LLVMValueRef operand = LLVMGetOperand(atomic, 1);
    if (LLVMIsAAtomicCmpXchgInst(atomic))
        return ir_select(code, ir_compare(code, LLVMIntEQ, old, operand), LLVMGetOperand(atomic, 2),
                         old);
    LLVMAtomicRMWBinOp operation = LLVMGetAtomicRMWBinOp(atomic);
    if (operation == LLVMAtomicRMWBinOpXchg)
        return operand;
    if (operation == LLVMAtomicRMWBinOpUIncWrap || operation == LLVMAtomicRMWBinOpUDecWrap)
        return count_round(code, old, operand, operation == LLVMAtomicRMWBinOpUIncWrap);
    for (size_t i = 0; i < LENGTH(operations); i++) {
        if (operations[i].operation != operation)
            continue;
        LLVMValueRef result = operations[i].intrinsic
                                  ? ir_call_intrinsic(code, operations[i].intrinsic,
                                                      (LLVMValueRef[]){old, operand}, 2)
                                  : ir_apply(code, operations[i].opcode, old, operand);
        return operation == LLVMAtomicRMWBinOpNand ? LLVMBuildNot(code->builder, result, "")
                                                   : result;
    }
    die("%s uses an atomic operation that Ferry does not have for %s", compile->name,
        compile->request->target);
}

// The aligned word that contains an atomic's value, and the value's bit position in it.
typedef struct subword {
    LLVMValueRef word, shift;
    LLVMTypeRef word_type, bits_type;
} subword;

static subword subword_of(const ir *code, LLVMValueRef atomic) {
    LLVMValueRef pointer = ir_address_of(atomic);
    uint64_t bytes = ir_size_of(code, ir_accessed_type(atomic));
    subword found = {pointer, NULL, ir_integer(code, 8 * larger(bytes, WORD_BYTES)),
                     ir_integer(code, 8 * bytes)};
    if (bytes < WORD_BYTES) {
        LLVMValueRef inside =
            ir_apply_const(code, LLVMAnd, ir_address_bits(code, pointer), WORD_BYTES - 1);
        found.word = ir_offset(code, pointer, LLVMBuildNeg(code->builder, inside, ""));
        found.shift = ir_resize(code, ir_apply_const(code, LLVMMul, inside, 8), code->i32, false);
    }
    return found;
}

static LLVMValueRef extract_value(const ir *code, subword place, LLVMValueRef word,
                                  LLVMTypeRef type) {
    word = place.shift ? ir_apply(code, LLVMLShr, word, place.shift) : word;
    return reinterpret(code, ir_resize(code, word, place.bits_type, false), type);
}

static LLVMValueRef insert_value(const ir *code, subword place, LLVMValueRef word,
                                 LLVMValueRef value) {
    LLVMValueRef bits = reinterpret(code, value, place.bits_type);
    if (!place.shift)
        return bits;
    LLVMValueRef change =
        ir_apply(code, LLVMXor, bits, extract_value(code, place, word, place.bits_type));
    return ir_apply(
        code, LLVMXor, word,
        ir_apply(code, LLVMShl, ir_resize(code, change, code->i32, false), place.shift));
}

static LLVMValueRef load_word(const ir *code, subword place, LLVMValueRef like,
                              LLVMAtomicOrdering order) {
    LLVMValueRef word =
        ir_load(code, place.word_type, place.word, (unsigned)ir_size_of(code, place.word_type));
    LLVMSetOrdering(word, order);
    LLVMSetAtomicSyncScopeID(word, LLVMGetAtomicSyncScopeID(like));
    return word;
}

// Returns the old value. A `cmpxchg` whose comparison fails writes back the value that it found.
static LLVMValueRef swap_in_loop(const compilation *compile, LLVMValueRef atomic) {
    const ir *code = &compile->code;
    LLVMBasicBlockRef before = ir_split_before(code, atomic),
                      after = LLVMGetInstructionParent(atomic);
    LLVMBasicBlockRef loop = LLVMInsertBasicBlockInContext(code->context, after, "");
    subword place = subword_of(code, atomic);
    LLVMValueRef first = load_word(code, place, atomic, LLVMAtomicOrderingMonotonic);
    LLVMBuildBr(code->builder, loop);
    ir_at_end(code, loop);
    LLVMValueRef word = LLVMBuildPhi(code->builder, place.word_type, "");
    LLVMValueRef old = extract_value(code, place, word, ir_accessed_type(atomic));
    LLVMValueRef swap = LLVMBuildAtomicCmpXchgSyncScope(
        code->builder, place.word, word,
        insert_value(code, place, word, atomic_update(compile, atomic, old)),
        (LLVMAtomicOrdering)larger(atomic_order(atomic), LLVMAtomicOrderingMonotonic),
        LLVMAtomicOrderingMonotonic, LLVMGetAtomicSyncScopeID(atomic));
    LLVMValueRef found = ir_element(code, swap, 0);
    LLVMBuildCondBr(code->builder, ir_compare(code, LLVMIntEQ, found, word), after, loop);
    LLVMAddIncoming(word, (LLVMValueRef[]){first, found}, (LLVMBasicBlockRef[]){before, loop}, 2);
    ir_before(code, atomic);
    return old;
}

LLVMAtomicOrdering atomic_order(LLVMValueRef atomic) {
    if (!LLVMIsAAtomicCmpXchgInst(atomic))
        return LLVMGetOrdering(atomic);
    LLVMAtomicOrdering success = LLVMGetCmpXchgSuccessOrdering(atomic),
                       failure = LLVMGetCmpXchgFailureOrdering(atomic);
    return success == LLVMAtomicOrderingRelease && failure == LLVMAtomicOrderingAcquire
               ? LLVMAtomicOrderingAcquireRelease
               : (LLVMAtomicOrdering)larger(success, failure);
}

static bool is_native(const ir *code, LLVMValueRef atomic) {
    if (LLVMIsAAtomicRMWInst(atomic) && (LLVMGetAtomicRMWBinOp(atomic) == LLVMAtomicRMWBinOpNand ||
                                         LLVMGetAtomicRMWBinOp(atomic) > LLVMAtomicRMWBinOpUMin))
        return false;
    return ir_accessed_type(atomic) == code->i32 || ir_accessed_type(atomic) == code->i64;
}

static void expand(const compilation *compile, LLVMValueRef atomic) {
    const ir *code = &compile->code;
    ir_before(code, atomic);
    uint64_t bytes = ir_size_of(code, ir_accessed_type(atomic));
    if (bytes > sizeof(uint64_t))
        die("%s uses an atomic of more than 64 bits, which %s does not have", compile->name,
            compile->request->target);
    if (LLVMIsALoadInst(atomic)) {
        subword place = subword_of(code, atomic);
        LLVMValueRef word = load_word(code, place, atomic, LLVMGetOrdering(atomic));
        ir_replace(atomic, extract_value(code, place, word, LLVMTypeOf(atomic)));
    } else if (LLVMIsAStoreInst(atomic) && bytes >= WORD_BYTES) {
        LLVMSetOperand(atomic, 0,
                       reinterpret(code, LLVMGetOperand(atomic, 0), ir_integer(code, 8 * bytes)));
    } else {
        LLVMValueRef old = swap_in_loop(compile, atomic);
        if (LLVMIsAAtomicCmpXchgInst(atomic))
            old = ir_pair(code, LLVMTypeOf(atomic), old,
                          ir_compare(code, LLVMIntEQ, old, LLVMGetOperand(atomic, 1)));
        ir_replace(atomic, old);
    }
}

void expand_atomics(compilation *compile) {
    each_in_module(next, compile->code.module)
        if (LLVMIsAtomic(next) && !LLVMIsAFenceInst(next) && !is_native(&compile->code, next))
            expand(compile, next);
}

void negate_subtraction(const ir *code, LLVMValueRef atomic) {
    LLVMAtomicRMWBinOp operation = LLVMGetAtomicRMWBinOp(atomic);
    bool is_float = operation == LLVMAtomicRMWBinOpFSub;
    if (!is_float && operation != LLVMAtomicRMWBinOpSub)
        return;
    LLVMValueRef value = LLVMGetOperand(atomic, 1);
    LLVMSetOperand(atomic, 1, (is_float ? LLVMBuildFNeg : LLVMBuildNeg)(code->builder, value, ""));
    LLVMSetAtomicRMWBinOp(atomic, is_float ? LLVMAtomicRMWBinOpFAdd : LLVMAtomicRMWBinOpAdd);
}

// An unused result gets no phi, since such atomics have faster instructions.
void branch_around(const ir *code, LLVMValueRef original, LLVMValueRef condition,
                   LLVMValueRef other) {
    LLVMValueRef next = LLVMGetNextInstruction(original);
    LLVMBasicBlockRef before = ir_split_before(code, original), usual = ir_split_before(code, next),
                      after = LLVMGetInstructionParent(next),
                      special = LLVMInsertBasicBlockInContext(code->context, usual, "");
    ir_at_end(code, before);
    LLVMBuildCondBr(code->builder, condition, special, usual);
    ir_at_end(code, usual);
    LLVMBuildBr(code->builder, after);
    ir_at_end(code, special);
    if (!LLVMGetInstructionParent(other))
        LLVMInsertIntoBuilder(code->builder, other);
    LLVMBuildBr(code->builder, after);
    if (!LLVMGetFirstUse(original))
        return;
    ir_before(code, next);
    LLVMValueRef old = LLVMBuildPhi(code->builder, LLVMTypeOf(original), "");
    LLVMReplaceAllUsesWith(original, old);
    LLVMAddIncoming(old, (LLVMValueRef[]){other, original}, (LLVMBasicBlockRef[]){special, usual},
                    2);
}

LLVMValueRef add_atomic_path(const ir *code, LLVMValueRef atomic, LLVMValueRef condition) {
    LLVMValueRef copy = LLVMInstructionClone(atomic);
    branch_around(code, atomic, condition, copy);
    return copy;
}

// With an addend this large, a subnormal operand is rounded away, and the sum is never subnormal.
LLVMValueRef is_safe_addend(const ir *code, LLVMValueRef addend) {
    return ir_compare_fp_const(code, LLVMRealUGE, ir_call_intrinsic(code, "llvm.fabs", &addend, 1),
                               0x1p-100);
}

void expand_rare_atomic(const compilation *compile, LLVMValueRef atomic) {
    const ir *code = &compile->code;
    if (atomic_order(atomic) == LLVMAtomicOrderingMonotonic) {
        ir_before(code, atomic);
        subword place = subword_of(code, atomic);
        LLVMValueRef word = load_word(code, place, atomic, LLVMAtomicOrderingMonotonic);
        LLVMValueRef old = extract_value(code, place, word, ir_accessed_type(atomic));
        LLVMValueRef updated = insert_value(code, place, word, atomic_update(compile, atomic, old));
        branch_around(code, atomic, ir_compare(code, LLVMIntEQ, updated, word), old);
    }
    expand(compile, atomic);
}

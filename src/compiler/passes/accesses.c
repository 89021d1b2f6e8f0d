// Finds the arguments through which a kernel reads and writes, and whether it reaches memory in any
// other way. libferry can then tell that two launches are independent, or that one leaves the
// host's memory alone.
#include "compiler/core/pass.h"
#include "compiler/ir/arguments.h"

enum { WORD_BYTES = sizeof(uint64_t), MAX_WORDS = 64 };

// No other launch can write what lies here.
static bool is_launchs_own(const compilation *compile, LLVMValueRef origin) {
    if (LLVMIsAGlobalVariable(origin))
        return LLVMIsGlobalConstant(origin) || ir_is_local_variable(origin);
    if (LLVMIsALoadInst(origin))
        return is_from_header(compile->entry, origin) ||
               ir_calls(ir_strip_offsets(ir_address_of(origin)), BUILTIN_ITEM);
    return LLVMIsAAllocaInst(origin) || LLVMIsAConstantPointerNull(origin) || LLVMIsUndef(origin) ||
           origin == LLVMGetParam(compile->entry, 0) || ir_calls(origin, BUILTIN_ITEM) ||
           ir_calls(origin, BUILTIN_LOCAL_BASE) || ir_calls(origin, LIB_LAUNCH_LOCAL_MEMORY);
}

static bool add_origin(const compilation *compile, LLVMValueRef origin, uint64_t *words) {
    if (!LLVMIsALoadInst(origin))
        return false;
    uint64_t offset =
        (uint64_t)ir_offset_from(ir_address_of(origin), LLVMGetParam(compile->entry, 0)) -
        sizeof(launch_header);
    if (offset % WORD_BYTES || offset / WORD_BYTES >= MAX_WORDS)
        return false;
    *words |= UINT64_C(1) << offset / WORD_BYTES;
    return true;
}

// Returns false if the pointer may come from somewhere else than an argument.
static bool add_access(compilation *compile, LLVMValueRef pointer, bool writes) {
    image_traits *traits = &compile->result.traits;
    if (ir_space_of(pointer) == LOCAL_ADDRESS_SPACE)
        return true;
    SCOPED(list) origins = ir_origins_of(pointer);
    each_item(LLVMValueRef, origin, &origins)
        if (!is_launchs_own(compile, origin) &&
            !add_origin(compile, origin, writes ? &traits->written_words : &traits->read_words))
            return false;
    return true;
}

// A function with a body answers for its own accesses.
static bool add_call(compilation *compile, LLVMValueRef call) {
    if (!ir_callee(call))
        return false;
    if (ir_is_hint(call) || !LLVMIsDeclaration(ir_callee(call)))
        return true;
    for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++) {
        LLVMValueRef operand = LLVMGetOperand(call, i);
        LLVMTypeRef type = LLVMTypeOf(operand);
        if (LLVMGetTypeKind(type) == LLVMVectorTypeKind &&
            LLVMGetTypeKind(LLVMGetElementType(type)) == LLVMPointerTypeKind)
            return false;
        if (LLVMGetTypeKind(type) == LLVMPointerTypeKind &&
            !add_access(compile, operand, !(LLVMIsAMemIntrinsic(call) && i > 0)))
            return false;
    }
    return true;
}

static bool add_instruction(compilation *compile, LLVMValueRef next) {
    if (LLVMIsACallInst(next))
        return add_call(compile, next);
    if (ir_is_load_or_store(next) || LLVMIsAAtomicRMWInst(next) || LLVMIsAAtomicCmpXchgInst(next))
        return add_access(compile, ir_address_of(next), !LLVMIsALoadInst(next));
    return true;
}

DEFINE_PASS(collect_accesses) {
    image_traits *traits = &compile->result.traits;
    if (!compile->target->info->is_simt || traits->services || compile->request->fact_count)
        return;
    each_in_module(next, compile->code.module)
        if (!add_instruction(compile, next))
            return;
    traits->has_known_accesses = true;
}

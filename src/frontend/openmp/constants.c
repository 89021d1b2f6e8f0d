// Clang 22.1 only declares an instance of a constant variable template in the device pass, where a
// function template takes its address. The host's IR has the value.
#include "frontend/openmp/openmp.h"

#include <limits.h>
#include <string.h>

static bool write_bytes(const ir *host, LLVMValueRef value, uint8_t *bytes);

static bool write_elements(const ir *host, LLVMValueRef value, uint8_t *bytes) {
    LLVMValueRef element;
    for (unsigned i = 0; (element = LLVMGetAggregateElement(value, i)); i++)
        if (!write_bytes(host, element, bytes + ir_offset_of_element(host, LLVMTypeOf(value), i)))
            return false;
    return true;
}

// The bytes start as zeros. Returns false for what is no plain data, such as an address.
static bool write_bytes(const ir *host, LLVMValueRef value, uint8_t *bytes) {
    if (LLVMIsNull(value) || LLVMIsUndef(value))
        return true;
    if (ir_is_kind(value, LLVMStructTypeKind) || ir_is_kind(value, LLVMArrayTypeKind))
        return write_elements(host, value, bytes);
    uint64_t size = ir_size_of(host, LLVMTypeOf(value));
    if (size > sizeof(uint64_t))
        return false;
    if (LLVMIsAConstantFP(value))
        value = LLVMConstBitCast(value, ir_integer(host, size * CHAR_BIT));
    if (LLVMIsAConstantInt(value))
        memcpy(bytes, &(uint64_t){LLVMConstIntGetZExtValue(value)}, size);
    return LLVMIsAConstantInt(value);
}

static void define_like(ir *code, LLVMValueRef declared, const ir *host, LLVMValueRef model) {
    uint64_t size = ir_size_of(host, LLVMGlobalGetValueType(model));
    uint8_t *bytes = arena_allocate(&code->memory, size + 1, 1);
    if (!write_bytes(host, LLVMGetInitializer(model), bytes))
        return;
    LLVMValueRef own = ir_add_global(
        code, GENERATED_PREFIX "constant",
        LLVMConstStringInContext2(code->context, (const char *)bytes, size, true), true);
    LLVMSetAlignment(own, LLVMGetAlignment(model));
    LLVMReplaceAllUsesWith(declared, LLVMConstPointerCast(own, LLVMTypeOf(declared)));
}

void define_constant_instances(ir *code, const ir *host) {
    each_global(declared, code->module) {
        LLVMValueRef model = LLVMIsDeclaration(declared)
                                 ? LLVMGetNamedGlobal(host->module, ir_name(declared))
                                 : NULL;
        if (model && LLVMIsGlobalConstant(model) &&
            (ir_is_internal(model) || LLVMGetLinkage(model) == LLVMLinkOnceODRLinkage))
            define_like(code, declared, host, model);
    }
}

// Pairs CUDA's device variables with their shadows, which stand for them on the host.
#include "compiler/ir/reach.h"
#include "compiler/ir/rebuild.h"
#include "frontend/cuda/cuda.h"

#include <string.h>

bool is_in_use(LLVMValueRef symbol) {
    each_user(user, symbol)
        if (LLVMIsAInstruction(user) ||
            (LLVMIsAGlobalValue(user) ? !starts_with(ir_name(user), "llvm.") : is_in_use(user)))
            return true;
    return false;
}

// Returns false if the constant holds an address.
static bool store_constant(const ir *code, LLVMValueRef constant, uint8_t *bytes) {
    LLVMTypeRef type = LLVMTypeOf(constant);
    if (LLVMIsNull(constant) || LLVMIsUndef(constant))
        return true;
    uint64_t size = ir_size_of(code, type);
    if (LLVMIsAConstantFP(constant))
        constant = LLVMConstBitCast(constant, ir_integer(code, size * 8));
    if (LLVMIsAConstantInt(constant) && size <= sizeof(uint64_t)) {
        memcpy(bytes, &(uint64_t){LLVMConstIntGetZExtValue(constant)}, size);
        return true;
    }
    unsigned count = 0;
    for (LLVMValueRef next; (next = LLVMGetAggregateElement(constant, count)); count++)
        if (!store_constant(code, next, bytes + ir_offset_of_element(code, type, count)))
            return false;
    return count > 0;
}

// Clang leaves a shadow undefined. The host needs the initial value of a managed variable, and
// __host__ __device__ functions may read a constant. Returns the shadow, which may be a new one.
static LLVMValueRef fill_shadow(extraction *device, LLVMValueRef variable, LLVMValueRef shadow) {
    ir *host = &device->host->code;
    LLVMValueRef value = LLVMGetInitializer(variable);
    LLVMSetInitializer(shadow, LLVMConstNull(LLVMGlobalGetValueType(shadow)));
    if (LLVMIsNull(value) || (!LLVMIsGlobalConstant(variable) && !is_managed(shadow)))
        return shadow;
    size_t size = ir_size_of(&device->code, LLVMTypeOf(value));
    uint8_t *bytes = arena_allocate(&host->memory, size, 1);
    if (!store_constant(&device->code, value, bytes) && is_managed(shadow))
        die("the __managed__ variable '%s' starts with an address or a number of over 64 bits\n"
            "  Assign that in the host's code.",
            readable_name(host, ir_name(shadow)));
    value = LLVMConstStringInContext2(host->context, (const char *)bytes, size, true);
    shadow = rebuild_variable(host, shadow, LLVMTypeOf(value));
    LLVMSetInitializer(shadow, value);
    return shadow;
}

static void mark_loads_invariant(const ir *code, LLVMValueRef address) {
    each_user(user, address) {
        if (LLVMIsALoadInst(user) && !LLVMGetVolatile(user))
            ir_set_node(code, user, "invariant.load", NULL, 0);
        else if ((LLVMIsAConstantExpr(user) || LLVMIsAGetElementPtrInst(user)) &&
                 ir_strip_offsets(user) != user)
            mark_loads_invariant(code, user);
    }
}

// The host may write a constant, but only between kernels.
static void let_host_write(const ir *code, LLVMValueRef variable) {
    if (LLVMIsGlobalConstant(variable))
        mark_loads_invariant(code, variable);
    LLVMSetGlobalConstant(variable, false);
}

// A variable that the host cannot name needs no pair, and a constant then stays one.
static void add_variable(extraction *device, const registration *entry) {
    ir *code = &device->code, *host = &device->host->code;
    LLVMValueRef variable = LLVMGetNamedGlobal(code->module, entry->name), shadow = entry->on_host;
    if (LLVMIsDeclaration(shadow) ||
        (ir_is_internal(shadow) && !is_in_use(shadow) && !is_managed(shadow)))
        return;
    if (!variable || LLVMIsDeclaration(variable) ||
        ir_size_of(code, LLVMGlobalGetValueType(variable)) !=
            ir_size_of(host, LLVMGlobalGetValueType(shadow)))
        die("the device variable '%s' is missing or has another size in the device pass, which "
            "defines __CUDA_ARCH__",
            readable_name(host, ir_name(shadow)));
    variable_kind kind = is_managed(shadow) ? VARIABLE_SHARED : VARIABLE_PLAIN;
    shadow = fill_shadow(device, variable, shadow);
    let_host_write(code, variable);
    extraction_add_variable(device, variable, shadow, kind);
}

void add_cuda_variables(extraction *device, const list *registered) {
    ir *code = &device->code;
    each_item(const registration *, entry, registered)
        add_variable(device, entry);
    ir_run_passes(code->module, "globaldce", NULL);
    each_global(variable, code->module) {
        LLVMSetExternallyInitialized(variable, false);
        if (LLVMIsDeclaration(variable))
            let_host_write(code, variable);
        else if (!LLVMIsGlobalConstant(variable) && !ir_is_local_variable(variable))
            export_variable(device, variable);
        else if (!ir_is_local_variable(variable))
            export_symbol(variable);
    }
}

// Finds what an algorithm's code needs of the host: its variables, its libraries or its processor.
#include "compiler/ir/reach.h"
#include "compiler/libc/libc.h"
#include "frontend/stdpar/stdpar.h"
#include "support/words.h"

// A device has these too, but with a heap, a clock or a state of its own.
static const char separate_functions[] =
    "malloc calloc realloc aligned_alloc free strdup strtok clock* time _Znw* _Zna* _Zdl* _Zda* "
    "__cxa_* omp_* __errno_location";

static const char *check_function(extraction *device, LLVMValueRef function) {
    ir *code = &device->code;
    const char *name = ir_name(function);
    if (LLVMIsDeclaration(function) && !LLVMGetIntrinsicID(function) &&
        (!library_defines(name) || match_word(name, separate_functions)))
        return arena_printf(&code->memory, "it calls '%s', which has no device code",
                            readable_name(code, name));
    each_instruction(instruction, function)
        if (host_only_feature(device, instruction))
            return arena_printf(&code->memory, "it uses %s",
                                host_only_feature(device, instruction));
    return NULL;
}

// A device has its own copy of a constant, so an address in one would mean nothing to the host.
static bool is_plain_constant(LLVMValueRef symbol) {
    if (!LLVMIsAGlobalVariable(symbol) || !LLVMIsGlobalConstant(symbol) ||
        LLVMIsDeclaration(symbol) || LLVMIsThreadLocal(symbol))
        return false;
    SCOPED(reach) found = reach_of(symbol);
    return found.symbols.count == 1;
}

const char *find_host_code(extraction *device, LLVMValueRef entry) {
    ir *code = &device->code;
    // Only landing pads call this, and device code has none.
    LLVMValueRef terminate = LLVMGetNamedFunction(code->module, "__clang_call_terminate");
    if (terminate)
        replace_body_by_return(code, terminate, 0);
    SCOPED(reach) found = reach_of(entry);
    each_item(LLVMValueRef, symbol, &found.symbols) {
        const char *obstacle = LLVMIsAFunction(symbol) ? check_function(device, symbol) : NULL;
        if (obstacle)
            return obstacle;
        if (!LLVMIsAFunction(symbol) && !is_plain_constant(symbol))
            return arena_printf(&code->memory, "it uses '%s', which belongs to the host",
                                readable_name(code, ir_name(symbol)));
    }
    return NULL;
}

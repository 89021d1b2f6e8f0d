// On AArch64, a large struct reaches a kernel as a plain pointer to the caller's copy. Its launch
// must copy the struct, whose size only debug information tells.
#include "frontend/c/structs.h"

#include "compiler/ir/arguments.h"
#include "compiler/ir/debug_types.h"
#include "frontend/common/marks.h"

#include <limits.h>
#include <string.h>

enum { MAX_USUAL_ALIGNMENT = 16 };

list kernels_with_indirect_structs(ir *host) {
    list annotations = list_annotations(host), kernels = {0};
    each_item(const mark *, marked, &annotations) {
        bool is_kernel = strcmp(marked->name, "kernel") == 0 && LLVMIsAFunction(marked->symbol),
             has_one = false;
        for (unsigned i = 0; is_kernel && i < LLVMCountParams(marked->symbol); i++)
            has_one |= is_passed_by_pointer(marked->symbol, i);
        if (has_one)
            list_add(&kernels, marked->symbol);
    }
    return arena_keep_list(&host->memory, kernels);
}

// Each parameter of the source is one of the IR, unless it is a struct of no size.
static list types_of_parameters(ir *typed, LLVMValueRef function) {
    list declared = parameters_of(typed, function), types = {0};
    each_item(LLVMValueRef, parameter, &declared) {
        LLVMMetadataRef type = parameter ? LLVMValueAsMetadata(parameter) : NULL;
        if (type && !bytes_of(type) && LLVMGetMetadataKind(type) == LLVMDIDerivedTypeMetadataKind)
            type = base_of(typed, type);
        if (!is_class(type) || bytes_of(type))
            list_add(&types, type);
    }
    return arena_keep_list(&typed->memory, types);
}

// A class that is not trivially copyable stays a pointer, which the stub refuses.
static void size_parameters(const ir *host, LLVMValueRef kernel, ir *typed) {
    list types = types_of_parameters(typed, ir_find_symbol(typed, ir_name(kernel)));
    for (unsigned i = 0; types.count == LLVMCountParams(kernel) && i < types.count; i++) {
        LLVMMetadataRef type = types.items[i];
        if (!is_passed_by_pointer(kernel, i) ||
            LLVMDITypeGetFlags(type) & LLVMDIFlagTypePassByReference)
            continue;
        uint64_t bytes = bytes_of(type);
        pass_by_value(host, kernel, i, bytes,
                      larger(smaller(bytes & -bytes, MAX_USUAL_ALIGNMENT),
                             LLVMDITypeGetAlignInBits(type) / CHAR_BIT));
    }
}

void size_indirect_structs(const ir *host, const list *kernels, span typed_bitcode) {
    ir typed = ir_read(typed_bitcode);
    each_item(LLVMValueRef, kernel, kernels)
        size_parameters(host, kernel, &typed);
    ir_close(&typed);
}

void copy_struct_sizes(const ir *device, LLVMValueRef kernel, const ir *host, LLVMValueRef stub) {
    for (unsigned i = 0; i < LLVMCountParams(stub); i++) {
        LLVMAttributeRef copied = ir_attribute(stub, i + 1, "byval");
        if (copied && is_passed_by_pointer(stub, i))
            pass_by_value(device, kernel, i, ir_size_of(host, LLVMGetTypeAttributeValue(copied)),
                          LLVMGetEnumAttributeValue(ir_attribute(stub, i + 1, "align")));
    }
}

void drop_struct_sizes(LLVMValueRef stub) {
    for (unsigned i = 0; i < LLVMCountParams(stub); i++) {
        if (!is_passed_by_pointer(stub, i))
            continue;
        ir_remove_attribute(stub, i + 1, "byval");
        ir_remove_attribute(stub, i + 1, "align");
    }
}

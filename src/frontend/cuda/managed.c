// Redirects the host's uses of __managed__ variables to the copy that host and devices share.
#include "compiler/ir/reach.h"
#include "compiler/ir/rebuild.h"
#include "frontend/cuda/cuda.h"

#include <string.h>

// An annotation would not do, since clang drops that from a declaration.
bool is_managed(LLVMValueRef variable) {
    return LLVMGetSection(variable) && strcmp(LLVMGetSection(variable), MANAGED_SECTION) == 0;
}

static LLVMValueRef build_address(ir *host, size_t index, void *records) {
    LLVMValueRef record = ((const list *)records)->items[index];
    return ir_call_named(host, RUNTIME_CUDA_MANAGED, host->pointer, &record, 1);
}

static bool is_in_initial_value(LLVMValueRef constant) {
    each_user(user, constant)
        if (LLVMIsAGlobalValue(user)
                ? !starts_with(ir_name(user), "llvm.") && !starts_with(ir_name(user), "__clang_gpu")
                : LLVMIsAConstant(user) && is_in_initial_value(user))
            return true;
    return false;
}

void redirect_managed_variables(ir *host) {
    SCOPED(list) variables = {0}, records = {0};
    each_global(variable, host->module)
        if (is_managed(variable))
            list_add(&variables, variable);
    each_item(LLVMValueRef, variable, &variables) {
        if (is_in_initial_value(variable))
            die("the address of the __managed__ variable '%s' is used as a constant, but is known "
                "only at run time\n  Assign it in a function.",
                readable_name(host, ir_name(variable)));
        LLVMSetSection(variable, "");
        LLVMValueRef fields[] = {LLVMConstNull(host->pointer), variable};
        list_add(&records, ir_add_global(host, GENERATED_PREFIX "cuda_managed",
                                         ir_struct(host, fields, LENGTH(fields)), false));
    }
    if (variables.count)
        replace_variables(host, &variables, build_address, &records);
}

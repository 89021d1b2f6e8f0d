// Moves the variables of the class work_group_static into local memory. One at block scope counts
// as static even without the keyword.
#include "frontend/sycl/sycl.h"

static bool is_work_group_static(LLVMTypeRef type) {
    while (LLVMGetTypeKind(type) == LLVMArrayTypeKind)
        type = LLVMGetElementType(type);
    const char *name = ir_class_name(type);
    return name && starts_with(name, "class.sycl::ext::oneapi::experimental::work_group_static");
}

static bool is_automatic(LLVMValueRef instruction) {
    return LLVMIsAAllocaInst(instruction) &&
           is_work_group_static(LLVMGetAllocatedType(instruction));
}

// Only an `alloca` may have lifetime markers.
static void drop_lifetime_markers(LLVMValueRef variable) {
    each_user(user, variable)
        if (ir_calls(user, "llvm.lifetime."))
            LLVMInstructionEraseFromParent(user);
}

static void place_automatic_variables(ir *code, LLVMValueRef function) {
    SCOPED(list) automatic = {0};
    each_instruction(instruction, function)
        if (is_automatic(instruction))
            list_add(&automatic, instruction);
    for (size_t i = 0; i < automatic.count; i++) {
        drop_lifetime_markers(automatic.items[i]);
        replace_by_local_variable(code, automatic.items[i], function,
                                  arena_printf(&code->memory, "%s.%zu", ir_name(function), i));
    }
}

// Local memory has no first contents, so a declaration is as good as the definition.
void place_work_group_statics(extraction *device, mark *marked) {
    (void)marked;
    ir *code = &device->code;
    each_global(global, code->module)
        if (!ir_is_local_variable(global) && is_work_group_static(LLVMGlobalGetValueType(global)))
            replace_by_local_variable(code, global, global, ir_name(global));
    each_definition(function, code->module)
        place_automatic_variables(code, function);
}

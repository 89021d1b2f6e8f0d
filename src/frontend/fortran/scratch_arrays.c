// Refuses a `do concurrent` whose iterations all use one array for their temporaries. Fortran
// allows that without `local`, but flang shares the array.
//
// A loop that calls a procedure of another file is examined again when its kernel is linked.
#include "compiler/libc/libc.h"
#include "format/openmp_abi.h"
#include "frontend/fortran/fortran.h"

#include <string.h>

#define SCRATCH_ATTRIBUTE ATTRIBUTE_PREFIX "scratch"

// Whether the value may differ between iterations. That holds for any variable that a call gets.
static bool varies(LLVMValueRef value, map *seen) {
    if (!LLVMIsAInstruction(value) || !map_add(seen, value))
        return false;
    if (LLVMIsAAllocaInst(value))
        each_user(user, value)
            if (LLVMIsAStoreInst(user) ? varies(LLVMGetOperand(user, 0), seen)
                                       : !LLVMIsALoadInst(user))
                return true;
    each_operand(operand, value)
        if (varies(operand, seen))
            return true;
    return false;
}

// Returns a number for the object that an address lies in, which is the variable itself or is
// reached through its descriptors. Returns 0 for any other.
static uintptr_t object_in(LLVMValueRef variable, LLVMValueRef address) {
    enum { FACTOR = 1 << 20 | 1 };
    LLVMValueRef base = ir_base_of(address);
    if (!LLVMIsALoadInst(base))
        return base == variable;
    LLVMValueRef place = ir_address_of(base);
    uintptr_t outer = object_in(variable, place);
    return outer ? outer * FACTOR + (uintptr_t)ir_offset_from(place, ir_base_of(place)) : 0;
}

static bool is_scratch(LLVMValueRef variable) {
    SCOPED(map) read = {0};
    SCOPED(list) overwritten = {0};
    each_instruction(next, LLVMGetParamParent(variable)) {
        void *object = ir_is_load_or_store(next) || LLVMIsAMemIntrinsic(next)
                           ? (void *)object_in(variable, ir_address_of(next))
                           : NULL;
        SCOPED(map) seen = {0};
        if (object && is_in_block_named(next, "reduce."))
            continue;
        if (object && LLVMIsALoadInst(next))
            map_add(&read, object);
        else if (object && !varies(ir_address_of(next), &seen))
            list_add(&overwritten, object);
    }
    each_item(void *, object, &overwritten)
        if (map_get(&read, object))
            return true;
    return false;
}

static bool is_reduced(LLVMValueRef variable) {
    each_instruction(next, LLVMGetParamParent(variable))
        if (ir_is_load_or_store(next) && object_in(variable, ir_address_of(next)) &&
            is_in_block_named(next, "reduce."))
            return true;
    return false;
}

static bool calls_other_file(LLVMValueRef region) {
    each_instruction(next, region) {
        LLVMValueRef callee = ir_callee(next);
        if (callee && LLVMIsDeclaration(callee) && !LLVMGetIntrinsicID(callee) &&
            !starts_with(ir_name(callee), "__") && !library_defines(ir_name(callee)))
            return true;
    }
    return false;
}

LLVMModuleRef copy_with_procedures_inlined(const ir *code) {
    LLVMModuleRef copy = LLVMCloneModule(code->module);
    each_definition(function, copy) {
        ir_remove_attribute(function, IR_FUNCTION, "optnone");
        ir_force_inline(code, function);
    }
    ir_run_passes(copy, "always-inline,function(sroa<preserve-cfg>,instsimplify)", NULL);
    return copy;
}

// The attribute holds the message for one of a region's parameters.
static const char *attribute_for(ir *code, LLVMValueRef parameter) {
    unsigned index = 0;
    while (LLVMGetParam(LLVMGetParamParent(parameter), index) != parameter)
        index++;
    return arena_printf(&code->memory, SCRATCH_ATTRIBUTE "-%u", index);
}

static void refuse_scratch_array(ir *code, LLVMValueRef variable, const map_items *items,
                                 unsigned index) {
    const char *name = item_name(items, index);
    const char *message = arena_printf(
        &code->memory,
        "the 'do concurrent' on line %lu reads '%.*s', and assigns elements of it that are the "
        "same in all iterations\n  Name it in 'local', or move that assignment out of the loop.",
        line_of_item(items, 0), (int)strcspn(name, ";"), name);
    if (is_scratch(variable))
        die("%s", message);
    LLVMValueRef region = LLVMGetParamParent(variable),
                 original = LLVMGetNamedFunction(code->module, ir_name(region));
    if (!calls_other_file(region) || is_reduced(variable))
        return;
    ir_add_text_attribute(code, original, SCRATCH_ATTRIBUTE, "");
    ir_add_text_attribute(code, original, attribute_for(code, variable), message);
}

void refuse_scratch_arrays(ir *code, LLVMValueRef inlined, const map_items *items) {
    for (unsigned i = 0, count = 0; i < items->count; i++) {
        uint64_t type = item_type(items->types, i);
        LLVMValueRef parameter = type & MAP_PARAMETER ? LLVMGetParam(inlined, ++count) : NULL;
        if (parameter && !(type & MAP_LITERAL) && parameter_in_region(parameter))
            refuse_scratch_array(code, parameter_in_region(parameter), items, i);
    }
}

static void examine_again(ir *code, LLVMValueRef region) {
    for (unsigned i = 0; i < LLVMCountParams(region); i++) {
        LLVMValueRef variable = LLVMGetParam(region, i);
        const char *message = ir_text_attribute(code, region, attribute_for(code, variable));
        if (message && is_scratch(variable))
            die("%s", message);
    }
}

void refuse_linked_scratch_arrays(ir *code) {
    bool has_any = false;
    each_definition(function, code->module)
        has_any |= ir_has_text_attribute(function, SCRATCH_ATTRIBUTE);
    if (!has_any)
        return;
    LLVMModuleRef copy = copy_with_procedures_inlined(code);
    each_definition(function, copy)
        if (ir_has_text_attribute(function, SCRATCH_ATTRIBUTE))
            examine_again(code, function);
    LLVMDisposeModule(copy);
}

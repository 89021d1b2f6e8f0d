// Passes a scalar by reference where flang passes it by value. Flang does that even for a string,
// of which it copies only the first character.
#include "format/openmp_abi.h"
#include "frontend/fortran/fortran.h"

#include <string.h>

// The host loads the variable, stores that in a word, and loads the word. This returns the second
// load, or NULL if the launch is in a task.
static LLVMValueRef word_of(const ir *host, const map_items *items, unsigned index) {
    LLVMValueRef bases = store_to(host, LLVMGetOperand(items->launch, LAUNCH_ARGUMENTS),
                                  offsetof(kernel_arguments, bases));
    LLVMValueRef array = LLVMIsAAllocaInst(ir_base_of(LLVMGetOperand(bases, 0)));
    LLVMValueRef base = array ? store_to(host, array, index * sizeof(void *)) : NULL;
    LLVMValueRef word = base ? LLVMIsALoadInst(LLVMGetOperand(base, 0)) : NULL;
    return word && starts_with(ir_name(ir_address_of(word)), ".casted") ? word : NULL;
}

bool is_truncated(const ir *host, const map_items *items, unsigned index) {
    LLVMValueRef word = word_of(host, items, index);
    LLVMValueRef cast = word ? store_to(host, ir_address_of(word), 0) : NULL;
    uint64_t passed = cast ? ir_size_of(host, ir_accessed_type(cast)) : sizeof(uint64_t);
    return item_size(items->types, index) > smaller(passed, sizeof(uint64_t));
}

LLVMValueRef slot_of(LLVMValueRef parameter) {
    LLVMUseRef use = LLVMGetFirstUse(parameter);
    LLVMValueRef store = use ? LLVMIsAStoreInst(LLVMGetUser(use)) : NULL;
    return store ? LLVMIsAAllocaInst(ir_address_of(store)) : NULL;
}

void pass_by_reference(LLVMValueRef parameter, ir *host, const map_items *items, unsigned index,
                       uint64_t type) {
    LLVMValueRef word = word_of(host, items, index), slot = slot_of(parameter);
    LLVMValueRef cast = word ? store_to(host, ir_address_of(word), 0) : NULL;
    LLVMValueRef value = cast ? LLVMIsALoadInst(LLVMGetOperand(cast, 0)) : NULL;
    if (!value)
        die("flang " FERRY_LLVM_MAJOR " would pass only a part of '%.*s' to the target region on "
            "line %lu\n  Name it in a 'map' clause.",
            (int)strcspn(item_name(items, index), ";"), item_name(items, index),
            line_of_region(LLVMGetParamParent(parameter)));
    ir_replace(word, ir_address_of(value));
    LLVMInstructionEraseFromParent(cast);
    set_item(host, items->types, index, ir_i64(host, MAP_PARAMETER | type));
    LLVMInstructionEraseFromParent(LLVMGetUser(LLVMGetFirstUse(parameter)));
    ir_replace(slot, parameter);
}

static bool is_copied_as_text(LLVMValueRef slot) {
    each_user(user, slot)
        if (LLVMIsAMemMoveInst(user))
            return true;
    return false;
}

void pass_whole_scalars(LLVMValueRef kernel, ir *host, const map_items *items) {
    for (unsigned i = 0, count = 0; i < items->count; i++) {
        uint64_t type = item_type(items->types, i);
        LLVMValueRef parameter = type & MAP_PARAMETER ? LLVMGetParam(kernel, ++count) : NULL;
        LLVMValueRef slot = parameter && type & MAP_LITERAL ? slot_of(parameter) : NULL;
        bool is_text = slot && is_copied_as_text(slot) && item_size(items->types, i) > 1;
        if (is_text || (slot && word_of(host, items, i) && is_truncated(host, items, i)))
            pass_by_reference(parameter, host, items, i, MAP_PRIVATE | MAP_TO);
    }
}

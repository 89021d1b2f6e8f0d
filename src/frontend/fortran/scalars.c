// Passes a scalar by reference where flang passes it by value. Flang does that even for a string,
// of which it copies only the first character.
#include "format/openmp_abi.h"
#include "frontend/fortran/fortran.h"

#include <string.h>

// The host loads the variable, stores that in a word, and loads the word. This returns the second
// load, or NULL if the launch is in a task.
static LLVMValueRef word_of(const ir *host, const map_items *items, unsigned index) {
    LLVMValueRef word =
        LLVMIsALoadInst(address_of_item(host, items, offsetof(kernel_arguments, bases), index));
    return word && starts_with(ir_name(ir_address_of(word)), ".casted") ? word : NULL;
}

LLVMValueRef load_of_item(const ir *host, const map_items *items, unsigned index) {
    LLVMValueRef word = word_of(host, items, index);
    LLVMValueRef cast = word ? store_to(host, ir_address_of(word), 0) : NULL;
    return cast ? LLVMIsALoadInst(LLVMGetOperand(cast, 0)) : NULL;
}

bool is_truncated(const ir *host, const map_items *items, unsigned index) {
    LLVMValueRef word = word_of(host, items, index);
    LLVMValueRef cast = word ? store_to(host, ir_address_of(word), 0) : NULL;
    uint64_t passed = cast ? ir_size_of(host, ir_accessed_type(cast)) : sizeof(uint64_t);
    return item_size(items->types, index) > smaller(passed, sizeof(uint64_t));
}

void skip_absent_value(const ir *host, const map_items *items, unsigned index) {
    LLVMValueRef value = load_of_item(host, items, index);
    if (!value || !LLVMIsAArgument(ir_address_of(value)))
        return;
    LLVMValueRef address = ir_address_of(value), word = word_of(host, items, index);
    ir_before(host, value);
    LLVMSetOperand(
        value, 0,
        ir_select(host, LLVMBuildIsNull(host->builder, address, ""), ir_address_of(word), address));
}

LLVMValueRef slot_of(LLVMValueRef parameter) {
    LLVMUseRef use = LLVMGetFirstUse(parameter);
    LLVMValueRef store = use ? LLVMIsAStoreInst(LLVMGetUser(use)) : NULL;
    return store ? LLVMIsAAllocaInst(ir_address_of(store)) : NULL;
}

void pass_by_reference(LLVMValueRef parameter, ir *host, const map_items *items, unsigned index,
                       uint64_t type) {
    LLVMValueRef word = word_of(host, items, index), slot = slot_of(parameter),
                 value = load_of_item(host, items, index);
    if (!value)
        die("flang " FERRY_LLVM_MAJOR " would pass only a part of '%.*s' to the target region on "
            "line %lu\n  Name it in a 'map' clause.",
            (int)strcspn(item_name(items, index), ";"), item_name(items, index),
            line_of_region(LLVMGetParamParent(parameter)));
    LLVMInstructionEraseFromParent(store_to(host, ir_address_of(word), 0));
    ir_replace(word, ir_address_of(value));
    if (!LLVMGetFirstUse(value))
        LLVMInstructionEraseFromParent(value);
    set_item(host, items->types, index, ir_i64(host, MAP_PARAMETER | type));
    LLVMInstructionEraseFromParent(LLVMGetUser(LLVMGetFirstUse(parameter)));
    ir_replace(slot, parameter);
}

// The host passes an array of one character, or else the first of several.
static bool is_passed_as_text(const ir *host, LLVMValueRef word, uint64_t bytes) {
    LLVMValueRef cast = store_to(host, ir_address_of(word), 0);
    LLVMValueRef value = cast ? LLVMGetOperand(cast, 0) : NULL;
    return value && (ir_is_kind(value, LLVMArrayTypeKind) ||
                     (ir_width(value) && ir_size_of(host, LLVMTypeOf(value)) != bytes));
}

// Without the host's side, this finds the strings that it would be wrong to pass by value.
static bool is_used_as_text(LLVMValueRef slot, uint64_t bytes) {
    each_user(user, slot) {
        LLVMTypeRef type = LLVMIsAGetElementPtrInst(user) ? LLVMGetGEPSourceElementType(user)
                           : LLVMIsAStoreInst(user)       ? ir_accessed_type(user)
                                                          : LLVMTypeOf(user);
        if (LLVMGetTypeKind(type) == LLVMArrayTypeKind && (bytes != 1 || !LLVMIsALoadInst(user)))
            return true;
        if (bytes != 1 && (LLVMIsAMemMoveInst(user) || ir_calls(user, "_FortranACharacter")))
            return true;
    }
    return false;
}

// OpenMP maps a string that has no clause to and from. An item that is not implicit is private.
static void pass_whole_scalar(LLVMValueRef parameter, ir *host, const map_items *items,
                              unsigned index) {
    LLVMValueRef word = word_of(host, items, index);
    uint64_t bytes = item_size(items->types, index);
    bool is_text =
        word ? is_passed_as_text(host, word, bytes) : is_used_as_text(slot_of(parameter), bytes);
    if (is_text && item_type(items->types, index) & MAP_IMPLICIT)
        pass_by_reference(parameter, host, items, index, MAP_IMPLICIT | MAP_TO | MAP_FROM);
    else if ((is_text && bytes != 1) || (word && is_truncated(host, items, index)))
        pass_by_reference(parameter, host, items, index, MAP_PRIVATE | MAP_TO);
}

void pass_whole_scalars(LLVMValueRef kernel, ir *host, const map_items *items) {
    for (unsigned i = 0, count = 0; i < items->count; i++) {
        uint64_t type = item_type(items->types, i);
        LLVMValueRef parameter = type & MAP_PARAMETER ? LLVMGetParam(kernel, ++count) : NULL;
        if (parameter && type & MAP_LITERAL && slot_of(parameter))
            pass_whole_scalar(parameter, host, items, i);
    }
}

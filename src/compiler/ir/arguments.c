#include "compiler/ir/arguments.h"

#include "compiler/ir/build.h"
#include "format/launch.h"

enum { MAX_ALIGNMENT = 16 };

argument_layout lay_out_arguments(ir *code, LLVMValueRef kernel) {
    argument_layout layout = {.count = LLVMCountParams(kernel)};
    layout.slots = arena_allocate(&code->memory, layout.count, sizeof *layout.slots);
    for (unsigned i = 0; i < layout.count; i++) {
        argument_slot *slot = &layout.slots[i];
        LLVMAttributeRef by_value = ir_attribute(kernel, i + 1, "byval");
        slot->name = arena_printf(&code->memory, "%s", ir_name(LLVMGetParam(kernel, i)));
        slot->by_value = by_value != NULL;
        slot->type =
            by_value ? LLVMGetTypeAttributeValue(by_value) : LLVMTypeOf(LLVMGetParam(kernel, i));
        slot->size = ir_size_of(code, slot->type);
        // The alignment follows from the size alone, so that it is the same for every target.
        for (slot->alignment = 1; slot->alignment < MAX_ALIGNMENT; slot->alignment *= 2)
            if (slot->size & slot->alignment)
                break;
        slot->offset = round_up(layout.size, slot->alignment);
        layout.size = slot->offset + slot->size;
    }
    return layout;
}

bool is_passed_by_pointer(LLVMValueRef function, unsigned index) {
    return ir_attribute(function, index + 1, "dead_on_return");
}

void pass_by_value(const ir *code, LLVMValueRef kernel, unsigned index, uint64_t bytes,
                   uint64_t alignment) {
    LLVMAddAttributeAtIndex(kernel, index + 1,
                            LLVMCreateTypeAttribute(code->context, ir_attribute_kind("byval"),
                                                    LLVMArrayType2(code->i8, bytes)));
    ir_add_attribute(code, kernel, index + 1, "align", alignment);
}

bool trace_to_arguments(LLVMValueRef entry, LLVMValueRef pointer, map *offsets) {
    SCOPED(list) origins = ir_origins_of(pointer);
    each_item(LLVMValueRef, load, &origins) {
        int64_t offset = LLVMIsALoadInst(load)
                             ? ir_offset_from(LLVMGetOperand(load, 0), LLVMGetParam(entry, 0))
                             : -1;
        if (offset <= 0)
            return false;
        map_add(offsets, (void *)offset);
    }
    return true;
}

uintptr_t offset_of_word(unsigned word) {
    return sizeof(launch_header) + word * sizeof(uint64_t);
}

uint64_t words_behind(LLVMValueRef entry, LLVMValueRef access, uint64_t among) {
    if (!among || !ir_is_load_or_store(access) || LLVMIsAtomic(access) || LLVMGetVolatile(access))
        return 0;
    SCOPED(map) offsets = {0};
    if (!trace_to_arguments(entry, ir_address_of(access), &offsets))
        return 0;
    uint64_t found = 0;
    for (; among; among &= among - 1)
        if (map_get(&offsets, (void *)offset_of_word((unsigned)__builtin_ctzll(among))))
            found |= among & -among;
    return (size_t)__builtin_popcountll(found) == offsets.count ? found : 0;
}

bool is_from_header(LLVMValueRef entry, LLVMValueRef pointer) {
    LLVMValueRef load = LLVMIsALoadInst(ir_strip_offsets(pointer));
    return load && (uint64_t)ir_offset_from(LLVMGetOperand(load, 0), LLVMGetParam(entry, 0)) <
                       sizeof(launch_header);
}

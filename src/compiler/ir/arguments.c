#include "compiler/ir/arguments.h"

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
        // By size alone, so that no target's data layout has a say.
        for (slot->alignment = 1; slot->alignment < MAX_ALIGNMENT; slot->alignment *= 2)
            if (slot->size & slot->alignment)
                break;
        slot->offset = round_up(layout.size, slot->alignment);
        layout.size = slot->offset + slot->size;
    }
    return layout;
}

bool trace_to_arguments(LLVMValueRef entry, LLVMValueRef pointer, map *seen, map *offsets) {
    pointer = ir_strip_offsets(pointer);
    if (LLVMIsALoadInst(pointer)) {
        int64_t offset = ir_offset_from(LLVMGetOperand(pointer, 0), LLVMGetParam(entry, 0));
        return offset > 0 && (map_add(offsets, (void *)offset), true);
    }
    if (!LLVMIsAPHINode(pointer) && !LLVMIsASelectInst(pointer))
        return false;
    if (!map_add(seen, pointer))
        return true;
    for (int i = LLVMIsASelectInst(pointer) ? 1 : 0; i < LLVMGetNumOperands(pointer); i++)
        if (!trace_to_arguments(entry, LLVMGetOperand(pointer, (unsigned)i), seen, offsets))
            return false;
    return true;
}

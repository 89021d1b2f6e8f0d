// Finds what the source calls a kernel's arguments, and which types it gives them.
#include "compiler/argument_names.h"

#include "compiler/ir/debug_types.h"

#include <inttypes.h>
#include <limits.h>

typedef struct member_path {
    const char *text;
    LLVMMetadataRef type;
    uint64_t offset; // of the wanted byte, within that type
    bool has_left_library;
} member_path;

// Ferry's algorithms pass their function object as the bytes of a packed<Kernel>.
static LLVMMetadataRef unpack(ir *code, LLVMMetadataRef type) {
    enum { TEMPLATE_PARAMETERS = 8, PARAMETER_TYPE = 1 };
    if (!is_class(type) || !starts_with(debug_name_of(code, type), "packed<") ||
        !is_library_file(code, LLVMDIScopeGetFile(type)))
        return type;
    LLVMMetadataRef parameters = operand_of(code, type, TEMPLATE_PARAMETERS);
    return operand_of(code, operand_of(code, parameters, 0), PARAMETER_TYPE);
}

// A struct that the ABI has split has no parameter of its own, and gets no type.
static LLVMMetadataRef type_of_slot(ir *code, LLVMValueRef kernel, const argument_layout *layout,
                                    size_t index) {
    list parameters = parameters_of(code, kernel);
    LLVMValueRef parameter = parameters.count == layout->count ? parameters.items[index] : NULL;
    LLVMMetadataRef type = parameter ? argument_type(code, parameter) : NULL;
    return bytes_of(type) == layout->slots[index].size ? unpack(code, type) : NULL;
}

// An empty base class shares its offset with another member.
static LLVMMetadataRef member_at(ir *code, LLVMMetadataRef type, uint64_t offset) {
    list members = members_of(code, type);
    LLVMMetadataRef found = NULL;
    uint64_t most = 0;
    each_item(LLVMMetadataRef, member, &members) {
        uint64_t bytes = bytes_of(base_of(code, member));
        if (offset - LLVMDITypeGetOffsetInBits(member) / CHAR_BIT < bytes && bytes >= most) {
            found = member;
            most = bytes;
        }
    }
    return found;
}

static bool enter_member(ir *code, member_path *path) {
    LLVMMetadataRef member = member_at(code, path->type, path->offset);
    if (!member)
        return false;
    const char *name = tag_of(member) == TAG_MEMBER ? debug_name_of(code, member) : "";
    path->text =
        arena_printf(&code->memory, "%s%s%s", path->text, *path->text && *name ? "." : "", name);
    path->offset -= LLVMDITypeGetOffsetInBits(member) / CHAR_BIT;
    path->type = base_of(code, member);
    return true;
}

static bool enter_element(ir *code, member_path *path) {
    path->type = base_of(code, path->type);
    uint64_t bytes = bytes_of(path->type);
    if (!bytes)
        return false;
    path->text = arena_printf(&code->memory, "%s[%" PRIu64 "]", path->text, path->offset / bytes);
    path->offset %= bytes;
    return true;
}

// A library wraps the user's lambda in objects of its own, whose names are left out.
static bool descend(ir *code, member_path *path, bool is_outermost) {
    if (tag_of(path->type) == TAG_ARRAY)
        return enter_element(code, path);
    if (!is_class(path->type))
        return false;
    if (!path->has_left_library && !is_library_file(code, LLVMDIScopeGetFile(path->type))) {
        path->has_left_library = true;
        path->text = is_outermost ? path->text : "";
    }
    return enter_member(code, path);
}

const char *name_member(ir *code, LLVMValueRef kernel, const argument_layout *layout, size_t index,
                        uint64_t offset) {
    member_path path = {layout->slots[index].name, type_of_slot(code, kernel, layout, index),
                        offset, false};
    bool is_outermost = true;
    while (descend(code, &path, is_outermost))
        is_outermost = false;
    return is_outermost || path.offset || !*path.text || is_class(path.type) ? NULL : path.text;
}

static LLVMTypeRef type_read_from(LLVMValueRef variable) {
    each_instruction(next, ir_function_of(variable))
        if (LLVMIsALoadInst(next) && LLVMGetOperand(next, 0) == variable)
            return LLVMTypeOf(next);
    return NULL;
}

static LLVMValueRef parameter_for(LLVMValueRef call, LLVMValueRef argument) {
    LLVMValueRef callee = ir_callee(call);
    for (unsigned i = 0; callee && i < LLVMCountParams(callee); i++)
        if (LLVMGetOperand(call, i) == argument && callee != ir_function_of(call))
            return LLVMGetParam(callee, i);
    return NULL;
}

// Clang stores such a parameter in a variable of 64 bits, and reads that in the source's type.
LLVMTypeRef source_type_of_parameter(const ir *code, LLVMValueRef parameter) {
    enum { MAX_WRAPPERS = 4 };
    for (int depth = 0; depth < MAX_WRAPPERS && parameter && LLVMGetFirstUse(parameter); depth++) {
        LLVMValueRef user = LLVMGetUser(LLVMGetFirstUse(parameter));
        LLVMValueRef variable = LLVMIsAStoreInst(user) ? LLVMGetOperand(user, 1) : NULL;
        if (variable && LLVMIsAAllocaInst(variable) && LLVMGetAllocatedType(variable) == code->i64)
            return type_read_from(variable);
        parameter = parameter_for(user, parameter);
    }
    return NULL;
}

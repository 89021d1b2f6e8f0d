#include "compiler/ir/debug_types.h"

#include <limits.h>
#include <string.h>

list operands_of(ir *code, LLVMMetadataRef node) {
    list found = {0};
    LLVMValueRef value = node ? LLVMMetadataAsValue(code->context, node) : NULL;
    found.count = value ? LLVMGetMDNodeNumOperands(value) : 0;
    found.items = (void **)ir_values(code, found.count);
    if (value)
        LLVMGetMDNodeOperands(value, (LLVMValueRef *)found.items);
    return found;
}

LLVMMetadataRef operand_of(ir *code, LLVMMetadataRef node, size_t index) {
    list all = operands_of(code, node);
    return index < all.count && all.items[index] ? LLVMValueAsMetadata(all.items[index]) : NULL;
}

unsigned tag_of(LLVMMetadataRef type) {
    return type ? LLVMGetDINodeTag(type) : 0;
}

bool is_reference(LLVMMetadataRef type) {
    return tag_of(type) == TAG_REFERENCE || tag_of(type) == TAG_RVALUE_REFERENCE;
}

LLVMMetadataRef base_of(ir *code, LLVMMetadataRef type) {
    do
        type = operand_of(code, type, BASE_TYPE);
    while (type && LLVMGetMetadataKind(type) == LLVMDIDerivedTypeMetadataKind &&
           !LLVMDITypeGetSizeInBits(type) && !is_reference(type));
    return type;
}

uint64_t bytes_of(LLVMMetadataRef type) {
    return type ? LLVMDITypeGetSizeInBits(type) / CHAR_BIT : 0;
}

bool is_named(LLVMMetadataRef type, const char *wanted) {
    size_t length;
    const char *name = LLVMDITypeGetName(type, &length);
    return length == strlen(wanted) && (!length || memcmp(name, wanted, length) == 0);
}

bool is_class(LLVMMetadataRef type) {
    return tag_of(type) == TAG_CLASS || tag_of(type) == TAG_STRUCT || tag_of(type) == TAG_UNION;
}

bool is_closure(LLVMMetadataRef type) {
    return tag_of(type) == TAG_CLASS && is_named(type, "");
}

list members_of(ir *code, LLVMMetadataRef type) {
    list members = {0}, elements = operands_of(code, operand_of(code, type, ELEMENTS));
    each_item(LLVMValueRef, element, &elements) {
        LLVMMetadataRef member = LLVMValueAsMetadata(element);
        if ((tag_of(member) == TAG_MEMBER || tag_of(member) == TAG_INHERITANCE) &&
            !(LLVMDITypeGetFlags(member) &
              (LLVMDIFlagStaticMember | LLVMDIFlagVirtual | LLVMDIFlagArtificial)))
            list_add(&members, member);
    }
    return arena_keep_list(&code->memory, members);
}

list parameters_of(ir *code, LLVMValueRef function) {
    LLVMMetadataRef signature = operand_of(code, LLVMGetSubprogram(function), SIGNATURE);
    list all = operands_of(code, operand_of(code, signature, PARAMETERS));
    // The result comes first.
    return all.count ? (list){all.items + 1, .count = all.count - 1} : all;
}

LLVMMetadataRef argument_type(ir *code, LLVMValueRef parameter) {
    LLVMMetadataRef type = LLVMValueAsMetadata(parameter);
    bool is_alias = LLVMGetMetadataKind(type) == LLVMDIDerivedTypeMetadataKind && !bytes_of(type);
    return is_alias || is_reference(type) ? base_of(code, type) : type;
}

const char *debug_name_of(ir *code, LLVMMetadataRef node) {
    list operands = operands_of(code, node);
    LLVMValueRef name = list_at(&operands, NAME);
    unsigned length = 0;
    const char *text = name ? LLVMGetMDString(name, &length) : "";
    return arena_printf(&code->memory, "%.*s", (int)length, text);
}

const char *debug_file_of(ir *code, LLVMMetadataRef node) {
    LLVMMetadataRef file = LLVMDIScopeGetFile(node);
    unsigned length = 0;
    const char *path = file ? LLVMDIFileGetFilename(file, &length) : "";
    return arena_printf(&code->memory, "%.*s", (int)length, path);
}

bool is_library_file(ir *code, LLVMMetadataRef file) {
    static const char *const folders[] = {"/include/sycl/", "/include/ferry/", "/include/stdpar/",
                                          "/include/c++/", "/usr/include/"};
    unsigned length = 0;
    const char *name = file ? LLVMDIFileGetFilename(file, &length) : "";
    const char *path = arena_printf(&code->memory, "/%.*s", (int)length, name);
    for (size_t i = 0; i < LENGTH(folders); i++)
        if (strstr(path, folders[i]))
            return true;
    return false;
}

void keep_only_lines(const ir *code) {
    ir_run_passes(code->module, "strip-nonlinetable-debuginfo", NULL);
}

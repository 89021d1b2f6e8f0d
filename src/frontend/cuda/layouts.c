// Compares a kernel's arguments between the passes. Libraries give a member another name or type in
// each, such as a half's bits, so only sizes and offsets count. A lambda must be the same in full.
#include "compiler/ir/debug_types.h"
#include "frontend/cuda/cuda.h"

#include <string.h>

typedef struct comparison {
    ir *host, *device;
    map *alike;
} comparison;

static const char *name_type(ir *code, LLVMMetadataRef type) {
    return is_closure(type) ? arena_printf(&code->memory, "the lambda at %s:%u",
                                           debug_file_of(code, type), LLVMDITypeGetLine(type))
                            : arena_printf(&code->memory, "'%s'", debug_name_of(code, type));
}

// The search starts at the member's own position, which pairs bases and other unnamed members.
static LLVMMetadataRef find_member(const list *members, size_t position, const char *name) {
    for (size_t i = 0; i < members->count; i++)
        if (is_named(members->items[(position + i) % members->count], name))
            return members->items[(position + i) % members->count];
    return NULL;
}

static const char *compare_objects(const comparison *both, LLVMMetadataRef own,
                                   LLVMMetadataRef other);

static const char *compare_members(const comparison *both, LLVMMetadataRef own,
                                   LLVMMetadataRef other) {
    ir *host = both->host;
    list members = members_of(host, own), others = members_of(both->device, other);
    const char *difference = NULL;
    for (size_t i = 0; !difference && i < members.count; i++) {
        const char *name = debug_name_of(host, members.items[i]);
        LLVMMetadataRef partner = find_member(&others, i, name);
        if (is_closure(own) && (!partner || members.count != others.count))
            return arena_printf(&host->memory, "%s captures other variables in the device pass",
                                name_type(host, own));
        if (!partner)
            continue;
        difference =
            LLVMDITypeGetOffsetInBits(members.items[i]) != LLVMDITypeGetOffsetInBits(partner) ||
                    LLVMDITypeGetSizeInBits(members.items[i]) != LLVMDITypeGetSizeInBits(partner)
                ? arena_printf(&host->memory,
                               "'%s' of %s has another offset or size in the device pass", name,
                               name_type(host, own))
                : compare_objects(both, base_of(host, members.items[i]),
                                  base_of(both->device, partner));
    }
    return difference;
}

static const char *compare_objects(const comparison *both, LLVMMetadataRef own,
                                   LLVMMetadataRef other) {
    ir *host = both->host;
    if (tag_of(own) == TAG_ARRAY && tag_of(other) == TAG_ARRAY)
        return compare_objects(both, base_of(host, own), base_of(both->device, other));
    if (!is_class(own) || !is_class(other) || map_get(both->alike, own) == other)
        return NULL;
    map_put(both->alike, own, other);
    if (is_closure(own) && strcmp(name_type(host, own), name_type(both->device, other)) != 0)
        return arena_printf(&host->memory, "the device pass takes %s for %s", name_type(host, own),
                            name_type(both->device, other));
    if (is_closure(own) && !members_of(host, own).count && members_of(both->device, other).count)
        return arena_printf(&host->memory, "%s captures nothing on the host", name_type(host, own));
    const char *difference = compare_members(both, own, other);
    return difference || bytes_of(own) == bytes_of(other)
               ? difference
               : arena_printf(&host->memory, "%s has another size in the device pass",
                              name_type(host, own));
}

// Typedefs and qualifiers have no size.
static LLVMMetadataRef parameter_type(ir *code, LLVMValueRef parameter) {
    LLVMMetadataRef type = LLVMValueAsMetadata(parameter);
    return bytes_of(type) ? type : base_of(code, type);
}

const char *compare_parameters(extraction *device, LLVMValueRef stub, LLVMValueRef kernel,
                               map *alike) {
    comparison both = {&device->host->code, &device->code, alike};
    list own = parameters_of(both.host, stub), others = parameters_of(both.device, kernel);
    const char *difference = NULL;
    for (size_t i = 0; !difference && list_at(&own, i) && list_at(&others, i); i++)
        difference = compare_objects(&both, parameter_type(both.host, own.items[i]),
                                     parameter_type(both.device, others.items[i]));
    return difference;
}

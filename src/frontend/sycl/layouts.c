// Compares a kernel's arguments between the passes, member by member. Names count, since two
// captures of one type could otherwise change places unnoticed. Pointers are not followed.
#include "compiler/ir/debug_types.h"
#include "frontend/sycl/sycl.h"

#include <string.h>

typedef struct comparison {
    ir *host, *device;
    map *alike;
} comparison;

static const char *describe_type(ir *code, LLVMMetadataRef type) {
    if (is_closure(type))
        return arena_printf(&code->memory, "the lambda at %s:%u", debug_file_of(code, type),
                            LLVMDITypeGetLine(type));
    return arena_printf(&code->memory, "'%s'", debug_name_of(code, type));
}

static const char *list_names(ir *code, const list *members) {
    SCOPED(buffer) names = {0};
    each_item(LLVMMetadataRef, member, members)
        buffer_printf(&names, "%s%s", names.size ? ", " : "",
                      is_named(member, "") ? "a base or unnamed member"
                                           : debug_name_of(code, member));
    return arena_printf(&code->memory, "{%s}", buffer_text(&names));
}

// A class is compared by its members, and any other type must be the same in both passes.
static bool are_of_one_kind(const comparison *both, LLVMMetadataRef own, LLVMMetadataRef other) {
    if (is_class(own) || is_class(other))
        return is_class(own) && is_class(other);
    if (tag_of(own) != tag_of(other) || bytes_of(own) != bytes_of(other))
        return false;
    return strcmp(debug_name_of(both->host, own), debug_name_of(both->device, other)) == 0;
}

static const char *compare_types(const comparison *both, LLVMMetadataRef own, LLVMMetadataRef other,
                                 const char *subject);

static const char *compare_member(const comparison *both, LLVMMetadataRef type, LLVMMetadataRef own,
                                  LLVMMetadataRef other) {
    ir *host = both->host;
    const char *subject = arena_printf(&host->memory, "'%s' of %s", debug_name_of(host, own),
                                       describe_type(host, type));
    const char *inner =
        compare_types(both, base_of(host, own), base_of(both->device, other), subject);
    if (inner || (LLVMDITypeGetOffsetInBits(own) == LLVMDITypeGetOffsetInBits(other) &&
                  LLVMDITypeGetSizeInBits(own) == LLVMDITypeGetSizeInBits(other)))
        return inner;
    return arena_printf(&host->memory, "%s has another offset or size in the device pass", subject);
}

static const char *compare_classes(const comparison *both, LLVMMetadataRef own,
                                   LLVMMetadataRef other) {
    ir *host = both->host;
    list members = members_of(host, own), others = members_of(both->device, other);
    const char *names = list_names(host, &members),
               *other_names = list_names(both->device, &others);
    if (strcmp(names, other_names) != 0)
        return arena_printf(&host->memory, "%s %s %s on the host, but %s in the device pass",
                            describe_type(host, own), is_closure(own) ? "captures" : "holds", names,
                            other_names);
    for (size_t i = 0; i < members.count; i++) {
        const char *difference = compare_member(both, own, members.items[i], others.items[i]);
        if (difference)
            return difference;
    }
    if (bytes_of(own) != bytes_of(other))
        return arena_printf(&host->memory, "%s has another size in the device pass",
                            describe_type(host, own));
    return NULL;
}

static const char *compare_types(const comparison *both, LLVMMetadataRef own, LLVMMetadataRef other,
                                 const char *subject) {
    if (!are_of_one_kind(both, own, other))
        return arena_printf(&both->host->memory, "%s has another type in the device pass", subject);
    if (tag_of(own) == TAG_ARRAY)
        return compare_types(both, base_of(both->host, own), base_of(both->device, other), subject);
    if (!is_class(own) || map_get(both->alike, own) == other)
        return NULL;
    map_put(both->alike, own, other);
    return compare_classes(both, own, other);
}

// Kernels that match have the same mangled parameters, so they have equally many.
const char *compare_arguments(ir passes[PASS_COUNT], const LLVMValueRef kernels[PASS_COUNT],
                              map *alike) {
    comparison both = {&passes[HOST_PASS], &passes[DEVICE_PASS], alike};
    list own = parameters_of(both.host, kernels[HOST_PASS]),
         others = parameters_of(both.device, kernels[DEVICE_PASS]);
    const char *difference = NULL;
    for (size_t i = 0; !difference && list_at(&own, i) && list_at(&others, i); i++)
        difference = compare_types(&both, argument_type(both.host, own.items[i]),
                                   argument_type(both.device, others.items[i]), "a parameter");
    return difference;
}

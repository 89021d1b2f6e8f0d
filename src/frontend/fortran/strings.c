// Finds the `character` variables that flang makes `firstprivate` in each target region.
#include "frontend/fortran/directives.h"
#include "frontend/fortran/fortran.h"

#include <string.h>

// A string is an array of characters, or a pair of an address and a length.
static bool may_be_string(LLVMTypeRef type) {
    if (LLVMGetTypeKind(type) == LLVMArrayTypeKind)
        return LLVMGetTypeKind(LLVMGetElementType(type)) == LLVMIntegerTypeKind;
    return LLVMGetTypeKind(type) == LLVMStructTypeKind && LLVMCountStructElementTypes(type) == 2 &&
           LLVMGetTypeKind(LLVMStructGetTypeAtIndex(type, 0)) == LLVMPointerTypeKind;
}

bool may_privatize_strings(span bitcode) {
    ir host = ir_read(bitcode);
    bool found = false;
    each_definition(function, host.module)
        if (starts_with(ir_name(function), REGION_PREFIX))
            each_instruction(next, function)
                found |= LLVMIsAAllocaInst(next) && starts_with(ir_name(next), "omp.private") &&
                         may_be_string(LLVMGetAllocatedType(next));
    ir_close(&host);
    return found;
}

// An operation's location follows the brace that ends it, which is indented as its first line is.
static const char *location_of(const char *line) {
    size_t indent = strspn(line, " ");
    for (; (line = strchr(line, '\n')); line++)
        if (strspn(line + 1, " ") == indent && line[1 + indent] == '}')
            return strchr(line, '"');
    return NULL;
}

// A privatizer's name has the form @_QFscopeEname_firstprivate_type.
static void note_region(const char *line, buffer *notes) {
    static const char middle[] = "_firstprivate_";
    const char *end = line + strcspn(line, "\n"), *place = location_of(line);
    for (const char *next = line;
         place && (next = memmem(next, (size_t)(end - next), middle, strlen(middle))); next++) {
        const char *type = next + strlen(middle), *name = memrchr(line, 'E', (size_t)(next - line));
        if (name && (starts_with(type, "boxchar_") || (*type == 'c' && strspn(type + 1, "12368"))))
            buffer_printf(notes, "%.*s: " STRING_NOTE "%.*s\n",
                          (int)(strchr(strchr(place + 1, '"') + 2, ':') - place), place,
                          (int)(next - name - 1), name + 1);
    }
}

void note_private_strings(const char *hlfir, buffer *notes) {
    for (const char *line = hlfir; (line = strchr(line, '\n'));) {
        line++;
        if (starts_with(line + strspn(line, " "), "omp.target "))
            note_region(line, notes);
    }
}

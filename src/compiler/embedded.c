#include "compiler/embedded.h"

#include "format/abi.h"
#include "support/tool.h"

#include <llvm-c/Core.h>
#include <llvm-c/Object.h>
#include <stdlib.h>
#include <string.h>

static bool read_section(const char *path, buffer *bytes) {
    LLVMMemoryBufferRef file;
    char *message = NULL;
    if (LLVMCreateMemoryBufferWithContentsOfFile(path, &file, &message))
        die("cannot read '%s': %s", path, message);
    LLVMBinaryRef binary = LLVMCreateBinary(file, NULL, &message);
    bool is_elf = binary && LLVMBinaryGetType(binary) == LLVMBinaryTypeELF64L;
    LLVMSectionIteratorRef section = is_elf ? LLVMObjectFileCopySectionIterator(binary) : NULL;
    for (; section && !LLVMObjectFileIsSectionIteratorAtEnd(binary, section);
         LLVMMoveToNextSection(section)) {
        const char *name = LLVMGetSectionName(section);
        if (name && strcmp(name, UNIT_SECTION) == 0)
            buffer_append(bytes, LLVMGetSectionContents(section), LLVMGetSectionSize(section));
    }
    LLVMDisposeSectionIterator(section);
    LLVMDisposeBinary(binary);
    LLVMDisposeMessage(message);
    LLVMDisposeMemoryBuffer(file);
    return is_elf;
}

bool embedded_read(const char *path, embedded_code *code) {
    *code = (embedded_code){0};
    if (!read_section(path, &code->bytes))
        return false;
    buffer units = {0};
    for (span rest = buffer_span(&code->bytes); rest.size;) {
        // Linkers and AddressSanitizer pad between units with zeros.
        if (rest.data[0] == 0) {
            rest = (span){rest.data + 1, rest.size - 1};
            continue;
        }
        unit next;
        const char *problem = unit_read(&rest, &next);
        if (problem)
            die("cannot read the device code in '%s': %s", path, problem);
        buffer_append(&units, &next, sizeof next);
        if (units.failed || !symbols_add(&code->symbols, &next))
            die("out of memory");
    }
    if (code->bytes.failed)
        die("out of memory");
    code->units = (void *)units.data;
    code->count = units.size / sizeof(unit);
    return true;
}

void embedded_free(embedded_code *code) {
    symbols_free(&code->symbols);
    for (size_t i = 0; i < code->count; i++)
        unit_free(&code->units[i]);
    free(code->units);
    buffer_free(&code->bytes);
}

#include "compiler/embedded.h"

#include "format/hosts.h"
#include "format/names.h"
#include "support/tool.h"

#include <ar.h>
#include <elf.h>
#include <llvm-c/Core.h>
#include <llvm-c/Object.h>
#include <stdlib.h>
#include <string.h>

static file_kind read_section(const char *path, span file, const char *wanted, buffer *bytes);

// LLVM's C API cannot open an archive's members, so this parses their 2-byte-aligned headers.
static void read_members(const char *path, span archive, const char *wanted, buffer *bytes) {
    if (memcmp(archive.data, ARMAG, SARMAG) != 0)
        die("'%s' is a thin archive, which holds no code\n  Name one of its members.", path);
    for (size_t at = SARMAG; at + sizeof(struct ar_hdr) <= archive.size;) {
        char digits[sizeof((struct ar_hdr){0}.ar_size) + 1] = "";
        memcpy(digits, archive.data + at + offsetof(struct ar_hdr, ar_size), sizeof digits - 1);
        size_t size = strtoul(digits, NULL, 10);
        at += sizeof(struct ar_hdr);
        if (size > archive.size - at)
            die("cannot read the archive '%s': it is cut short", path);
        read_section(path, (span){archive.data + at, size}, wanted, bytes);
        at += round_up(size, 2);
    }
}

// Device code has the layouts and the calling convention of its host.
static void refuse_other_hosts(const char *path, unsigned machine) {
    const host_info *own = &host_infos[program_host];
    for (const host_info *other = host_infos; other < host_infos + HOST_KIND_COUNT; other++)
        if (other != own && other->elf_machine == machine)
            die("'%s' was built for %s hosts, not for %s\n"
                "  Use Ferry on such a host, or build it again.",
                path, other->name, own->name);
}

static file_kind read_section(const char *path, span file, const char *wanted, buffer *bytes) {
    LLVMMemoryBufferRef view =
        LLVMCreateMemoryBufferWithMemoryRange((const char *)file.data, file.size, path, false);
    char *message = NULL;
    LLVMBinaryRef binary = LLVMCreateBinary(view, NULL, &message);
    bool is_elf = binary && LLVMBinaryGetType(binary) == LLVMBinaryTypeELF64L,
         is_archive = binary && LLVMBinaryGetType(binary) == LLVMBinaryTypeArchive;
    LLVMSectionIteratorRef section = is_elf ? LLVMObjectFileCopySectionIterator(binary) : NULL;
    for (; section && !LLVMObjectFileIsSectionIteratorAtEnd(binary, section);
         LLVMMoveToNextSection(section)) {
        const char *name = LLVMGetSectionName(section);
        if (name && strcmp(name, wanted) == 0)
            buffer_append(bytes, LLVMGetSectionContents(section), LLVMGetSectionSize(section));
    }
    if (is_archive)
        read_members(path, file, wanted, bytes);
    Elf64_Ehdr header = {.e_type = ET_REL};
    if (is_elf)
        memcpy(&header, file.data, sizeof header);
    refuse_other_hosts(path, header.e_machine);
    LLVMDisposeSectionIterator(section);
    LLVMDisposeBinary(binary);
    LLVMDisposeMessage(message);
    LLVMDisposeMemoryBuffer(view);
    return header.e_type != ET_REL ? FILE_LINKED
           : is_elf || is_archive  ? FILE_UNLINKED
                                   : FILE_OTHER;
}

file_kind embedded_read_section(const char *path, const char *wanted, buffer *bytes) {
    LLVMMemoryBufferRef file;
    char *message = NULL;
    if (LLVMCreateMemoryBufferWithContentsOfFile(path, &file, &message))
        die("cannot read '%s': %s", path, message);
    span contents = {(const uint8_t *)LLVMGetBufferStart(file), LLVMGetBufferSize(file)};
    file_kind kind = read_section(path, contents, wanted, bytes);
    LLVMDisposeMemoryBuffer(file);
    return kind;
}

bool embedded_read(const char *path, embedded_code *code) {
    *code = (embedded_code){0};
    file_kind kind = embedded_read_section(path, UNIT_SECTION, &code->bytes);
    if (kind == FILE_OTHER)
        return false;
    code->is_linked = kind == FILE_LINKED;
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
    each_item(embedded_code *, library, &code->libraries) {
        embedded_free(library);
        free(library);
    }
    list_free(&code->libraries);
    symbols_free(&code->symbols);
    for (size_t i = 0; i < code->count; i++)
        unit_free(&code->units[i]);
    free(code->units);
    buffer_free(&code->bytes);
}

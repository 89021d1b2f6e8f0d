#include "runtime/base/objects.h"

#include "support/bytes.h"

#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>

static object_range range_of(uintptr_t base, const Elf64_Phdr *segments, size_t count) {
    object_range range = {UINTPTR_MAX, 0};
    for (const Elf64_Phdr *next = segments; next < segments + count; next++)
        if (next->p_type == PT_LOAD)
            range = (object_range){smaller(range.begin, base + next->p_vaddr),
                                   larger(range.end, base + next->p_vaddr + next->p_memsz)};
    return range;
}

bool is_in_executable(uintptr_t address) {
    const Elf64_Phdr *segments = (const void *)getauxval(AT_PHDR);
    return object_holds(range_of(_r_debug.r_map->l_addr, segments, getauxval(AT_PHNUM)), address);
}

bool is_in_loader(uintptr_t address) {
    uintptr_t base = _r_debug.r_ldbase;
    const Elf64_Ehdr *header = (const void *)base;
    return object_holds(range_of(base, (const void *)(base + header->e_phoff), header->e_phnum),
                        address);
}

// A line starts with the mapping's range, and its first slash starts the path.
static bool read_mapped_path(uintptr_t address, char path[PATH_MAX]) {
    buffer maps = {0};
    char *rest = buffer_read_path(&maps, "/proc/thread-self/maps") ? (char *)maps.data : NULL;
    *path = 0;
    for (char *line, *end; !*path && (line = strsep(&rest, "\n")) && *line;) {
        uintptr_t begin = strtoull(line, &end, 16);
        const char *name = strchr(line, '/');
        if (name && object_holds((object_range){begin, strtoull(end + 1, NULL, 16)}, address))
            snprintf(path, PATH_MAX, "%s", name);
    }
    buffer_free(&maps);
    return *path;
}

bool object_path(uintptr_t address, char path[PATH_MAX]) {
    if (!is_in_executable(address))
        return read_mapped_path(address, path);
    snprintf(path, PATH_MAX, "/proc/thread-self/exe");
    return true;
}

// The range starts out as the address, and is widened to the object that holds it.
static int widen_to_object(struct dl_phdr_info *object, size_t size, void *context) {
    (void)size;
    object_range *found = context,
                 range = range_of(object->dlpi_addr, object->dlpi_phdr, object->dlpi_phnum);
    bool holds = object_holds(range, found->begin);
    if (holds)
        *found = range;
    return holds;
}

object_range object_around(uintptr_t address) {
    object_range found = {address, address};
    dl_iterate_phdr(widen_to_object, &found);
    return found;
}

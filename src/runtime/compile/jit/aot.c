// Finds the AOT images in the file of a program.
#include "runtime/base/keyed_locks.h"
#include "runtime/base/objects.h"
#include "runtime/compile/jit/kernel.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static span part_of(span file, uint64_t offset, uint64_t bytes) {
    return offset <= file.size && bytes <= file.size - offset ? (span){file.data + offset, bytes}
                                                              : (span){0};
}

static Elf64_Shdr section_at(span file, const Elf64_Ehdr *header, uint64_t index) {
    Elf64_Shdr section = {0};
    span entry = part_of(file, header->e_shoff + index * sizeof section, sizeof section);
    if (entry.size)
        memcpy(&section, entry.data, sizeof section);
    return section;
}

static span find_section(span file) {
    if (file.size < sizeof(Elf64_Ehdr))
        return (span){0};
    const Elf64_Ehdr *header = (const void *)file.data;
    uint64_t names = section_at(file, header, header->e_shstrndx).sh_offset;
    for (unsigned i = 0; i < header->e_shnum; i++) {
        Elf64_Shdr section = section_at(file, header, i);
        span name = part_of(file, names + section.sh_name, sizeof AOT_SECTION);
        if (name.size && memcmp(name.data, AOT_SECTION, name.size) == 0)
            return part_of(file, section.sh_offset, section.sh_size);
    }
    return (span){0};
}

// The dynamic loader does not map the section, since it is added after the link. If the file has
// been replaced since, its images have other source hashes and are never chosen.
static void read_images(jit_program *owner) {
    char path[PATH_MAX];
    if (!object_path((uintptr_t)owner->library, path))
        return;
    int file = open(path, O_RDONLY | O_CLOEXEC);
    struct stat status;
    if (file < 0) {
        LOG("cannot look for images in '%s': %s", path, strerror(errno));
        return;
    }
    size_t size = fstat(file, &status) == 0 ? (size_t)status.st_size : 0;
    void *mapped = size ? mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0) : MAP_FAILED;
    close(file);
    if (mapped == MAP_FAILED)
        return;
    span section = find_section((span){mapped, size});
    if (section.size) {
        buffer_append(&owner->aot_bytes, section.data, section.size);
        span bytes = buffer_span(&owner->aot_bytes);
        const char *problem = aot_read(&bytes, &owner->aot);
        if (problem)
            LOG("the images in '%s' are of no use: %s", path, problem);
    }
    munmap(mapped, size);
}

const aot_image *aot_find(jit_program *owner, const request *wanted) {
    keyed_lock key = {.subject = &owner->aot, .is_exclusive = true, .holds_up_fork = true};
    keyed_lock_take(&key);
    if (!owner->has_read_aot)
        read_images(owner);
    owner->has_read_aot = true;
    keyed_lock_release(&key);
    return aot_choose(owner->aot, wanted);
}

#include "runtime/devices/common/drivers.h"

#include "runtime/base/driver_forks.h"
#include "runtime/base/lifecycle.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

// The error is that of the first name, unless a later library exists and fails to load.
ferry_status load_driver(const char *what, const char *const *libraries, const entry_point *entries,
                         size_t count, void *table) {
    void *library = NULL;
    for (const char *const *name = libraries; *name && !library; name++)
        library = dlopen(*name, RTLD_NOW | RTLD_NOLOAD);
    for (const char *const *name = libraries; *name && !library; name++) {
        library = dlopen(*name, RTLD_NOW);
        const char *problem = library ? NULL : dlerror();
        if (problem && (name == libraries || !starts_with(problem, *name)))
            set_error("no %s: %s", what, problem);
    }
    if (!library)
        return FERRY_ERROR_NO_DEVICE;
    for (const entry_point *entry = entries; entry < entries + count; entry++) {
        void *function = dlsym(library, entry->symbol);
        if (!function && !entry->is_optional)
            return fail(FERRY_ERROR_NO_DEVICE, "the driver lacks %s", entry->symbol);
        memcpy((char *)table + entry->offset, (const void *)&function, sizeof function);
    }
    return FERRY_OK;
}

bool has_driver(const device *self) {
    return !self->is_inherited && !self->has_shut_down;
}

ferry_status require_driver(const device *self) {
    if (self->has_shut_down)
        return fail(FERRY_ERROR_NO_DEVICE,
                    "the %s driver has shut down, since the process is exiting",
                    self->back_end->info->name);
    if (self->is_inherited)
        return fail(
            FERRY_ERROR_NO_DEVICE,
            "%s does not work in a child that was forked after its parent had started the driver",
            self->id);
    return FERRY_OK;
}

// These are the DT_FINI_ARRAYSZ entries of the drivers' dynamic sections.
static struct {
    Elf64_Dyn *sizes[MAX_DEVICES];
    size_t count;
} destructors;

static void note_destructors(const void *function) {
    void *object;
    if (destructors.count == MAX_DEVICES ||
        !dladdr1(function, &(Dl_info){0}, &object, RTLD_DL_LINKMAP))
        return;
    Elf64_Dyn *entry = ((struct link_map *)object)->l_ld;
    while (entry->d_tag != DT_NULL && entry->d_tag != DT_FINI_ARRAYSZ)
        entry++;
    if (entry->d_tag != DT_NULL)
        destructors.sizes[destructors.count++] = entry;
}

void note_driver_library(const void *function) {
    note_destructors(function);
    driver_forks_allow(function);
}

// The dynamic loader reads those sizes only at exit, so zeroing them skips the destructors.
static void drop_driver_destructors(void) {
    uintptr_t page_bytes = (uintptr_t)getpagesize();
    for (size_t i = 0; i < destructors.count; i++) {
        Elf64_Xword *size = &destructors.sizes[i]->d_un.d_val;
        if (mprotect((void *)((uintptr_t)size & -page_bytes), page_bytes, PROT_READ | PROT_WRITE) ==
            0)
            *size = 0;
    }
}
LIFECYCLE_HOOK(AFTER_FORK_IN_CHILD, drop_driver_destructors);

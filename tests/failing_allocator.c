// Preloaded, this lets the allocation fail whose number FAILING_ALLOCATION gives, of those that
// libferry makes by itself or through the C library.
#include <errno.h>
#include <execinfo.h>
#include <link.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

void *__libc_malloc(size_t bytes);
void *__libc_calloc(size_t count, size_t bytes);
void *__libc_realloc(void *memory, size_t bytes);
void *__libc_memalign(size_t alignment, size_t bytes);
int __cxa_thread_atexit_impl(void (*destroy)(void *), void *object, void *library);

static __attribute__((tls_model("initial-exec"))) _Thread_local bool is_looking;

// Replaces an address by the name of the object that holds it.
static int name_object(struct dl_phdr_info *object, size_t size, void *address) {
    (void)size;
    uintptr_t offset = *(uintptr_t *)address - object->dlpi_addr;
    for (const Elf64_Phdr *next = object->dlpi_phdr; next < object->dlpi_phdr + object->dlpi_phnum;
         next++)
        if (next->p_type == PT_LOAD && offset - next->p_vaddr < next->p_memsz) {
            *(const char **)address = object->dlpi_name;
            return true;
        }
    return false;
}

static bool is_for_libferry(void) {
    void *callers[12];
    for (int i = 0, count = backtrace(callers, 12); i < count; i++) {
        // glibc aborts by design if this short function finds no memory.
        if ((uintptr_t)callers[i] - (uintptr_t)__cxa_thread_atexit_impl < 256)
            return false;
        const char *name = dl_iterate_phdr(name_object, (void *)&callers[i]) ? callers[i] : "";
        if (!strstr(name, "/failing.so") && !strstr(name, "/libc.so"))
            return strstr(name, "/libferry.so");
    }
    return false;
}

static bool fails(void) {
    static atomic_long count;
    const char *wanted = getenv("FAILING_ALLOCATION");
    if (is_looking || !wanted)
        return false;
    is_looking = true;
    bool is_due = is_for_libferry() && ++count == strtol(wanted, NULL, 10);
    is_looking = false;
    static const char note[] = "an allocation fails\n";
    if (is_due && write(STDERR_FILENO, note, sizeof note - 1) > 0)
        errno = ENOMEM;
    return is_due;
}

// The compiler, a child, is not under test.
__attribute__((constructor)) static void spare_children(void) {
    unsetenv("LD_PRELOAD");
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the library's are reserved
void *malloc(size_t bytes) {
    return fails() ? NULL : __libc_malloc(bytes);
}

void *calloc(size_t count, size_t bytes) {
    return fails() ? NULL : __libc_calloc(count, bytes);
}

void *realloc(void *memory, size_t bytes) {
    return fails() ? NULL : __libc_realloc(memory, bytes);
}

void *aligned_alloc(size_t alignment, size_t bytes) {
    return fails() ? NULL : __libc_memalign(alignment, bytes);
}

int posix_memalign(void **memory, size_t alignment, size_t bytes) {
    *memory = aligned_alloc(alignment, bytes);
    return *memory ? 0 : ENOMEM;
}

void *mmap(void *start, size_t bytes, int protection, int flags, int file, off_t offset) {
    return fails() ? MAP_FAILED
                   : (void *)syscall(SYS_mmap, start, bytes, protection, flags, file, offset);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

#include "runtime/api/openmp/libomp.h"

#include "runtime/api/openmp/errors.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

// This is libomp's kmp_task_t, with `work` added.
typedef struct task {
    void *argument;
    void *libomp_fields[4];
    void (*work)(void *argument);
} task;

enum { TASK_IS_TIED = 1 };

static const source_location nowhere = {.text = ";unknown;unknown;0;0;;"};

// Debian gives the library a name of its own. One that the program has loaded comes first, and then
// the one that this install links programs to.
static void *open_libomp(void) {
    static const char *const names[] = {FERRY_LIBOMP, "libomp.so", "libomp.so.5"};
    void *library = NULL;
    for (size_t i = 0; i < 2 * LENGTH(names) && !library; i++)
        library =
            dlopen(names[i % LENGTH(names)], RTLD_LAZY | (i < LENGTH(names) ? RTLD_NOLOAD : 0));
    return library;
}

uintptr_t from_libomp(const char *name) {
    static void *_Atomic library;
    if (!library)
        library = open_libomp();
    if (!library)
        terminate("OpenMP needs LLVM's libomp: %s", dlerror());
    void *function = dlsym(library, name);
    if (!function)
        terminate("this libomp is too old: %s\n  Put that of a newer LLVM on LD_LIBRARY_PATH.",
                  dlerror());
    return (uintptr_t)function;
}

void wait_for_dependences(const source_location *where, int32_t thread, int32_t count,
                          const dependence *list) {
    typedef void waiter(const source_location *, int32_t, int32_t, const dependence *, int32_t,
                        const dependence *, int32_t has_nowait);
    if (count > 0)
        ((waiter *)from_libomp("__kmpc_omp_taskwait_deps_51"))(where, thread, count, list, 0, NULL,
                                                               false);
}

static int32_t run_task(int32_t thread, task *ready) {
    (void)thread;
    ready->work(ready->argument);
    return 0;
}

void start_task(void (*work)(void *argument), const void *argument, size_t bytes, int count,
                const omp_depend_t *objects) {
    typedef int32_t namer(const source_location *);
    typedef task *allocator(const source_location *, int32_t, int32_t flags, size_t task_bytes,
                            size_t shared_bytes, int32_t (*)(int32_t, task *), int64_t device);
    typedef int32_t submitter(const source_location *, int32_t, task *, int32_t, dependence *,
                              int32_t, dependence *);
    int32_t thread = ((namer *)from_libomp("__kmpc_global_thread_num"))(&nowhere);
    task *created = ((allocator *)from_libomp("__kmpc_omp_target_task_alloc"))(
        &nowhere, thread, TASK_IS_TIED, sizeof(task), bytes, run_task, DEFAULT_DEVICE);
    created->work = work;
    memcpy(created->argument, argument, bytes);
    dependence *list = host_memory(((size_t)count + 1) * sizeof *list);
    for (int i = 0; i < count; i++)
        list[i] = *(const dependence *)objects[i];
    ((submitter *)from_libomp("__kmpc_omp_task_with_deps"))(&nowhere, thread, created, count, list,
                                                            0, NULL);
    free(list);
}

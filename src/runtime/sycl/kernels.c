// The SYCL kernels of the open programs, for kernel bundles.
#include "runtime/sycl/sycl.h"

// Under LOCK_PROGRAMS.
static closure_table *tables;

EXPORT void ferry_register_closures_(closure_table *table) {
    lock(LOCK_PROGRAMS);
    table->next = tables;
    tables = table;
    unlock(LOCK_PROGRAMS);
}

EXPORT void ferry_unregister_closures_(closure_table *table) {
    lock(LOCK_PROGRAMS);
    closure_table **link = &tables;
    while (*link != table)
        link = &(*link)->next;
    *link = table->next;
    unlock(LOCK_PROGRAMS);
}

size_t ferry_sycl_kernels(const ferry_sycl_kernel **into, size_t room) {
    size_t count = 0;
    lock(LOCK_PROGRAMS);
    for (const closure_table *table = tables; table; table = table->next)
        for (size_t i = 0; i < table->count; i++, count++)
            if (count < room)
                into[count] = &table->kernels[i];
    unlock(LOCK_PROGRAMS);
    return count;
}

ferry_status ferry_sycl_build(const ferry_sycl_kernel *source, const ferry_device *chosen) {
    launch_header header;
    launch_plan plan;
    TRY(device_open(device_of(chosen)));
    return launch_choose(device_of(chosen), &(ferry_shape){{1, 1, 1}, {1, 1, 1}, 0}, source->handle,
                         &header, &plan);
}

#include "runtime/core/residency.h"

#include "runtime/compile/autotune/autotune.h"
#include "runtime/devices/common/driver_calls.h"

bool can_cooperate(const device *target) {
    return extras_of(target)->read_usage || target->back_end->is_built_in;
}

uint32_t threads_per_unit(const device *target) {
    return (uint32_t)target->info.max_group_size * (extras_of(target)->read_usage ? 2 : 1);
}

ferry_status residency_find(kernel_handle *handle, device *target, known_values known,
                            const variant **code) {
    TRY(kernels_find(handle, target, known, UINT64_MAX, code));
    return (*code)->module ? FERRY_OK : autotune_load_general(code);
}

ferry_status residency_measure(device *target, const variant *code, uint32_t threads,
                               size_t local_bytes, kernel_usage *usage) {
    size_t room = target->info.local_memory_bytes, fixed = code ? code->traits.local_bytes : 0;
    *usage = (kernel_usage){0};
    if (local_bytes > room || fixed > room - local_bytes)
        return FERRY_OK;
    if (code && extras_of(target)->read_usage)
        return DRIVER_CALL(target, extras->read_usage, target, code->module, threads,
                           (uint32_t)local_bytes, usage);
    usage->resident_groups =
        (int)smaller(smaller(BLOCKS_PER_UNIT, room / larger(fixed + local_bytes, 1)),
                     threads_per_unit(target) / round_up(threads, WARP_SIZE));
    return FERRY_OK;
}

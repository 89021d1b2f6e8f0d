#include "runtime/devices/spirv/kernels.h"

#include "runtime/devices/common/driver_calls.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WIDEST_LANES = 64, LOG_BYTES = 1200 };

void spirv_describe(device *found, const char *target) {
    ferry_device *info = &found->info;
    snprintf(found->target, sizeof found->target, "%s", target);
    uint32_t usual = processor_named(found->target)->lanes;
    info->subgroup_sizes = 1 | (info->subgroup_sizes & (2 * WIDEST_LANES - 1));
    info->subgroup_size =
        info->subgroup_sizes & usual ? usual : 1U << (31 - __builtin_clz(info->subgroup_sizes));
    info->max_group_size = smaller(info->max_group_size, MAX_GROUP_SIZE);
}

static ferry_status place_data(device *self, const image *compiled, void *const *addresses,
                               spirv_kernel *kernel) {
    const image_data *data = &compiled->data;
    TRY(self->back_end->allocate(self, MEMORY_DEVICE, data->bytes + data->alignment,
                                 &kernel->allocation));
    kernel->data = (void *)round_up((uintptr_t)kernel->allocation, data->alignment);
    buffer start = {0};
    buffer_append(&start, data->start.data, data->start.size);
    if (start.failed)
        return out_of_host_memory();
    for (reader places = {.rest = data->pointers}; places.rest.size && !places.failed;) {
        uint8_t *place = start.data + take_number(&places);
        uintptr_t pointer;
        memcpy(&pointer, place, sizeof pointer);
        pointer += (uintptr_t)kernel->data;
        memcpy(place, &pointer, sizeof pointer);
    }
    if (addresses)
        memcpy(start.data, (const void *)addresses, compiled->variable_count * sizeof *addresses);
    ferry_status status = driver_initialize(self, kernel->data, buffer_span(&start), data->bytes);
    buffer_free(&start);
    return status;
}

ferry_status spirv_load(device *self, const image *compiled, void *const *addresses,
                        void **loaded) {
    TRY(require_driver(self));
    spirv_kernel *kernel = *loaded = malloc(sizeof *kernel);
    if (!kernel)
        return out_of_host_memory();
    *kernel = (spirv_kernel){.is_cooperative = compiled->traits.cooperative,
                             .takes_local_memory = compiled->traits.takes_local_memory,
                             .item_bytes = compiled->traits.item_bytes,
                             .lock = PTHREAD_MUTEX_INITIALIZER};
    if (compiled->data.bytes)
        TRY(place_data(self, compiled, addresses, kernel));
    return vendor_of(self)->build(self, compiled, kernel);
}

void spirv_unload(device *self, void *loaded) {
    spirv_kernel *kernel = loaded;
    if (has_driver(self))
        vendor_of(self)->destroy(self, kernel);
    spirv_free_staging(self, kernel);
    if (kernel->allocation)
        self->back_end->release(self, MEMORY_DEVICE, kernel->allocation, 0);
    free(kernel);
}

void spirv_explain_build(const image *compiled, char *log) {
    set_error("the driver cannot build '%s': %s\n%.*s", compiled->entry, last_error(), LOG_BYTES,
              log ? log : "");
    free(log);
}

ferry_status spirv_status(const spirv_error *known, size_t count, int32_t code,
                          const char *function) {
    if (code == 0)
        return FERRY_OK;
    for (const spirv_error *next = known; next < known + count; next++)
        if (next->code == code)
            return fail(next->status, "%s from %s", next->name, function);
    // OpenCL lists its errors as negative numbers, and Level Zero in hexadecimal.
    return code < 0 ? fail(FERRY_ERROR_DRIVER, "error %d from %s", code, function)
                    : fail(FERRY_ERROR_DRIVER, "error %#x from %s", (unsigned)code, function);
}

// A cooperative kernel's group is flattened to one dimension, so that its sub-groups are the same
// as on other devices. Local memory gets at least one byte, since no driver accepts zero.
static spirv_launch plan_of(const launch *work) {
    spirv_kernel *kernel = work->module;
    const uint32_t *size = work->group_size;
    bool is_flat = kernel->is_cooperative;
    return (spirv_launch){{{round_up(work->args_bytes, sizeof(uint64_t)), work->args, false},
                           {sizeof(void *), (const void *)&kernel->data, true},
                           {larger(work->local_bytes, 1), NULL, false}},
                          2U + kernel->takes_local_memory,
                          {work->groups[0], work->groups[1], work->groups[2]},
                          {is_flat ? size[0] * size[1] * size[2] : size[0], is_flat ? 1 : size[1],
                           is_flat ? 1 : size[2]},
                          kernel->native,
                          kernel};
}

ferry_status spirv_launch_kernel(void *stream, const launch *work) {
    device *self = ((spirv_stream *)stream)->device;
    TRY(require_driver(self));
    spirv_kernel *kernel = work->module;
    spirv_launch plan = plan_of(work);
    pthread_mutex_lock(&kernel->lock);
    ferry_status status = work->args_bytes <= SPIRV_MAX_DIRECT_BYTES
                              ? vendor_of(self)->enqueue(stream, &plan)
                              : spirv_enqueue_staged(self, stream, kernel, plan);
    pthread_mutex_unlock(&kernel->lock);
    return status == FERRY_OK ? status
                              : fail(status, "cannot launch %s: %s", work->name, last_error());
}

void spirv_add_stream(spirv_stream *stream) {
    spirv_streams *all = stream->device->context;
    pthread_mutex_init(&stream->placing_lock, NULL);
    pthread_mutex_lock(&all->lock);
    LIST_PUSH(all->first, stream, next);
    pthread_mutex_unlock(&all->lock);
}

void spirv_remove_stream(spirv_stream *stream) {
    spirv_streams *all = stream->device->context;
    pthread_mutex_lock(&all->lock);
    LIST_REMOVE(all->first, stream, next);
    pthread_mutex_unlock(&all->lock);
}

void spirv_drain(device *self) {
    spirv_streams *all = self->context;
    pthread_mutex_lock(&all->lock);
    for (spirv_stream *stream = all->first; stream; stream = stream->next)
        self->back_end->wait(stream);
    pthread_mutex_unlock(&all->lock);
}

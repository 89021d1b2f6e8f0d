#include "runtime/api/cuda/kernels.h"

#include <stdlib.h>
#include <string.h>

// The kernels of the open objects

// LOCK_PROGRAMS guards these, but for finding a state.
static cuda_table *tables;
static address_map states;

EXPORT void ferry_register_cuda_(cuda_table *table) {
    lock(LOCK_PROGRAMS);
    LIST_PUSH(tables, table, next);
    program *owner = table->count ? table->kernels->handle->owner->program : NULL;
    if (owner)
        owner->gives_groups = true;
    unlock(LOCK_PROGRAMS);
}

EXPORT void ferry_unregister_cuda_(cuda_table *table) {
    lock(LOCK_PROGRAMS);
    LIST_REMOVE(tables, table, next);
    for (size_t i = 0; i < table->count; i++) {
        kernel_state *state = map_find(&states, table->kernels[i].stub);
        if (state && state->kernel == &table->kernels[i])
            state->kernel = NULL;
    }
    unlock(LOCK_PROGRAMS);
}

static const cuda_kernel *search_tables(const void *stub) {
    for (const cuda_table *table = tables; table; table = table->next)
        for (size_t i = 0; i < table->count; i++)
            if (table->kernels[i].stub == stub)
                return &table->kernels[i];
    return NULL;
}

cudaError_t kernel_find(const void *stub, kernel_state **found) {
    if ((*found = map_find(&states, stub)) && (*found)->kernel)
        return cudaSuccess;
    lock(LOCK_PROGRAMS);
    const cuda_kernel *kernel = search_tables(stub);
    kernel_state *state = map_find(&states, stub);
    if (kernel && !state && (state = malloc(sizeof *state))) {
        *state = (kernel_state){{.key = stub}, .max_shared_bytes = -1, .carveout = -1};
        map_add(&states, &state->by_stub);
    }
    if (state)
        state->kernel = kernel;
    unlock(LOCK_PROGRAMS);
    if (!kernel)
        return refuse(cudaErrorInvalidDeviceFunction, "%p is not a kernel", stub);
    return (*found = state) ? cudaSuccess : lack_memory();
}

unsigned kernels_capability(void) {
    uint64_t highest = 0;
    lock(LOCK_PROGRAMS);
    for (const cuda_table *table = tables; table; table = table->next)
        if (table->count)
            highest = larger(highest, table->kernels->architecture / 10);
    unlock(LOCK_PROGRAMS);
    return (unsigned)highest;
}

// Limits

uint32_t kernel_max_threads(const cuda_kernel *kernel, const device *target) {
    return (uint32_t)smaller(target->info.max_group_size, kernel->max_threads - 1U + UINT64_C(1));
}

static uint64_t volume(dim3 sizes) {
    return smaller((uint64_t)sizes.x * sizes.y, UINT32_MAX) * sizes.z;
}

// A limit that only this device has is printed, since the program was not written for it.
static cudaError_t check_device_limits(const device *target, const kernel_launch *work) {
    if (volume(work->block) <= target->info.max_group_size &&
        work->block.z <= target->max_group_depth &&
        work->shared_bytes <= target->info.local_memory_bytes)
        return cudaSuccess;
    set_error(
        "a launch has blocks of %u x %u x %u threads with %zu bytes of dynamic shared memory, "
        "but %s allows %zu threads, a depth of %u and %zu bytes",
        work->block.x, work->block.y, work->block.z, work->shared_bytes, target->id,
        target->info.max_group_size, target->max_group_depth, target->info.local_memory_bytes);
    error_print();
    return error_keep(work->shared_bytes > target->info.local_memory_bytes
                          ? cudaErrorInvalidValue
                          : cudaErrorInvalidConfiguration);
}

cudaError_t kernel_check(const context *owner, const kernel_launch *work) {
    dim3 grid = work->grid;
    uint64_t threads = volume(work->block);
    if (!threads || threads > MAX_GROUP_SIZE || !volume(grid) ||
        (grid.x | grid.y | grid.z) > INT32_MAX)
        return refuse(cudaErrorInvalidConfiguration,
                      "a launch has %u x %u x %u blocks of %llu threads", grid.x, grid.y, grid.z,
                      (unsigned long long)threads);
    CUDA_TRY(check_device_limits(owner->device, work));
    if (threads > kernel_max_threads(work->kernel, owner->device))
        return refuse(cudaErrorInvalidValue, "a block exceeds the kernel's __launch_bounds__");
    REQUIRE(work->arguments || !work->kernel->parameter_count);
    return cudaSuccess;
}

// Occupancy

static cudaError_t planning_result(context *owner, ferry_status status) {
    if (status == FERRY_ERROR_ARGUMENT || status == FERRY_ERROR_MEMORY)
        error_print();
    return context_result(owner, status);
}

// No launch has so many work-items that a stand-in could serve it.
cudaError_t kernel_load(context *owner, const cuda_kernel *kernel, const dim3 *block,
                        const variant **code) {
    known_values known = policy_for_any_group(LOOP_ANY);
    if (block) {
        device_model model = model_of(owner->device);
        known = policy_for_range(&model, (size_t[]){block->x, block->y, block->z},
                                 (uint32_t[]){block->x, block->y, block->z});
    }
    return planning_result(owner, residency_find(kernel->handle, owner->device, known, code));
}

cudaError_t kernel_measure(context *owner, const variant *code, uint32_t threads,
                           size_t shared_bytes, kernel_usage *usage) {
    return context_result(owner,
                          residency_measure(owner->device, code, threads, shared_bytes, usage));
}

// Launching

static cudaError_t prepare_cooperation(stream *place, const kernel_launch *work,
                                       const variant *code, launch_header *header) {
    context *owner = place->owner;
    if (!can_cooperate(owner->device)) {
        set_error("%s needs a cooperative launch, which %s does not have", code->source->name,
                  owner->device->id);
        error_print();
        return error_keep(cudaErrorNotSupported);
    }
    kernel_usage usage;
    CUDA_TRY(kernel_measure(owner, owner->extras->read_usage ? code : NULL,
                            (uint32_t)volume(work->block), work->shared_bytes, &usage));
    if (volume(work->grid) > (uint64_t)usage.resident_groups * owner->device->info.compute_units) {
        set_error("%s has more blocks than can be resident on %s", code->source->name,
                  owner->device->id);
        error_print();
        return error_keep(cudaErrorCooperativeLaunchTooLarge);
    }
    ferry_queue *queue = place->queue;
    CUDA_TRY(context_result(owner, queue->scratch ? queue_clear_scratch(queue)
                                                  : queue_reserve_scratch(queue, 1)));
    header->scratch = queue->scratch;
    return cudaSuccess;
}

// Blocks that wait for each other must all be resident, and a specialized variant may need more
// registers. A program that has asked for a kernel's occupancy may have a grid barrier of its own.
static bool counts_on_occupancy(const kernel_launch *work, const variant *code) {
    if (work->is_cooperative)
        return true;
    if (!code->traits.cooperative || !extras_of(code->device)->read_usage)
        return false;
    const kernel_state *state = map_find(&states, work->kernel->stub);
    return state && state->is_counted;
}

static ferry_status plan_launch(device *target, const kernel_launch *work, argument_buffer *args,
                                launch_plan *plan) {
    const cuda_kernel *kernel = work->kernel;
    for (uint32_t i = 0; i < kernel->parameter_count; i++)
        memcpy(args->arguments + kernel->parameters[i].offset, work->arguments[i],
               kernel->parameters[i].size);
    dim3 grid = work->grid, block = work->block;
    ferry_shape range = {
        {(size_t)grid.x * block.x, (size_t)grid.y * block.y, (size_t)grid.z * block.z},
        {block.x, block.y, block.z},
        work->shared_bytes};
    TRY(launch_choose(target, &range, kernel->handle, &args->header, plan));
    args->header.local_bytes = (uint32_t)work->shared_bytes;
    return FERRY_OK;
}

// The padding between the arguments is zero, since the autotuner looks for bits that stay the same.
cudaError_t kernel_submit(stream *place, const kernel_launch *work) {
    context *owner = place->owner;
    const cuda_kernel *kernel = work->kernel;
    argument_buffer args;
    launch_plan plan;
    const cuda_parameter *last = kernel->parameters + kernel->parameter_count;
    if (kernel->parameter_count)
        memset(args.arguments, 0,
               round_up(last[-1].offset + last[-1].size, _Alignof(argument_buffer)));
    CUDA_TRY(planning_result(owner, plan_launch(owner->device, work, &args, &plan)));
    CUDA_TRY(stream_begin(place));
    if (!counts_on_occupancy(work, plan.code))
        return stream_end(
            place, launch_groups(place->queue, plan.code, &args, plan.group, plan.local_bytes));
    CUDA_TRY(planning_result(
        owner, residency_find(kernel->handle, owner->device, plan.code->wanted, &plan.code)));
    if (work->is_cooperative)
        CUDA_TRY(prepare_cooperation(place, work, plan.code, &args.header));
    return stream_end(place, launch_resident(place->queue, plan.code, &args, plan.group,
                                             plan.local_bytes, work->is_cooperative));
}

// The SYCL kernels of the open programs, and what their attributes ask of a launch.
#include "format/fibers.h"
#include "runtime/api/sycl/graph.h"
#include "runtime/core/residency.h"
#include "support/settings.h"

// LOCK_PROGRAMS guards this.
static closure_table *tables;

EXPORT void ferry_register_closures_(closure_table *table) {
    lock(LOCK_PROGRAMS);
    LIST_PUSH(tables, table, next);
    unlock(LOCK_PROGRAMS);
}

EXPORT void ferry_unregister_closures_(closure_table *table) {
    lock(LOCK_PROGRAMS);
    LIST_REMOVE(tables, table, next);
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

// `d` is in Ferry's order of dimensions, which is the reverse of SYCL's.
static uint64_t required_size(const ferry_sycl_kernel *source, unsigned d) {
    return d < source->dimensions ? source->group[source->dimensions - 1 - d] : 1;
}

// If a device allows any sub-group size, SYCL sees only the powers of two.
static bool can_require_lanes(const ferry_device *chosen, size_t lanes) {
    return lanes == chosen->subgroup_size ||
           (__builtin_popcountl(lanes) == 1 && lanes <= MAX_LANES &&
            (!chosen->subgroup_sizes || chosen->subgroup_sizes & lanes));
}

// These are the sizes that a device lists. Kokkos takes the largest for the size of every kernel,
// and GROMACS refuses most devices that list several.
bool ferry_sycl_has_lanes(const ferry_device *chosen, size_t lanes) {
    enum { MAX_LISTED_CHOICE = 32 };
    return lanes == chosen->subgroup_size ||
           (lanes <= MAX_LISTED_CHOICE && can_require_lanes(chosen, lanes) &&
            !device_of(chosen)->target_info->splits_subgroups &&
            !has_setting("FERRY_SUBGROUP_SIZE"));
}

// Returns NULL, or what the kernel's attributes require and the device lacks.
static const char *find_unmet_attribute(const ferry_sycl_kernel *source,
                                        const ferry_device *chosen) {
    if (source->aspects && source->aspects & ~ferry_sycl_aspects(chosen))
        return "an aspect";
    if (source->lanes && !can_require_lanes(chosen, source->lanes))
        return "a sub-group size";
    uint64_t items = 1;
    for (unsigned d = 0; d < 3; d++)
        items *= smaller(required_size(source, d), MAX_GROUP_SIZE + 1);
    bool fits = items && items <= chosen->max_group_size &&
                required_size(source, 2) <= ferry_sycl_group_depth(chosen);
    return fits ? NULL : "a work-group size";
}

// Returns NULL if the kernel does not compile for the device.
static const variant *compile_for(const ferry_sycl_kernel *source, const ferry_device *chosen) {
    launch_header header;
    launch_plan plan;
    bool is_compiled = device_open(device_of(chosen)) == FERRY_OK &&
                       launch_choose(device_of(chosen), &(ferry_shape){{1, 1, 1}, {1, 1, 1}, 0},
                                     source->handle, &header, &plan) == FERRY_OK;
    return is_compiled ? plan.code : NULL;
}

void *ferry_sycl_native_program(const ferry_sycl_kernel *source, const ferry_device *chosen) {
    const variant *code = compile_for(source, chosen);
    return code ? code->device->back_end->native_program(code->module) : NULL;
}

// Only compiling tells which features a kernel needs, so only a device that lacks one compiles it.
bool ferry_sycl_is_compatible(const ferry_sycl_kernel *source, const ferry_device *chosen) {
    enum { OPTIONAL = FERRY_FEATURE_HALF | FERRY_FEATURE_DOUBLE | FERRY_FEATURE_ATOMIC64 };
    return !find_unmet_attribute(source, chosen) &&
           ((chosen->features & OPTIONAL) == OPTIONAL || compile_for(source, chosen));
}

// Kokkos asks before each launch. A compile for this would delay it, and its group of one work-item
// would be expected of the next kernels too. So only a device that might choose a wider sub-group
// than its usual one compiles.
uint32_t ferry_sycl_kernel_lanes(const ferry_sycl_kernel *source, const ferry_device *chosen) {
    if (source->lanes)
        return (uint32_t)source->lanes;
    bool has_choice =
        !chosen->subgroup_sizes || chosen->subgroup_sizes / 2 >= chosen->subgroup_size;
    const variant *code = has_choice ? compile_for(source, chosen) : NULL;
    return code ? code->traits.lanes : chosen->subgroup_size;
}

static ferry_status apply_group_attributes(const ferry_sycl_work *work, ferry_shape *shape) {
    const ferry_sycl_kernel *source = work->kernel;
    for (unsigned d = 0; d < 3; d++) {
        if (work->groups == FERRY_SYCL_OPEN_GROUPS && source->dimensions)
            shape->group[d] = required_size(source, d);
        if (work->groups != FERRY_SYCL_GIVEN_GROUPS && work->groups != FERRY_SYCL_RESIDENT_GROUPS)
            continue;
        if (!shape->group[d] || shape->size[d] % shape->group[d])
            return fail(
                FERRY_ERROR_ARGUMENT,
                "kernel '%s' has a work-group size of %zu, which does not divide its range of %zu",
                source->name, shape->group[d], shape->size[d]);
        if (source->dimensions && shape->group[d] != required_size(source, d))
            return fail(
                FERRY_ERROR_ARGUMENT,
                "kernel '%s' has a work-group size of %zu, where its attribute requires %zu",
                source->name, shape->group[d], (size_t)required_size(source, d));
    }
    return FERRY_OK;
}

// Kokkos's reductions read up to 16 work-items' worth beyond their local accessor, and drop what
// they find. A margin keeps that harmless, and a small one seldom lowers the occupancy.
static void add_local_margin(launch_plan *plan) {
    enum { MARGIN_ITEMS = 16, MAX_MARGIN_BYTES = 1024 };
    const device *target = plan->code->device;
    size_t items = (size_t)plan->group[0] * plan->group[1] * plan->group[2],
           used = plan->code->traits.local_bytes + plan->local_bytes,
           margin = smaller(plan->local_bytes * MARGIN_ITEMS / items, MAX_MARGIN_BYTES);
    // Intel's GPUs allocate whole kibibytes, and ggml's softmax writes to the rest of its last one.
    margin = larger(margin, round_up(plan->local_bytes, MAX_MARGIN_BYTES) - plan->local_bytes);
    if (target->target_info->faults_after_local_memory && used < target->info.local_memory_bytes)
        plan->local_bytes += smaller(margin, target->info.local_memory_bytes - used);
}

// Queries and launches share the variant for groups of any size, so that they count alike. A device
// without cooperative launches, or a sub-device, is sure to hold only one group.
static ferry_status count_resident(const ferry_sycl_kernel *source, device *target, bool is_part,
                                   launch_plan *plan, size_t *groups) {
    kernel_usage usage;
    TRY(residency_find(source->handle, target, policy_for_any_group(LOOP_ANY), &plan->code));
    TRY(residency_measure(target, plan->code, plan->group[0] * plan->group[1] * plan->group[2],
                          plan->local_bytes, &usage));
    *groups = can_cooperate(target) && !is_part
                  ? (size_t)usage.resident_groups * target->info.compute_units
                  : usage.resident_groups > 0;
    return FERRY_OK;
}

ferry_status ferry_sycl_resident_groups(const ferry_sycl_kernel *source, const ferry_device *chosen,
                                        size_t items, size_t local_bytes, size_t *groups) {
    *groups = 0;
    if (!items || items > chosen->max_group_size)
        return FERRY_OK;
    TRY(device_open(device_of(chosen)));
    launch_plan plan = {.group = {(uint32_t)items, 1, 1}, .local_bytes = local_bytes};
    return count_resident(source, device_of(chosen), ferry_sycl_part_of(chosen), &plan, groups);
}

static ferry_status plan_resident(const ferry_sycl_queue *queue, const ferry_sycl_kernel *source,
                                  const launch_header *header, launch_plan *plan) {
    device *target = plan->code->device;
    size_t most, groups = (size_t)header->groups[0] * header->groups[1] * header->groups[2];
    TRY(count_resident(source, target, queue->most_units, plan, &most));
    if (groups > most)
        return fail(FERRY_ERROR_ARGUMENT,
                    "kernel '%s' has use_root_sync and %zu work-groups, but %s holds %zu at once\n"
                    "  Ask the kernel for max_num_work_groups.",
                    source->name, groups, target->id, most);
    return FERRY_OK;
}

ferry_status sycl_kernel_plan(const ferry_sycl_queue *queue, const ferry_sycl_work *work,
                              launch_header *header, launch_plan *plan) {
    device *target = queue->stream->core->device;
    const char *name = work->kernel->name,
               *unmet = find_unmet_attribute(work->kernel, &target->info);
    ferry_shape shape = work->shape;
    if (unmet)
        return fail(FERRY_ERROR_COMPILE, "kernel '%s' requires %s that %s lacks", name, unmet,
                    target->id);
    if (shape.local_bytes > target->info.local_memory_bytes)
        return fail(FERRY_ERROR_MEMORY,
                    "kernel '%s' asks for more local memory than the %zu bytes of a group on %s",
                    name, target->info.local_memory_bytes, target->id);
    if (shape.size[0] && shape.size[1] && shape.size[2])
        TRY(apply_group_attributes(work, &shape));
    if (work->groups == FERRY_SYCL_HIERARCHY)
        TRY(launch_choose_hierarchy(target, shape, work->kernel->handle, header, plan));
    else
        TRY(launch_choose(target, &shape, work->kernel->handle, header, plan));
    header->local_bytes = (uint32_t)shape.local_bytes;
    if (plan->code && work->groups == FERRY_SYCL_RESIDENT_GROUPS)
        return plan_resident(queue, work->kernel, header, plan);
    if (plan->code && plan->local_bytes)
        add_local_margin(plan);
    return FERRY_OK;
}

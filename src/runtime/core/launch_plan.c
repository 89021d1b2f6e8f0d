// Divides a range into work-groups, and finds the variant of the kernel for them.
#include "runtime/core/kernels.h"

// A shorter dimension would leave lanes idle, and its stride is likely to be short too.
enum { MIN_SWAPPED_ITEMS = 8 };

static ferry_status accept_groups(const device *target, const size_t wanted[3], uint32_t group[3]) {
    uint64_t total = 1;
    for (int d = 0; d < 3; d++) {
        group[d] = (uint32_t)smaller(wanted[d], MAX_GROUP_SIZE + 1);
        total *= group[d];
    }
    if (total == 0 || total > target->info.max_group_size || group[2] > target->max_group_depth)
        return fail(
            FERRY_ERROR_ARGUMENT,
            "groups of %zu x %zu x %zu do not fit %s, whose groups have 1 to %zu work-items "
            "and are at most %u deep",
            wanted[0], wanted[1], wanted[2], target->id, target->info.max_group_size,
            target->max_group_depth);
    return FERRY_OK;
}

static ferry_status check_whole_groups(const variant *code, const ferry_shape *range) {
    const size_t *size = range->size, *group = range->group;
    if (!group[0])
        return fail(FERRY_ERROR_ARGUMENT,
                    "%s uses barriers, local memory or groups, so its launch needs a group size\n"
                    "  Give one with ferry_with_groups().",
                    code->source->name);
    if (size[0] % group[0] || size[1] % group[1] || size[2] % group[2])
        return fail(
            FERRY_ERROR_ARGUMENT,
            "%s uses barriers, local memory or groups, so its groups of %zu x %zu x %zu must "
            "divide its range of %zu x %zu x %zu\n  Round the range up, and test the id in the "
            "kernel.",
            code->source->name, group[0], group[1], group[2], size[0], size[1], size[2]);
    return FERRY_OK;
}

static ferry_status refuse_range(const device *target, const size_t size[3]) {
    return fail(FERRY_ERROR_ARGUMENT,
                "a range of %zu x %zu x %zu is too large for %s; was a size negative?", size[0],
                size[1], size[2], target->id);
}

// `form` has the known values that do not follow from the range.
static ferry_status plan_range(device *target, const ferry_shape *range, known_values form,
                               kernel_handle *handle, launch_header *header, launch_plan *plan) {
    *plan = (launch_plan){.local_bytes = range->local_bytes};
    const size_t *size = range->size;
    if (!size[0] || !size[1] || !size[2])
        return FERRY_OK;
    int64_t items;
    if (__builtin_mul_overflow(size[0], size[1], &items) ||
        __builtin_mul_overflow(items, size[2], &items))
        return refuse_range(target, size);

    uint32_t *group = plan->group;
    if (range->group[0] || range->group[1] || range->group[2])
        TRY(accept_groups(target, range->group, group));
    device_model model = model_of(target);
    known_values known = policy_for_range(&model, size, group);
    known.fastest_dimension = form.fastest_dimension;
    known.keeps_loops = form.keeps_loops;
    *header = (launch_header){.size = {size[0], size[1], size[2]}};
    for (int d = 0; d < 3; d++) {
        uint64_t groups = divide_up(size[d], group[d]);
        if (groups > INT32_MAX)
            return refuse_range(target, size);
        header->groups[d] = (uint32_t)groups;
    }
    TRY(kernels_find(handle, target, known, (uint64_t)items, &plan->code));
    if (plan->code->traits.cooperative)
        TRY(check_whole_groups(plan->code, range));
    return check_local_memory(plan->code, range->local_bytes);
}

// Returns the dimension that earlier launches without a group size have swapped with the first, or
// 0.
static unsigned known_best_dimension(const device *target, const ferry_shape *range,
                                     const kernel *source) {
    if (!source || range->group[0] || range->group[1] || range->group[2])
        return 0;
    const variant *known = source->variants;
    while (known && (known->device != target || !known->wanted.fastest_dimension))
        known = known->next;
    return known ? known->wanted.fastest_dimension : 0;
}

// The kernel's first variant tells whether another dimension should run across the lanes.
ferry_status launch_choose(device *target, const ferry_shape *range, kernel_handle *handle,
                           launch_header *header, launch_plan *plan) {
    unsigned best = known_best_dimension(target, range, handle->resolved);
    if (!best || range->size[best] < MIN_SWAPPED_ITEMS) {
        TRY(plan_range(target, range, (known_values){0}, handle, header, plan));
        best = plan->code ? plan->code->traits.best_dimension : 0;
    }
    if (!best || range->size[best] < MIN_SWAPPED_ITEMS)
        return FERRY_OK;
    ferry_shape swapped = *range;
    swapped.size[0] = range->size[best];
    swapped.size[best] = range->size[0];
    return plan_range(target, &swapped, (known_values){.fastest_dimension = (uint8_t)best}, handle,
                      header, plan);
}

// A work-group gets real work-items if the compiler has been able to guard its work-group scope,
// and its shared variables fit. Otherwise it is one work-item with loops, which also suits a CPU
// best.
ferry_status launch_choose_hierarchy(device *target, ferry_shape groups, kernel_handle *handle,
                                     launch_header *header, launch_plan *plan) {
    known_values form = {0};
    if (target->target_info->is_simt) {
        ferry_shape parallel = groups;
        parallel.size[0] = smaller(groups.size[0], UINT32_MAX) * groups.group[0];
        ferry_status status = launch_choose(target, &parallel, handle, header, plan);
        if (!plan->code || (plan->code->traits.mode == MODE_GENERIC && status == FERRY_OK))
            return status;
        form.keeps_loops = plan->code->traits.mode == MODE_GENERIC;
    }
    groups.group[0] = 1;
    return plan_range(target, &groups, form, handle, header, plan);
}

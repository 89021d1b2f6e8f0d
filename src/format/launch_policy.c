#include "format/launch_policy.h"

enum {
    GPU_MAX_X = 64, // the largest x size of a multidimensional group
    GPU_SMALLEST_GROUP = 64,
    GPU_FEWEST_GROUPS_PER_UNIT = 2, // so that the units get roughly equal shares
    CPU_GROUPS_PER_THREAD = 16,
    CPU_FEWEST_GROUPS_PER_THREAD = 2,
    CPU_X_MULTIPLE = MAX_WIDTH, // so that vector loops need no remainder
};

request policy_for_device(const device_model *model) {
    return (request){.target = model->target,
                     .lanes = model->info->subgroup_size,
                     .lane_choices = model->info->subgroup_sizes,
                     .lacking = ~model->info->features,
                     .clock_kilohertz = model->clock_kilohertz,
                     .math = model->math->level,
                     .vendor_math = model->math->vendor_library,
                     .host = program_host};
}

bool policy_request(const device_model *model, const symbol_table *symbols, const unit *code,
                    size_t kernel, known_values known, request *wanted) {
    *wanted = policy_for_device(model);
    wanted->known = code ? known : (known_values){.group = {{1, 1, 1}, 1}};
    wanted->name = code ? code->kernels[kernel].name : STATE_KERNEL_NAME;
    return code ? symbols_select_kernel(symbols, code, kernel, wanted)
                : symbols_select_state(symbols, wanted);
}

// A launch of fewer than `fewest` work-items gets the same code as any smaller one.
static uint16_t size_class_of(const device_model *model, uint64_t items, uint64_t fewest) {
    if (model->target_info->is_simt || items < fewest)
        return LAUNCH_SMALL;
    return items < LARGE_LAUNCH_ITEMS  ? LAUNCH_MEDIUM
           : items < HUGE_LAUNCH_ITEMS ? LAUNCH_LARGE
                                       : LAUNCH_HUGE;
}

// Doubles dimension `d` of the group while it is smaller than both the range and `limit`.
static void grow(uint32_t group[3], unsigned d, size_t extent, uint32_t limit) {
    while (group[d] < extent && group[d] < limit &&
           group[0] * group[1] * group[2] < USUAL_GROUP_SIZE)
        group[d] *= 2;
}

static uint64_t fewest_gpu_groups(const device_model *model) {
    return (uint64_t)model->info->compute_units * GPU_FEWEST_GROUPS_PER_UNIT;
}

// Halves the group, from its last dimension on, until a small range occupies every compute unit.
static void spread(const device_model *model, const size_t size[3], uint32_t group[3]) {
    while ((uint64_t)group[0] * group[1] * group[2] >
               larger(GPU_SMALLEST_GROUP, model->info->subgroup_size) &&
           divide_up(size[0], group[0]) * divide_up(size[1], group[1]) *
                   divide_up(size[2], group[2]) <
               fewest_gpu_groups(model))
        group[group[2] > 1 ? 2 : group[1] > 1] /= 2;
}

static void choose_gpu_group(const device_model *model, const size_t size[3], uint32_t group[3]) {
    bool is_1d = size[1] == 1 && size[2] == 1;
    group[0] = group[1] = group[2] = 1;
    grow(group, 0, is_1d ? USUAL_GROUP_SIZE : size[0], GPU_MAX_X);
    grow(group, 1, size[1], USUAL_GROUP_SIZE);
    grow(group, 2, size[2], model->max_group_depth);
    grow(group, 0, USUAL_GROUP_SIZE, USUAL_GROUP_SIZE);
    if (model->info->is_gpu)
        spread(model, size, group);
}

// Makes groups long in x, unless that would leave too few of them to keep all threads busy. Whole
// vectors are worth a less even share.
static void choose_cpu_group(const device_model *model, const size_t size[3], uint32_t group[3]) {
    uint64_t share = size[0] * size[1] * size[2] / model->info->compute_units,
             fewest = share / CPU_FEWEST_GROUPS_PER_THREAD >= CPU_X_MULTIPLE ? CPU_X_MULTIPLE : 1,
             items = smaller(larger(share / CPU_GROUPS_PER_THREAD, fewest), MAX_GROUP_SIZE);
    if (items > CPU_X_MULTIPLE)
        items -= items % CPU_X_MULTIPLE;
    for (int d = 0; d < 3; d++) {
        group[d] = (uint32_t)smaller(items, size[d]);
        items /= group[d];
    }
}

known_values policy_for_range(const device_model *model, const size_t size[3], uint32_t group[3]) {
    bool is_simt = model->target_info->is_simt, is_auto = !group[0];
    if (is_auto)
        (is_simt ? choose_gpu_group : choose_cpu_group)(model, size, group);
    known_values known = policy_for_any_group(LOOP_ANY);
    known.has_auto_size = is_auto;
    // On a GPU, one image serves every group that Ferry may choose.
    if (is_auto && is_simt && model->info->is_gpu)
        known.group.limit = USUAL_GROUP_SIZE;
    else if (is_simt || !is_auto)
        known.group =
            (group_bounds){{group[0], group[1], group[2]}, group[0] * group[1] * group[2]};
    if (group[0] >= (is_auto ? MAX_WIDTH / 2 : MAX_WIDTH / 4))
        known.size_class = size_class_of(model, size[0] * size[1] * size[2], MEDIUM_LAUNCH_ITEMS);
    // Where a driver vectorizes work-items, dropping the bounds check is worth a variant.
    known.has_whole_groups = is_simt && !model->info->is_gpu && size[0] % group[0] == 0 &&
                             size[1] % group[1] == 0 && size[2] % group[2] == 0;
    return known;
}

uint32_t policy_team_size(const device_model *model, uint32_t thread_limit) {
    if (!thread_limit)
        return model->target_info->is_simt ? USUAL_GROUP_SIZE : 1;
    return (uint32_t)smaller(thread_limit, model->info->max_group_size);
}

known_values policy_for_region(const device_model *model, region_clauses given) {
    uint32_t threads = policy_team_size(model, given.thread_limit);
    known_values known = {.group = {{threads, 1, 1}, threads},
                          .has_whole_groups = true,
                          .has_auto_size = !given.thread_limit,
                          .size_class = size_class_of(model, given.trip_count, LARGE_LAUNCH_ITEMS)};
    // A `num_threads` that the host has not seen could make the groups smaller.
    uint64_t certain = known.has_auto_size ? given.teams : given.teams * threads;
    if (given.trusts_count && given.trip_count <= MAX_SHORT_LOOP)
        known.loop = !given.teams || certain >= given.trip_count ? LOOP_MAY_FILL_GRID : LOOP_SHORT;
    return known;
}

// A loop that would leave compute units idle gets more teams, in which some sub-groups have no
// work.
uint64_t policy_teams_for_loop(const device_model *model, uint64_t trips, uint32_t threads) {
    uint64_t full = divide_up(trips, threads);
    if (!model->target_info->is_simt || full == 1 || full >= fewest_gpu_groups(model))
        return full;
    return divide_up(trips, policy_team_block(model, trips, fewest_gpu_groups(model), threads));
}

uint64_t policy_team_block(const device_model *model, uint64_t trips, uint64_t teams,
                           uint32_t threads) {
    uint64_t share = divide_up(trips, teams);
    return model->target_info->is_simt && share < threads
               ? smaller(round_up(share, model->info->subgroup_size), threads)
               : round_up(share, threads);
}

known_values policy_for_small_teams(const device_model *model, known_values known) {
    uint32_t lanes = model->info->subgroup_size;
    known.group = (group_bounds){{lanes, 1, 1}, lanes};
    known.has_auto_size = false;
    return known;
}

known_values policy_for_any_group(loop_knowledge loop) {
    return (known_values){.group.limit = MAX_GROUP_SIZE, .loop = loop};
}

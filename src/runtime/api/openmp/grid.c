#include "runtime/api/openmp/grid.h"

// These measured best on an H200 for streaming loops. A reduction pays for each group, so gets few.
enum {
    GPU_GROUPS_PER_UNIT = 8, // enough to fill a compute unit
    GPU_ITERATIONS_PER_THREAD = 8,
    GPU_WAVES_OF_TEAMS = 4, // in generic mode, so that faster units can take more teams
    CPU_TEAMS_PER_THREAD = 16,
};

// Ferry chooses at most this many teams. Rounded up to whole groups, that still fits an int.
enum { MAX_TEAMS = 1 << 30 };

// Clang's count of a loop whose bounds have crossed is a huge number, although no iteration runs.
// So the teams for a long loop fill the device at most this many times.
enum { MAX_WAVES_OF_LONG_LOOP = 64 };

typedef struct grid {
    uint32_t groups, size;
} grid;

// Clauses override environment variables. Without a `teams` construct there is one team.
static region_clauses clauses_of(const environment *env, const kernel_arguments *arguments) {
    int32_t teams = arguments->teams[0] ? arguments->teams[0] : env->teams,
            limit = arguments->thread_limit[0];
    if (limit <= 0)
        limit = teams < 0 ? 0 : env->thread_limit;
    return (region_clauses){teams < 0 ? 1 : (uint64_t)teams, arguments->trip_count,
                            .thread_limit = (uint32_t)limit};
}

// Each thread gets one iteration until the device is full, and then several before teams are added.
// Outside SPMD mode, iterations go to teams and not to threads.
static uint64_t teams_to_use(const device *target, const variant *code, region_clauses given,
                             uint32_t threads) {
    uint64_t units = target->info.compute_units, trips = given.trip_count;
    if (given.teams || !trips)
        return given.teams ? given.teams : units;
    device_model model = model_of(target);
    uint64_t all =
        code->traits.mode == MODE_SPMD ? policy_teams_for_loop(&model, trips, threads) : trips;
    if (code->traits.has_one_iteration)
        return all;
    uint64_t enough = target->target_info->is_simt
                          ? units * GPU_GROUPS_PER_UNIT * USUAL_GROUP_SIZE / threads
                          : units * CPU_TEAMS_PER_THREAD;
    uint64_t most = trips > MAX_SHORT_LOOP ? MAX_WAVES_OF_LONG_LOOP * enough : MAX_TEAMS;
    if (target->target_info->is_simt && !code->traits.reduction_bytes)
        enough = larger(code->traits.mode == MODE_GENERIC ? GPU_WAVES_OF_TEAMS * enough : enough,
                        divide_up(all, code->traits.mode == MODE_SINGLE_THREAD
                                           ? 1
                                           : GPU_ITERATIONS_PER_THREAD));
    return smaller(smaller(all, enough), most);
}

static grid plan_grid(const device *target, const variant *code, region_clauses given,
                      uint32_t threads) {
    if (code->traits.mode != MODE_SINGLE_THREAD)
        return (grid){(uint32_t)teams_to_use(target, code, given, threads), threads};
    // Teams share a group only once every compute unit has one, and groups must be whole.
    uint64_t teams = teams_to_use(target, code, given, 1);
    uint64_t size =
        smaller(larger(teams / target->info.compute_units, 1), code->traits.group.limit);
    while (given.teams && teams % size)
        size--;
    return (grid){(uint32_t)divide_up(teams, size), (uint32_t)size};
}

// A program may ask for more teams than its loop has iterations.
static uint64_t busy_teams(region_clauses given) {
    return given.teams && given.trip_count ? smaller(given.teams, given.trip_count)
                                           : larger(given.teams, given.trip_count);
}

const variant *grid_choose_variant(const thread_context *thread, kernel_handle *region,
                                   const kernel_arguments *arguments, bool trusts_count,
                                   uint64_t separate) {
    device *target = thread->env->device;
    device_model model = model_of(target);
    region_clauses given = clauses_of(thread->env, arguments);
    given.trusts_count = trusts_count;
    known_values known = policy_for_region(&model, given);
    known.separate = separate;
    const variant *code;
    require(kernels_find(region, target, known, given.trip_count, &code));
    // Small teams wait less for each other, and waste fewer threads on a short inner loop.
    uint64_t resident =
        (uint64_t)target->info.compute_units * GPU_GROUPS_PER_UNIT * USUAL_GROUP_SIZE;
    if (code->traits.takes_small_teams &&
        busy_teams(given) >= resident / target->info.subgroup_size)
        require(kernels_find(region, target, policy_for_small_teams(&model, known),
                             given.trip_count * target->info.subgroup_size, &code));
    return code;
}

void grid_launch(thread_context *thread, const variant *code, const kernel_arguments *arguments,
                 argument_buffer *args) {
    const device *target = thread->env->device;
    device_model model = model_of(target);
    region_clauses given = clauses_of(thread->env, arguments);
    uint32_t threads = code->traits.group.size[0] ? code->traits.group.size[0]
                                                  : policy_team_size(&model, given.thread_limit);
    grid shape = plan_grid(target, code, given, threads);
    uint64_t trips = smaller(arguments->trip_count, MAX_SHORT_LOOP);
    if (code->traits.reduction_bytes)
        require(
            queue_reserve_scratch(thread->queue, sizeof(reduction_scratch) +
                                                     shape.groups * code->traits.reduction_bytes));
    args->header = (launch_header){
        .size = {(uint64_t)shape.groups * shape.size, 1, 1},
        .groups = {shape.groups, 1, 1},
        .scratch = thread->queue->scratch,
        .stop_reason = thread->stop_reason,
        .iterations = (uint32_t)trips,
        .iterations_per_team = (uint32_t)policy_team_block(&model, trips, shape.groups, threads),
        .device_number = thread->env->number,
        .device_count = device_count(),
        .max_teams = thread->env->teams,
        .teams_thread_limit = thread->env->thread_limit,
        .thread_limit = given.thread_limit ? policy_team_size(&model, given.thread_limit) : 0,
    };
    thread->running = code->source->name;
    require(launch_groups(thread->queue, code, args, (uint32_t[]){shape.size, 1, 1}, 0));
}

// The entry points for `target` and the data constructs.
//
// With `nowait`, clang wraps the call in a task of libomp's, so all of them may simply block.
#include "runtime/launch.h"
#include "runtime/memory.h"
#include "runtime/openmp/maps.h"

#include <inttypes.h>

// Measured best on an H200 for streaming loops. A reduction pays for each group, so it gets few.
enum {
    GPU_THREADS = 256,
    GPU_GROUPS_PER_UNIT = 8, // fill it
    GPU_ITERATIONS_PER_THREAD = 8,
    CPU_TEAMS_PER_THREAD = 16,
};

// That Ferry chooses by itself. Rounded up to whole groups, it still fits an int.
enum { MAX_TEAMS = 1 << 30 };

// What __tgt_target_kernel() answers. Clang's own host copy of the region bypasses mapping, so it
// serves only where the program asks for the host.
enum { RAN_ON_DEVICE = 0, RUN_ON_HOST = 1 };

// NULL for the host.
static lane *lane_for(int64_t number) {
    int64_t chosen = number == DEFAULT_DEVICE ? default_device() : number;
    lane *path = lane_to(chosen);
    if (!path && chosen != device_count() && chosen != DEFAULT_DEVICE && device_count() > 0)
        terminate("%s is %" PRId64 ", but the last device is %d, and %d is the host",
                  number == DEFAULT_DEVICE ? "the default device" : "a construct's device", chosen,
                  device_count() - 1, device_count());
    return path;
}

static void enter_data(construct *self) {
    maps_enter(self);
    for (uint32_t i = 0; i < self->items.count; i++)
        if (self->items.types[i] & MAP_RETURN)
            self->items.bases[i] = maps_translate(self, i);
}

static void run_data_construct(const source_location *where, int64_t number, map_list items,
                               void (*act)(construct *self)) {
    construct self = {.path = lane_for(number), .where = where, .items = items};
    if (!self.path)
        return;
    lane_lock(self.path);
    act(&self);
    lane_unlock(self.path);
    lane_wait(self.path);
}

// NOLINTBEGIN(bugprone-macro-parentheses): a list of parameters
#define DATA_PARAMETERS                                                                       \
    const source_location *where, int64_t number, int32_t count, void **bases, void **begins, \
        const int64_t *sizes, const uint64_t *types, const char *const *names, void **mappers
// NOLINTEND(bugprone-macro-parentheses)

// The `nowait` form has further arguments, for dependences that its task has already waited for.
#define DATA_CONSTRUCT(name, act)                                                                 \
    EXPORT void __tgt_target_data_##name##_mapper(DATA_PARAMETERS);                               \
    EXPORT void __tgt_target_data_##name##_nowait_mapper(DATA_PARAMETERS)                         \
        __attribute__((alias("__tgt_target_data_" #name "_mapper")));                             \
    void __tgt_target_data_##name##_mapper(DATA_PARAMETERS) {                                     \
        (void)mappers; /* refused when the program is built */                                    \
        run_data_construct(where, number,                                                         \
                           (map_list){(uint32_t)count, bases, begins, sizes, types, names}, act); \
    }

DATA_CONSTRUCT(begin, enter_data)
DATA_CONSTRUCT(end, maps_exit)
DATA_CONSTRUCT(update, maps_update)

typedef struct grid {
    uint32_t groups, size;
} grid;

// The number of teams that the program asks for, or 0.
static uint64_t teams_wanted(const kernel_arguments *arguments) {
    return arguments->teams[0] < 0 ? 1 : (uint64_t)arguments->teams[0];
}

// An iteration a thread until the device is full, and then several, before there are more teams.
// Where a team has serial code, it is the team that takes the iterations.
static uint64_t teams_to_use(const device *target, const variant *code,
                             const kernel_arguments *arguments, uint32_t threads) {
    uint64_t units = target->info.compute_units, trips = arguments->trip_count;
    if (teams_wanted(arguments) || !trips)
        return teams_wanted(arguments) ? teams_wanted(arguments) : units;
    uint64_t all = code->traits.form == TEAM_IS_GROUP ? divide_up(trips, threads) : trips;
    uint64_t enough = target->info.is_gpu ? units * GPU_GROUPS_PER_UNIT * GPU_THREADS / threads
                                          : units * CPU_TEAMS_PER_THREAD;
    if (target->info.is_gpu && !code->traits.reduction_bytes)
        enough = larger(
            enough,
            divide_up(all, code->traits.form == TEAM_IS_ITEM ? 1 : GPU_ITERATIONS_PER_THREAD));
    return smaller(smaller(all, enough), MAX_TEAMS);
}

static grid plan_grid(const device *target, const variant *code, const kernel_arguments *arguments,
                      uint32_t threads) {
    if (code->traits.form != TEAM_IS_ITEM)
        return (grid){(uint32_t)teams_to_use(target, code, arguments, threads), threads};
    // Teams share a group only once every compute unit has one, and groups must be whole.
    uint64_t teams = teams_to_use(target, code, arguments, 1);
    uint64_t size =
        smaller(larger(teams / target->info.compute_units, 1), code->traits.group.limit);
    while (teams_wanted(arguments) && teams % size)
        size--;
    return (grid){(uint32_t)divide_up(teams, size), (uint32_t)size};
}

static reduction_scratch *scratch_for(lane *path, size_t record_bytes) {
    size_t bytes = sizeof(reduction_scratch) + record_bytes;
    device *target = path->home->device;
    if (record_bytes && bytes > path->scratch_bytes) {
        if (path->scratch)
            require(memory_free(target, path->scratch));
        path->scratch_bytes = larger(bytes, 2 * path->scratch_bytes);
        require(
            memory_allocate(target, MEMORY_DEVICE, path->scratch_bytes, (void **)&path->scratch));
        require(
            ferry_fill(path->queue, &path->scratch->arrived, &(uint32_t){0}, sizeof(uint32_t), 1));
    }
    return path->scratch;
}

static bool is_private_copy(uint64_t type) {
    return type & MAP_PARAMETER && type & MAP_PRIVATE && !(type & MAP_LITERAL);
}

// A kernel takes a pointer that Ferry has no use for, and then 8 bytes for each parameter.
static void pack_arguments(construct *self, const kernel *source, void **slots) {
    const map_list *items = &self->items;
    size_t wanted = source->argument_bytes / sizeof *slots, count = 1;
    slots[0] = NULL;
    for (uint32_t i = 0; i < items->count; i++) {
        if (!(items->types[i] & MAP_PARAMETER) || count++ >= wanted)
            continue;
        slots[count - 1] =
            is_private_copy(items->types[i]) ? maps_privatize(self, i) : maps_translate(self, i);
    }
    if (count != wanted)
        terminate("%s uses other variables on the host than on the device", source->name);
}

static void free_private_copies(const construct *self, void *const *slots) {
    for (uint32_t i = 0; i < self->items.count; i++) {
        slots += (self->items.types[i] & MAP_PARAMETER) != 0;
        if (is_private_copy(self->items.types[i]))
            require(memory_free(self->path->home->device, *slots));
    }
}

static const variant *prepare_launch(lane *path, kernel_handle *region,
                                     const kernel_arguments *arguments, launch_header *header,
                                     uint32_t group_size[3]) {
    device *target = path->home->device;
    uint32_t threads = target->info.is_gpu ? GPU_THREADS : 1;
    if (arguments->thread_limit[0] > 0)
        threads =
            (uint32_t)smaller((uint32_t)arguments->thread_limit[0], target->info.max_group_size);
    const variant *code;
    known_values known = {
        .group = {{threads, 1, 1}, threads},
        .has_long_loop = arguments->trip_count > MAX_SHORT_LOOP,
        .has_open_limit = arguments->thread_limit[0] <= 0,
    };
    require(kernels_find(region, target, known, &code));
    if (code->traits.group.size[0])
        threads = code->traits.group.size[0];
    grid shape = plan_grid(target, code, arguments, threads);
    *header = (launch_header){
        .size = {(uint64_t)shape.groups * shape.size, 1, 1},
        .groups = {shape.groups, 1, 1},
        .scratch = scratch_for(path, shape.groups * code->traits.reduction_bytes),
        .stop_reason = path->stop_reason,
        .iterations_per_team = round_up(divide_up(arguments->trip_count, shape.groups), threads),
        .device_number = path->home->number,
        .device_count = device_count(),
    };
    group_size[0] = shape.size;
    group_size[1] = group_size[2] = 1;
    return code;
}

EXPORT int __tgt_target_kernel(const source_location *where, int64_t number, int32_t teams,
                               int32_t thread_limit, kernel_handle *region,
                               const kernel_arguments *arguments);

int __tgt_target_kernel(const source_location *where, int64_t number, int32_t teams,
                        int32_t thread_limit, kernel_handle *region,
                        const kernel_arguments *arguments) {
    (void)teams, (void)thread_limit; // the arguments hold them too
    lane *path = lane_for(number);
    if (!path)
        return RUN_ON_HOST;
    if (arguments->version != KERNEL_ARGUMENTS_VERSION || arguments->group_memory)
        terminate("a target region asks for dynamic group memory, or was not built by ferry-cc");
    construct self = {.path = path,
                      .where = where,
                      .items = {arguments->count, arguments->bases, arguments->begins,
                                arguments->sizes, arguments->types, arguments->names}};
    launch_block block;
    void **slots = (void **)(void *)block.arguments;
    uint32_t group_size[3];
    const variant *code = prepare_launch(path, region, arguments, &block.header, group_size);

    self.result_parameters = code->traits.result_parameters;
    lane_lock(path);
    maps_enter(&self);
    pack_arguments(&self, code->source, slots);
    if (self.has_counted)
        maps_choose_early(&self);
    lane_unlock(path);

    require(launch_groups(path->queue, code, &block, group_size, 0));
    path->running = code->source->name;
    maps_fetch_early(&self);
    lane_wait(path);

    maps_deliver_direct(&self);
    free_private_copies(&self, slots);
    if (self.has_counted) {
        lane_lock(path);
        maps_exit(&self);
        lane_unlock(path);
    }
    return RAN_ON_DEVICE;
}

// For libomp, which answers omp_get_num_devices() and its kin.
EXPORT int __tgt_get_num_devices(void);

int __tgt_get_num_devices(void) {
    return device_count();
}

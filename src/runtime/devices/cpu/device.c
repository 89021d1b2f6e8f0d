// The CPU as a device. Like a GPU it has memory of its own, so a forgotten copy shows here too.
#include "runtime/base/threads.h"
#include "runtime/devices/common/drivers.h"
#include "runtime/devices/common/launchers.h"
#include "runtime/devices/cpu/fibers.h"
#include "runtime/devices/cpu/host.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sysinfo.h>

enum {
    LOCAL_MEMORY_BYTES = 1 << 20,
    HUGE_PAGE = 2 << 20,
    // Large arrays start at different multiples of this, or their elements would share cache sets.
    STAGGER_BYTES = 17 * MEMORY_ALIGNMENT,
    STAGGER_STEPS = 15,
};

// A launcher may bind several ranks to the same processors, or none to any.
static uint64_t own_processors(void) {
    uint64_t allowed = threads_processor_count();
    local_ranks ranks;
    return find_local_ranks(0, &ranks)
               ? smaller(allowed, larger((uint64_t)get_nprocs() / ranks.count, 1))
               : allowed;
}

ferry_status host_describe(const char *target, device *found) {
    uint64_t threads = own_processors();
    TRY(device_setting("FERRY_CPU_THREADS", MAX_THREADS, &threads));
    struct sysinfo system = {0};
    sysinfo(&system);
    *found = (device){
        .info = {.memory_bytes = system.totalram * system.mem_unit,
                 .local_memory_bytes = LOCAL_MEMORY_BYTES,
                 .max_group_size = MAX_GROUP_SIZE,
                 .compute_units = (unsigned)threads,
                 .subgroup_size = processor_named(target)->lanes,
                 .features = GPU_FEATURES | FERRY_FEATURE_LONG_DOUBLE | FERRY_FEATURE_HOST_MEMORY},
        .max_groups = {UINT32_MAX, UINT32_MAX, UINT32_MAX},
        .max_group_depth = MAX_GROUP_SIZE,
        .ordinal = (int)threads, // for host_open(), since `check` changes compute_units
    };
    snprintf(found->target, sizeof found->target, "%s", target);
    processor_name(found->name, sizeof found->name);
    found->fingerprint = processor_identity();
    return FERRY_OK;
}

static ferry_status discover(const back_end *self) {
    device found;
    add_device(self, &found, host_describe("cpu", &found));
    return FERRY_OK;
}

static void size_pool(uint64_t threads) {
    lock(LOCK_SCHEDULER);
    if (!pool.threads)
        pool.threads = (unsigned)threads;
    unlock(LOCK_SCHEDULER);
}

static void count_usual_threads(void) {
    uint64_t threads = own_processors();
    device_setting("FERRY_CPU_THREADS", MAX_THREADS, &threads);
    size_pool(threads);
}

unsigned host_thread_count(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, count_usual_threads);
    return pool.threads;
}

// `cpu` and `check` share one thread pool.
ferry_status host_open(device *self) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    size_pool((unsigned)self->ordinal);
    pthread_once(&once, commands_catch_faults);
    return FERRY_OK;
}

// Linux would overcommit a larger allocation, and kill the process later.
ferry_status host_check_size(const device *self, size_t bytes) {
    if (bytes > self->info.memory_bytes)
        return fail(FERRY_ERROR_MEMORY, "the machine has only %zu bytes", self->info.memory_bytes);
    return FERRY_OK;
}

static ferry_status allocate(device *self, memory_kind kind, size_t bytes, void **memory) {
    (void)kind;
    TRY(host_check_size(self, bytes));
    if (bytes < HUGE_PAGE) {
        *memory = aligned_alloc(MEMORY_ALIGNMENT, bytes);
        return *memory ? FERRY_OK : out_of_host_memory();
    }
    static atomic_size_t count;
    size_t offset = count++ % STAGGER_STEPS * STAGGER_BYTES;
    void *start;
    if (posix_memalign(&start, HUGE_PAGE, offset + bytes) != 0)
        return out_of_host_memory();
    madvise(start, offset + bytes, MADV_HUGEPAGE);
    *memory = (uint8_t *)start + offset;
    return FERRY_OK;
}

static void release(device *self, memory_kind kind, void *memory, size_t bytes) {
    (void)self, (void)kind;
    free((uint8_t *)memory - (bytes < HUGE_PAGE ? 0 : (uintptr_t)memory % HUGE_PAGE));
}

static ferry_status load(device *self, const image *compiled, void *const *addresses,
                         void **loaded) {
    (void)self;
    static const loader_hook hooks[] = {{HOOK_YIELD, (hook_function *)fiber_yield},
                                        {HOOK_POLL, (hook_function *)residents_poll},
                                        {NULL, NULL}};
    return cpu_load(compiled, addresses, hooks, (cpu_module **)loaded);
}

static void unload(device *self, void *module) {
    (void)self;
    scheduler_await_module(module);
    cpu_unload(module);
}

static bool needs_residents(const cpu_module *module) {
    return module->traits.on_fibers || module->traits.items_per_fiber;
}

// Groups share nothing that depends on their code, so each may run the best that is ready.
static const cpu_module *best_module(const command *work) {
    const successor_finder *successor = &work->kernel.successor;
    const cpu_module *better =
        successor->find ? successor->find(successor->context, &work->args, work->kernel.group_size)
                        : NULL;
    return better && !needs_residents(better) ? better : work->kernel.module;
}

static ferry_status run_groups(const command *work, uint64_t first, uint64_t count) {
    const cpu_module *module = best_module(work);
    if (module != work->kernel.module && first + count == work->units)
        LOG("%s: a specialized variant finishes a launch of the general one", work->kernel.name);
    uint8_t *workspace;
    TRY(command_workspace(work, module, &workspace));
    cpu_entry *entry = (cpu_entry *)module->entry;
    const uint32_t *size = work->kernel.group_size;
    cpu_part part = {.groups = {first, count, {size[0], size[1], size[2]}}};
    return entry(&work->args.header, &part.groups, workspace) == CPU_FINISHED
               ? FERRY_OK
               : command_divergent_barrier(work);
}

// Each unit of a sub-device's launch is a thread, which takes groups until none is left.
static ferry_status claim_groups(const command *work, uint64_t unit, uint64_t units) {
    enum { CLAIMS_PER_THREAD = 16 };
    (void)unit, (void)units;
    const uint32_t *groups = work->args.header.groups;
    uint64_t all = (uint64_t)groups[0] * groups[1] * groups[2],
             step = divide_up(all, CLAIMS_PER_THREAD * work->units);
    for (uint64_t first; (first = atomic_fetch_add(work->started, step)) < all;)
        TRY(run_groups(work, first, smaller(step, all - first)));
    return FERRY_OK;
}

// Groups that may wait for each other are not divided beforehand, so each thread is one unit.
static ferry_status launch_kernel(void *stream, const launch *work) {
    uint64_t groups = (uint64_t)work->groups[0] * work->groups[1] * work->groups[2];
    uint64_t threads = smaller(groups, work->most_units ? work->most_units : pool.threads);
    if (needs_residents(work->module))
        return host_submit(stream, work, threads, residents_run);
    return work->most_units ? host_submit(stream, work, threads, claim_groups)
                            : host_submit(stream, work, groups, run_groups);
}

const back_end cpu_back_end = {
    .info = &cpu_back_end_info,
    .is_built_in = true,
    .discover = discover,
    .open = host_open,
    .allocate = allocate,
    .release = release,
    .load = load,
    .unload = unload,
    .launch = launch_kernel,
    HOST_STREAM_FUNCTIONS,
};

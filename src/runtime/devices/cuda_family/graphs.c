// A graph is a chain of kernels and child graphs. One that differs from a run in some kernels can
// be patched, which leaves its earlier launches as they were. The driver's calls are timed, and the
// cheapest way is taken.
#include "runtime/devices/cuda_family/graphs.h"

#include <string.h>

enum { MAX_GRAPHS = 16, REMEMBERED_RUNS = 32 };

// Building graphs may take this share of the launches' time, and whatever graphs have saved.
static const double building_share = 0.1;

typedef struct graph {
    void *source, *executable, *nodes[RUN_LAUNCHES];
    uint64_t last_use;
    launch_run run; // what the executable does
} graph;

typedef struct run_summary {
    size_t count;
    uint64_t hash;
} run_summary;

static struct {
    graph all[MAX_GRAPHS];
    run_summary recent[REMEMBERED_RUNS]; // a ring of the runs that no graph has matched
    uint64_t uses, misses;
    double launch_seconds, patch_seconds, graph_seconds; // the least of each call so far, or 0
    double balance;
} graphs;

static void note_time(double *least, double start, size_t calls) {
    double seconds = (seconds_now() - start) / (double)calls;
    *least = *least > 0 && *least < seconds ? *least : seconds;
}

static span bytes_of(const held_launch *held) {
    return (span){(const uint8_t *)held, offsetof(held_launch, args) + held->args_bytes};
}

static bool differs(const held_launch *a, const held_launch *b) {
    return memcmp(a, b, bytes_of(a).size) != 0;
}

static cuda_kernel_node node_of(const held_launch *held, const void **parameter) {
    *parameter = held->args;
    const uint32_t *groups = held->groups, *size = held->group_size;
    return (cuda_kernel_node){held->function,
                              {groups[0], groups[1], groups[2]},
                              {size[0], size[1], size[2]},
                              held->local_bytes,
                              .parameters = parameter};
}

static driver_graph child_of(const held_launch *held) {
    driver_graph child;
    memcpy(&child, held->args, sizeof child);
    return child;
}

static int launch_one(const cuda_driver *api, const held_launch *held, void *stream) {
    const uint32_t *groups = held->groups, *size = held->group_size;
    if (!held->function)
        return api->GraphLaunch(child_of(held).executable, stream);
    return api->LaunchKernel(held->function, groups[0], groups[1], groups[2], size[0], size[1],
                             size[2], held->local_bytes, stream, (const void *[]){held->args},
                             NULL);
}

static int launch_each(const launch_run *run, void *stream) {
    double start = seconds_now();
    int error = CUDA_SUCCESS;
    for (size_t i = 0; !error && i < run->count; i++)
        error = launch_one(&API(run->device), &run->launches[i], stream);
    note_time(&graphs.launch_seconds, start, run->count);
    return error;
}

// Graphs

// The driver frees a graph that is still running once it has ended.
static void discard(graph *own) {
    if (own->executable)
        API(own->run.device).GraphExecDestroy(own->executable);
    if (own->source)
        API(own->run.device).GraphDestroy(own->source);
    own->source = own->executable = NULL;
    own->last_use = 0;
}

void graphs_forget(const device *self) {
    for (graph *own = graphs.all; own < graphs.all + MAX_GRAPHS; own++)
        if (own->source && own->run.device == self)
            discard(own);
}

static bool instantiate(graph *own) {
    const cuda_driver *api = &API(own->run.device);
    int error = api->GraphCreate(&own->source, 0);
    for (size_t i = 0; !error && i < own->run.count; i++) {
        const held_launch *held = &own->run.launches[i];
        void **added = &own->nodes[i], **earlier = i ? added - 1 : NULL;
        cuda_kernel_node node = node_of(held, &(const void *){0});
        error = held->function ? api->GraphAddKernelNode(added, own->source, earlier, i > 0, &node)
                               : api->GraphAddChildGraphNode(added, own->source, earlier, i > 0,
                                                             child_of(held).source);
    }
    return !error && !api->GraphInstantiateWithFlags(&own->executable, own->source, 0);
}

// The graph takes the place of the one that has been unused for longest.
static graph *build(const launch_run *run) {
    double start = seconds_now();
    graph *own = graphs.all;
    for (graph *other = own; other < graphs.all + MAX_GRAPHS; other++)
        own = other->last_use < own->last_use ? other : own;
    discard(own);
    memcpy(&own->run, run, offsetof(launch_run, launches) + run->count * sizeof *run->launches);
    bool is_built = instantiate(own);
    graphs.balance -= seconds_now() - start;
    LOG("%s a graph of %zu launches on %s in %.2f ms", is_built ? "built" : "failed to build",
        run->count, run->device->id, 1e3 * (seconds_now() - start));
    if (!is_built)
        discard(own);
    return is_built ? own : NULL;
}

static bool patch(graph *own, const launch_run *run, size_t changes) {
    double start = seconds_now();
    for (size_t i = 0; i < run->count; i++) {
        const held_launch *wanted = &run->launches[i];
        if (!differs(wanted, &own->run.launches[i]))
            continue;
        cuda_kernel_node node = node_of(wanted, &(const void *){0});
        if (API(run->device).GraphExecKernelNodeSetParams(own->executable, own->nodes[i], &node)) {
            discard(own);
            return false;
        }
        memcpy(&own->run.launches[i], wanted, bytes_of(wanted).size);
    }
    note_time(&graphs.patch_seconds, start, changes);
    return true;
}

// Choosing

// Returns SIZE_MAX if patches cannot turn one into the other.
static size_t count_changes(const launch_run *wanted, const launch_run *old) {
    size_t changes = 0;
    if (old->device != wanted->device || old->count != wanted->count)
        return SIZE_MAX;
    for (size_t i = 0; i < wanted->count; i++) {
        bool has_changed = differs(&wanted->launches[i], &old->launches[i]);
        if (has_changed && !(wanted->launches[i].function && old->launches[i].function))
            return SIZE_MAX;
        changes += has_changed;
    }
    return changes;
}

static graph *find_closest(const launch_run *run, size_t *fewest) {
    graph *best = NULL;
    *fewest = SIZE_MAX;
    for (graph *own = graphs.all; *fewest && own < graphs.all + MAX_GRAPHS; own++) {
        size_t changes = own->executable ? count_changes(run, &own->run) : SIZE_MAX;
        best = changes < *fewest ? own : best;
        *fewest = smaller(changes, *fewest);
    }
    return best;
}

// Remembers the run, and returns whether it has been seen lately, or else only one of its length.
static bool is_repeated(const launch_run *run, bool takes_any_of_length) {
    digest hash = {0};
    for (size_t i = 0; i < run->count; i++)
        hash = digest_chain(hash, bytes_of(&run->launches[i]));
    bool is_found = false;
    for (const run_summary *old = graphs.recent; old < graphs.recent + REMEMBERED_RUNS; old++)
        is_found |= old->count == run->count && (takes_any_of_length || old->hash == hash.low);
    graphs.recent[graphs.misses++ % REMEMBERED_RUNS] = (run_summary){run->count, hash.low};
    return is_found;
}

static double saving_of(const launch_run *run, size_t changes) {
    return (double)run->count * graphs.launch_seconds - graphs.graph_seconds -
           (double)changes * graphs.patch_seconds;
}

// Returns a graph that does just what the run does, or NULL if single launches are quicker.
static graph *choose(const launch_run *run) {
    if (run->count < 2 || saving_of(run, 0) <= 0)
        return NULL;
    size_t changes;
    graph *closest = find_closest(run, &changes);
    if (changes && is_repeated(run, !closest) && graphs.balance >= 0)
        return build(run);
    if (!closest || saving_of(run, changes) <= 0 || (changes && !patch(closest, run, changes)))
        return NULL;
    graphs.balance += saving_of(run, changes);
    return closest;
}

// A graph's first launch also uploads it, so that one is not timed.
int graphs_submit(const launch_run *run, void *native_stream) {
    graph *chosen = choose(run);
    graphs.balance += building_share * (double)run->count * graphs.launch_seconds;
    if (!chosen)
        return launch_each(run, native_stream);
    double start = seconds_now();
    if (API(run->device).GraphLaunch(chosen->executable, native_stream) != CUDA_SUCCESS) {
        discard(chosen);
        return launch_each(run, native_stream);
    }
    if (chosen->last_use)
        note_time(&graphs.graph_seconds, start, 1);
    else
        graphs.balance -= seconds_now() - start;
    chosen->last_use = ++graphs.uses;
    return CUDA_SUCCESS;
}

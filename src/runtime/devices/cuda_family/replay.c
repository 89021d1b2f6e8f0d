// Holds back launches that come faster than the driver takes them, so that they can be submitted as
// one graph.
//
// Only one stream of the process holds launches at a time, and each call of the driver that could
// tell submits them first. So the driver gets the same work in the same order. If no such call
// comes, a thread of libferry's submits them within a fraction of a millisecond. Calls that bypass
// libferry could tell, so nothing is held back once there is a sign of those.
#include "runtime/base/lifecycle.h"
#include "runtime/base/threads.h"
#include "runtime/devices/common/driver_calls.h"
#include "runtime/devices/cuda_family/graphs.h"

#include <link.h>
#include <string.h>
#include <unistd.h>

enum {
    DIRECT_LAUNCHES = 4, // of each burst, which keep the device busy while the next are held
    MOST_DIRECT_LAUNCHES = 64,
    WARM_UP_LAUNCHES = 256, // so many must have kept the device waiting, before any is held
    TICK_MICROSECONDS = 100,
    IDLE_TICKS = 200,
};

// A longer pause between two launches ends a burst. After the second time, the host is taken to
// have had work of its own.
static const double longest_gap_seconds = 10e-6, own_work_seconds = 50e-6;

// These use the driver themselves, on any thread.
static const char foreign_libraries[] =
    "libcu[!dr]*|libcud[!a]*|libcudart*|libcurand*|libnccl*|libnpp*|libnvshmem*";

typedef enum replay_state {
    REPLAY_UNDECIDED,
    REPLAY_ON,
    REPLAY_ONLY_RUNS,
    REPLAY_OFF
} replay_state;

// LOCK_REPLAY guards this.
static struct {
    _Atomic replay_state state;
    cuda_stream *stream; // whose launches the run holds
    launch_run run;
    uint64_t taken; // counts the launches
    bool has_thread;
} replay;

static _Atomic bool replay_is_holding;

static _Thread_local struct {
    const cuda_stream *stream,
        *declared; // of the burst, and of a run that the program has declared
    double latest;
    uint64_t launches, candidates;
    uint64_t more_direct; // launches beyond DIRECT_LAUNCHES that a burst begins with
} burst;

// Submitting

static void submit(void) {
    if (!replay.run.count)
        return;
    TRY_TO_LOOK(replay.run.device);
    int error = entered == FERRY_OK ? graphs_submit(&replay.run, replay.stream->native) : 0;
    if (error && !cuda_is_fault(vendor_of(replay.run.device), error))
        replay_errors[replay.run.device->index] = error;
    replay.run.count = 0;
    replay_is_holding = false;
}

// Launches that are held back while the host works lose their overlap with that. So after a short
// burst that the host has not followed at once with a call, none of that length is held.
static void end_burst(void) {
    if (burst.stream && burst.launches >= DIRECT_LAUNCHES) {
        if (seconds_now() < burst.latest + own_work_seconds)
            burst.more_direct /= 2;
        else if (burst.launches < MOST_DIRECT_LAUNCHES)
            burst.more_direct =
                larger(burst.more_direct, 2 * (burst.launches + 1 - DIRECT_LAUNCHES));
    }
    burst.stream = NULL;
}

void replay_submit(void) {
    end_burst();
    replay_submit_within_burst();
}

void replay_submit_within_burst(void) {
    if (!replay_is_holding)
        return;
    lock(LOCK_REPLAY);
    submit();
    unlock(LOCK_REPLAY);
}

void replay_forget_modules(const device *self) {
    lock(LOCK_REPLAY);
    graphs_forget(self);
    unlock(LOCK_REPLAY);
}

// Submits the run if no launch has been taken since the last look. Returns whether one has.
static bool look(uint64_t *taken) {
    lock(LOCK_REPLAY);
    device *target = replay_is_holding ? replay.stream->device : NULL;
    bool is_active = *taken != replay.taken;
    *taken = replay.taken;
    unlock(LOCK_REPLAY);
    if (target && !is_active) {
        driver_call_begin(target);
        replay_submit();
        driver_call_end(target, FERRY_OK);
    }
    return is_active;
}

static bool may_end(void) {
    lock(LOCK_REPLAY);
    bool is_needed = replay.has_thread = replay_is_holding;
    unlock(LOCK_REPLAY);
    return !is_needed;
}

static void *watch(void *unused) {
    thread_unbind();
    uint64_t taken = 0;
    for (unsigned idle = 0; idle < IDLE_TICKS || !may_end(); idle = look(&taken) ? 0 : idle + 1)
        usleep(TICK_MICROSECONDS);
    return unused;
}

// Holding

static int is_foreign_library(struct dl_phdr_info *object, size_t size, void *unused) {
    (void)size, (void)unused;
    return matches_patterns(basename(object->dlpi_name), foreign_libraries);
}

static replay_state decide(const cuda_driver *api) {
    char storage[16];
    const char *wish = setting("FERRY_REPLAY", storage, sizeof storage);
#define LACKS(name, suffix, parameters) !api->name ||
    if (CUDA_GRAPH_FUNCTIONS(LACKS)(wish && is_negative(wish)))
        return REPLAY_OFF;
#undef LACKS
    return dl_iterate_phdr(is_foreign_library, NULL) ? REPLAY_ONLY_RUNS : REPLAY_ON;
}

static uint64_t shape_of(const launch *work) {
    const uint32_t *size = work->group_size;
    return (uint64_t)work->local_bytes << 32 | size[2] << 22 | size[1] << 11 | size[0];
}

// The driver has accepted such a launch before, so no error comes late that could have come now.
static bool is_plain(const launch *work) {
    const cuda_module *module = work->module;
    return module->accepted_shape == shape_of(work) && !module->may_poll && !work->is_cooperative &&
           work->args_bytes <= HELD_ARGUMENT_BYTES;
}

// Starting the thread and building a graph take as long as a hundred launches. A burst counts
// towards that only as far as it has not been followed by a wait for the device, or by other work.
static void discount_burst(void) {
    static const double launch_seconds = 3e-6;
    if (burst.launches < DIRECT_LAUNCHES || burst.candidates > WARM_UP_LAUNCHES)
        return;
    uint64_t idle = (uint64_t)((seconds_now() - burst.latest) / launch_seconds);
    burst.candidates -= smaller(smaller(idle, burst.launches), burst.candidates);
}

static bool continues_burst(const cuda_stream *stream) {
    bool continues = burst.stream == stream && seconds_now() < burst.latest + longest_gap_seconds;
    if (!continues) {
        end_burst();
        discount_burst();
    }
    burst.launches = continues ? burst.launches + 1 : 0;
    return burst.launches >= DIRECT_LAUNCHES + burst.more_direct &&
           ++burst.candidates > WARM_UP_LAUNCHES;
}

// Another thread's submission of the run could block behind a poller that waits for that thread.
static bool is_allowed(const cuda_stream *stream) {
    if (replay.state == REPLAY_UNDECIDED)
        replay.state = decide(&API(stream->device));
    return (burst.declared == stream ? replay.state != REPLAY_OFF
                                     : replay.state == REPLAY_ON && !replay_has_seen_others) &&
           !pollers_were_running();
}

static bool may_hold(const cuda_stream *stream, const launch *work) {
    return replay.state != REPLAY_OFF && (burst.declared == stream || continues_burst(stream)) &&
           is_plain(work) && is_allowed(stream);
}

static void add_to_run(cuda_stream *stream, const launch *work) {
    held_launch *added = &replay.run.launches[replay.run.count++];
    added->function = ((const cuda_module *)work->module)->function;
    memcpy(added->groups, work->groups, sizeof added->groups);
    memcpy(added->group_size, work->group_size, sizeof added->group_size);
    added->local_bytes = work->local_bytes;
    added->args_bytes = (uint32_t)work->args_bytes;
    memcpy(added->args, work->args, work->args_bytes);
    replay.run.device = stream->device;
    replay.stream = stream;
    replay.taken++;
    replay_is_holding = true;
}

static bool hold(cuda_stream *stream, const launch *work) {
    lock(LOCK_REPLAY);
    if (replay.stream != stream)
        submit();
    if (!replay.has_thread && burst.declared != stream)
        replay.has_thread = thread_start(watch, NULL, 0, NULL) == 0;
    bool is_held = replay.has_thread || burst.declared == stream;
    if (is_held)
        add_to_run(stream, work);
    if (replay.run.count == RUN_LAUNCHES)
        submit();
    unlock(LOCK_REPLAY);
    return is_held;
}

bool replay_takes(cuda_stream *stream, const launch *work) {
    bool is_held = may_hold(stream, work) && hold(stream, work);
    if (is_held)
        replay_note_launch(stream, work);
    return is_held;
}

void replay_note_launch(const cuda_stream *stream, const launch *work) {
    atomic_store_explicit(&((cuda_module *)work->module)->accepted_shape, shape_of(work),
                          memory_order_relaxed);
    burst.stream = stream;
    burst.latest = replay.state == REPLAY_OFF ? 0 : seconds_now();
}

void replay_join_run(void *handle, const driver_graph *work, bool *has_joined) {
    cuda_stream *stream = handle;
    argument_buffer args;
    memcpy(&args, work, sizeof *work);
    *has_joined =
        burst.declared == stream && is_allowed(stream) &&
        hold(stream,
             &(launch){.module = &(cuda_module){0}, .args = &args, .args_bytes = sizeof *work});
}

void replay_declare_run(void *stream, bool begins) {
    burst.declared = begins ? stream : NULL;
    if (!begins)
        replay_submit();
}

// A forked child cannot use the driver, and the parent submits what is held.
static void forget_run(void) {
    replay.state = REPLAY_OFF;
    replay.run.count = 0;
    replay_is_holding = false;
}
LIFECYCLE_HOOK(AFTER_FORK_IN_CHILD, forget_run);
LIFECYCLE_HOOK(EXIT_DEVICES, replay_submit);

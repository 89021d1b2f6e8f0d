// A launch that is queued on a GPU keeps its variant, and a program can queue thousands during one
// compile. So while a better variant is on its way, the program is kept only a few milliseconds
// ahead of the device. The device never runs dry, and the host's time for that is bounded. Only a
// long queue keeps a device busy whose driver stalls to compile, so that is not paced.
#include "runtime/compile/autotune/autotune.h"
#include "runtime/compile/autotune/tuner.h"

#include <sched.h>
#include <stdatomic.h>
#include <unistd.h>

enum { SHORTEST_STRIDE = 2, FIRST_STRIDE = 4, PAUSE_MICROSECONDS = 100 };

// An event follows each stride of launches, and the next stride ends with a wait for that.
static const double stride_seconds = 2e-3;

// A driver's own queue holds only a few strides of launches that are shorter than this.
static const double shortest_launch_seconds = 10e-6;

// A kernel's launches wait so long in all: while its time is not known, and otherwise.
static const double patience_for_time = 0.02, patience = 1;

// Sleeping would take longer than a stride of a short kernel whose time is not known yet.
static const double yielding_seconds = 200e-6;

// Returns 0 if the time is not known. `special` is the launch's specialization, or NULL.
static double launch_seconds(const autotuner *own, const specialization *special) {
    double seconds = special ? special->seconds : 0;
    return seconds > 0 ? seconds : own->used.latest_seconds;
}

bool autotune_may_be_long(const autotuner *own, const argument_buffer *args,
                          const uint32_t group[3], double seconds) {
    if (!own)
        return false;
    double known = launch_seconds(own, find_specialization(own, args, group));
    return known <= 0 || known >= seconds;
}

// A challenger that has lost before is tried only now and then, and is not worth a wait. A leader
// on probation is, since the cost model may have been far off.
static bool awaits_verdict(const autotuner *own) {
    for (uint64_t i = own->samples_ended; i < own->samples_begun; i++) {
        const sample *timed = &own->samples[i % MAX_SAMPLES];
        if (timed->special && timed->special->order.kept.probation.rival_cost > 0)
            return true;
        const standing *rival =
            timed->special ? &timed->special->order.kept.of[timed->turn.challenger] : NULL;
        if (rival && timed->turn.challenger != timed->turn.leader &&
            (!rival->setbacks || rival->evidence > 1))
            return true;
    }
    return false;
}

static bool expects_better(const autotuner *own, double seconds) {
    if (seconds > 0 && seconds < shortest_launch_seconds)
        return false;
    return own->pace.awaits_exact || own->is_providing || may_need_code(own) ||
           awaits_verdict(own) ||
           (seconds <= 0 && own->samples_ended < own->samples_begun &&
            own->pace.waited < patience_for_time);
}

// Decides whether pacing goes on, and with which stride. A kernel that polls may be waiting for a
// launch that is yet to come.
static bool review(autotuner *own) {
    bool may_be_stuck = device_may_be_polling(own->general.device);
    lock(LOCK_AUTOTUNE);
    bool goes_on = !background_is_stopped() && own->pace.waited < patience && !may_be_stuck;
    if (goes_on)
        collect_samples(own);
    double seconds = launch_seconds(own, own->pace.special);
    own->pace.is_on = goes_on = goes_on && expects_better(own, seconds);
    unlock(LOCK_AUTOTUNE);
    own->pace.launches_left =
        seconds > 0 ? larger((uint64_t)(stride_seconds / seconds), SHORTEST_STRIDE) : FIRST_STRIDE;
    return goes_on;
}

static void await_event(autotuner *own) {
    device *target = own->general.device;
    double start = seconds_now(), earlier = own->pace.waited;
    while (!target->back_end->has_passed(target, own->pace.event) && review(own)) {
        if (own->pace.waited - earlier < yielding_seconds)
            sched_yield();
        else
            usleep(PAUSE_MICROSECONDS);
        own->pace.waited = earlier + seconds_now() - start;
    }
    if (earlier < patience && own->pace.waited >= patience)
        LOG("%s: launches no longer wait for a better variant", own->general.source->name);
}

void stop_pacing(autotuner *own) {
    device *target = own->general.device;
    if (own->pace.event)
        target->back_end->destroy_event(target, own->pace.event);
    own->pace.event = NULL;
}

static void end_stride(autotuner *own, void *stream) {
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    if (own->pace.event)
        await_event(own);
    stop_pacing(own);
    if (!review(own))
        own->pace.launches_left = 0;
    else if (own->general.device->back_end->record_event(stream, &own->pace.event) != FERRY_OK)
        own->pace.event = NULL;
    pthread_setcancelstate(cancel_state, NULL);
}

void autotune_await_exact(autotuner *own, bool awaits_exact) {
    if (own)
        own->pace.awaits_exact = awaits_exact;
}

void autotune_pace(autotuner *own, void *stream) {
    if (!own || !own->pace.is_on || atomic_exchange(&own->pace.is_taken, true))
        return;
    if (own->pace.launches_left <= 1)
        end_stride(own, stream);
    else
        own->pace.launches_left--;
    own->pace.is_taken = false;
}

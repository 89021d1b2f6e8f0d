// Times launches with the device's events, and passes the results on.
#include "runtime/compile/autotune/autotune.h"
#include "runtime/compile/autotune/tuner.h"

#include <stdio.h>

static const double shortest_seconds = 1e-9;

// Timing a GPU's launch costs the host about three more. So after one that is shorter than this,
// the next to be timed comes so many times as late.
static const double brief_seconds = 30e-6;
enum { BRIEF_SPACING = 16 };

// A GPU's launch that has not run this long is left to end, since the candidates depend on its
// time.
static const double lasting_seconds = 5e-3;

void publish_leader(specialization *special) {
    size_t leader = special->order.kept.leader;
    special->seconds = special->order.kept.seconds;
    if (leader != GENERAL && !special->candidates[leader].code)
        return;
    special->leader = special->candidates[leader].code;
    special->has_leader = true;
    special->count.due = 0;
}

sample *begin_sample(autotuner *own, const argument_buffer *args) {
    sample *timed = &own->samples[own->samples_begun++ % MAX_SAMPLES];
    *timed = (sample){.items = items_of(args), .submitted = seconds_now()};
    return timed;
}

void autotune_time(const device *target, void *stream, sample *timed) {
    void **event = &timed->events[timed->recorded];
    if (target->back_end->record_event(stream, event) != FERRY_OK)
        *event = NULL;
    timed->recorded++;
}

static void free_events(device *target, sample *timed) {
    for (size_t i = 0; i < LENGTH(timed->events); i++)
        if (timed->events[i])
            target->back_end->destroy_event(target, timed->events[i]);
}

void free_samples(autotuner *own) {
    while (own->samples_ended < own->samples_begun)
        free_events(own->general.device, &own->samples[own->samples_ended++ % MAX_SAMPLES]);
}

static bool has_ended(device *target, sample *timed) {
    void **events = timed->events;
    if (timed->recorded < LENGTH(timed->events))
        return false;
    if (!events[0] || !events[1] || target->back_end->has_passed(target, events[1]))
        return true;
    if (!timed->special && timed->started <= 0 && target->back_end->has_passed(target, events[0]))
        timed->started = seconds_now();
    return false;
}

// Returns 0 if the device has failed to time the launch.
static double seconds_of(device *target, const sample *timed) {
    double seconds = 0;
    if (!timed->events[0] || !timed->events[1] ||
        target->back_end->time_events(target, timed->events[0], timed->events[1], &seconds) !=
            FERRY_OK)
        return 0;
    return seconds > shortest_seconds ? seconds : shortest_seconds;
}

// The sample stands for the launches since the last one.
static void add_usage(autotuner *own, const sample *timed, double seconds) {
    usage *used = &own->used;
    if (timed->number <= used->accounted)
        return;
    used->seconds += seconds * (double)(timed->number - used->accounted);
    used->accounted = timed->number;
    used->latest_seconds = seconds;
    used->latest_items = timed->items;
    if (own->general.device->info.is_gpu && seconds < brief_seconds)
        used->next_timed = larger(used->next_timed, BRIEF_SPACING * timed->number);
}

static void log_candidate(const autotuner *own, const specialization *special, size_t index,
                          const char *verdict) {
    const candidate *tried = &special->candidates[index];
    const image_traits *traits = tried->code ? &tried->code->traits : &own->general.traits;
    LOG("%s: %s, %u wide and %u high, in groups of %u x %u x %u%s%s, estimated at %.2f, %s",
        own->general.source->name, index == GENERAL ? "general" : "specialized",
        (unsigned)larger(traits->width, 1), (unsigned)larger(traits->rows_per_thread, 1),
        traits->group.size[0], traits->group.size[1], traits->group.size[2],
        tried->known.spends_registers ? " with more registers" : "",
        tried->known.streamed_bytes ? " with streaming stores" : "",
        special->order.kept.of[index].estimate, verdict);
}

static void add_turn(const autotuner *own, const sample *timed, double seconds) {
    specialization *special = timed->special;
    const standings *kept = &special->order.kept;
    size_t leader = kept->leader;
    bool ends_trial = ranking_take_time(&special->order, timed->turn, seconds, timed->items);
    if (kept->leader != leader) {
        log_candidate(own, special, kept->leader, "is faster, and now leads");
    } else if (ends_trial) {
        char verdict[64];
        snprintf(verdict, sizeof verdict, "takes %.2f of the leader's %.1f us",
                 kept->of[timed->turn.challenger].ratio, 1e6 * kept->seconds);
        log_candidate(own, special, timed->turn.challenger, verdict);
    }
    publish_leader(special);
}

void collect_samples(autotuner *own) {
    device *target = own->general.device;
    for (; own->samples_ended < own->samples_begun; own->samples_ended++) {
        sample *timed = &own->samples[own->samples_ended % MAX_SAMPLES];
        if (!has_ended(target, timed))
            return;
        double seconds = seconds_of(target, timed);
        free_events(target, timed);
        if (timed->special)
            add_turn(own, timed, seconds);
        else
            add_usage(own, timed, seconds);
    }
}

// Returns for how long the oldest timed launch has been seen to run, or 0.
static double seconds_running(const autotuner *own) {
    const sample *oldest = &own->samples[own->samples_ended % MAX_SAMPLES];
    if (own->samples_ended == own->samples_begun || oldest->started <= 0 ||
        oldest->number <= own->used.accounted)
        return 0;
    double seconds = seconds_now() - oldest->started;
    return seconds >= lasting_seconds || !own->general.device->info.is_gpu ? seconds : 0;
}

double least_launch_seconds(const autotuner *own) {
    double running = seconds_running(own), latest = own->used.latest_seconds;
    return running > latest ? running : latest;
}

// This includes the launches that are still queued, and so a kernel may be hot before one ends.
double seconds_used(const autotuner *own) {
    const usage *used = &own->used;
    return used->seconds +
           least_launch_seconds(own) * (double)(used->count.launches - used->accounted);
}

void restart_usage(autotuner *own) {
    usage *used = &own->used;
    used->accounted = used->count.launches;
    used->seconds = 0;
    used->count.due = used->next_timed = 0;
}

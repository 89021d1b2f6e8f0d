// The threads are not nice, since a launch may wait for one, and a driver's threads would inherit
// that. The compiles are.
#include "runtime/core/preload.h"

#include "runtime/base/lifecycle.h"
#include "runtime/base/threads.h"
#include "runtime/compile/autotune/autotune.h"
#include "runtime/core/forecast.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum {
    FIRST_PROGRAMS = 4, // the others get their forecast at their first launch
    MAX_THREADS = 16,
    PROCESSORS_PER_THREAD = 4,     // until launches have had to load for themselves
    MAX_GUESSED_BYTES = 256 << 10, // exit and fork() wait for a load, so a guess must be brief
    SUCCESSOR_NICENESS = 5,
    GUESS_NICENESS = 10,
    SPARE_NICENESS = 15,
};

static const double linger_seconds = 0.1;

// Exit waits so long for the variants that drafts stand in for, and looks at them this often.
static const double exit_patience = 1, exit_poll_seconds = 2e-3;

typedef enum task_kind {
    COMPILE_SPARE = BASIS_SPARE, // the image only goes to the cache
    LOAD_GUESS = BASIS_NONE,
    LOAD_LIKELY = BASIS_LATEST,
    LOAD_RECORDED = BASIS_RECORD,
    LOAD_SUCCESSOR,
    READ_FORECAST,
    HOLD_CANDIDATE, // keeps an order of the autotuner alive until it has reached the cache
} task_kind;

// A task counts among the users of its program.
typedef struct task {
    task_kind kind;
    program *owner;
    variant_name name;
    forecast *unread;
    jit_image *compiled;
    double retry_time;   // of a load that a polling kernel has put off
    bool has_candidates; // the autotuner has ordered those that it lacks
    bool replaces_draft;
    bool is_requested, is_inspected, is_taken, is_dropped;
    struct task *next;
} task;

// LOCK_JIT guards this, and jit_progress announces its changes.
static struct preloader {
    _Atomic uint64_t devices; // a bit for each on which it is on
    bool is_stopped, has_launched;
    forecast *forecasts;
    task *tasks; // the oldest first
    unsigned threads, idle, busy, own_loads;
    int waiting; // launches that have no variant yet
} preloader;

static _Thread_local bool is_busy;

bool preload_is_on(const device *target) {
    return preloader.devices >> target->index & 1;
}

// Tasks

static bool add_task(task wanted) {
    task *added = malloc(sizeof *added), **link = &preloader.tasks;
    if (!added)
        return false;
    *added = wanted;
    added->owner->jit.users++;
    while (*link)
        link = &(*link)->next;
    *link = added;
    return true;
}

static void add_load(const forecast *origin, kernel *source, known_values known,
                     forecast_basis basis) {
    if (basis > BASIS_NONE || forecast_favors(origin, known))
        add_task((task){(task_kind)basis, origin->owner, .name = {source, origin->target, known}});
}

static forecast *find_forecast(const program *owner, const device *target) {
    forecast *found = preloader.forecasts;
    while (found && (found->owner != owner || found->target != target))
        found = found->next;
    return found;
}

static forecast *forecast_for(program *owner, device *target) {
    forecast *found = find_forecast(owner, target);
    if (found || !(found = calloc(1, sizeof *found)))
        return found;
    *found = (forecast){owner, target, .next = preloader.forecasts};
    add_task((task){READ_FORECAST, owner, .unread = found});
    return preloader.forecasts = found;
}

static bool is_needless(const task *own) {
    return own->is_dropped || own->owner->is_closed || preloader.is_stopped;
}

// Loading must not run the program's device constructors. So a kernel with variables waits until a
// launch has made those.
static bool lacks_variables(const task *own) {
    return own->kind <= LOAD_RECORDED && own->compiled && own->compiled->status == FERRY_OK &&
           own->compiled->image.variable_count && !own->owner->states[own->name.target->index];
}

// A driver may load only one image at a time. So a load that no launch may ever need does not start
// while one waits. Nor is the first load that needs a driver's compiler made here, since it calls
// dlopen() for that. It could deadlock with a constructor that uses the device meanwhile.
static bool is_loadable(const task *own) {
    const device *target = own->name.target;
    bool gives_way = preloader.waiting && (own->kind == LOAD_GUESS || own->kind == LOAD_SUCCESSOR);
    if (!own->is_inspected || !target->is_open || lacks_variables(own) ||
        (own->retry_time > 0 && own->retry_time > seconds_now()))
        return false;
    bool needs_compiler = own->compiled && own->compiled->status == FERRY_OK &&
                          !own->compiled->image.machine_code.size;
    return target->back_end->is_built_in || ((target->has_loaded || !needs_compiler) && !gives_way);
}

// A region that can have small teams is launched with another variant if it has many.
static void guess_small_teams(const task *own) {
    variant_name small = own->name;
    device_model model = model_of(small.target);
    small.known = policy_for_small_teams(&model, small.known);
    add_task((task){own->kind == COMPILE_SPARE ? COMPILE_SPARE : LOAD_LIKELY, own->owner,
                    .name = small});
}

// Group functions can take several times as long in code that accepts any group.
static void guess_usual_group(const task *own) {
    const variant_name *name = &own->name;
    known_values usual[MAX_GUESSES];
    if (forecast_guesses(name->source, name->target, GUESS_USUAL_GROUP, usual))
        add_task((task){COMPILE_SPARE, own->owner, .name = {name->source, name->target, *usual}});
}

static void inspect(task *own) {
    own->is_inspected = true;
    if (own->kind > LOAD_LIKELY || !own->compiled || own->compiled->status != FERRY_OK)
        return;
    const image_traits *traits = &own->compiled->image.traits;
    if (traits->takes_small_teams)
        guess_small_teams(own);
    else if (own->kind <= LOAD_GUESS && traits->cooperative && !traits->is_openmp &&
             !own->name.known.group.size[0] && !own->name.known.is_draft)
        guess_usual_group(own);
}

static bool lacks_candidates(const task *own) {
    return own->kind == LOAD_RECORDED && own->compiled && !own->has_candidates &&
           own->name.target->info.is_gpu && own->name.source->code;
}

static bool only_holds_order(const task *own) {
    return own->is_requested && (own->kind == HOLD_CANDIDATE || own->kind == COMPILE_SPARE);
}

// The quick steps come before the loads, since they keep the compiler busy.
static task *choose_task(void) {
    task *loadable = NULL;
    for (task *next = preloader.tasks; next; next = next->next) {
        if (next->is_taken)
            continue;
        if (!next->is_requested || is_needless(next))
            return next;
        if (!next->is_inspected && jit_is_ready(next->compiled))
            inspect(next);
        if (lacks_candidates(next) || (only_holds_order(next) && next->is_inspected))
            return next;
        if (!loadable && is_loadable(next))
            loadable = next;
    }
    return loadable;
}

// Loading must not run another program's device constructors, nor make the driver reserve stacks.
static bool may_load(const task *own) {
    const jit_image *compiled = own->compiled;
    if (!compiled || compiled->status != FERRY_OK || !own->name.source->code)
        return false;
    return own->kind == LOAD_SUCCESSOR ||
           (!compiled->image.traits.has_dynamic_stack &&
            (!compiled->image.variable_count || !compiled->wanted.bindings.size) &&
            (own->kind == LOAD_RECORDED || compiled->image.code.size <= MAX_GUESSED_BYTES));
}

static void hold_candidate(void *origin, jit_image *ordered) {
    const task *parent = origin;
    lock(LOCK_JIT);
    bool is_held = add_task((task){HOLD_CANDIDATE, parent->owner, parent->name, .compiled = ordered,
                                   .is_requested = true});
    unlock(LOCK_JIT);
    if (!is_held)
        jit_release(ordered);
}

static int niceness_of(task_kind kind) {
    return kind == LOAD_SUCCESSOR  ? SUCCESSOR_NICENESS
           : kind == COMPILE_SPARE ? SPARE_NICENESS
                                   : GUESS_NICENESS;
}

// Takes the task's next step, and returns whether that was its last.
static bool step(task *own) {
    if (only_holds_order(own))
        return true;
    if (own->kind == READ_FORECAST) {
        forecast_read(own->unread);
    } else if (lacks_candidates(own)) {
        own->has_candidates = true;
        const variant like = {own->name.source, own->name.target, .wanted = own->name.known};
        if (!variants_loaded(&own->name))
            autotune_compile_ahead(&like, own->compiled, GUESS_NICENESS, hold_candidate, own);
        return false;
    } else if (!own->is_requested && !variants_loaded(&own->name)) {
        own->compiled = jit_order(own->name.source, own->name.target,
                                  (jit_options){.known = own->name.known}, niceness_of(own->kind));
        return false;
    } else if (may_load(own) && variants_try(&own->name, own->compiled)) {
        LOG("%s on %s: loaded in the background", own->name.source->name, own->name.target->id);
    } else if (may_load(own) && device_may_be_polling(own->name.target)) {
        own->retry_time = seconds_now() + linger_seconds;
        return false;
    }
    return true;
}

// Threads: these functions are called with LOCK_JIT held, and may release it for a while.

static void remove_task(task *own) {
    LIST_REMOVE(preloader.tasks, own, next);
    own->owner->jit.users--;
    unlock(LOCK_JIT);
    jit_release(own->compiled);
    free(own);
    lock(LOCK_JIT);
}

// Exit waits for a step, so this comes before it.
static void await_constructors_unlocked(void) {
    unlock(LOCK_JIT);
    await_constructors();
    lock(LOCK_JIT);
}

static bool step_unlocked(task *own) {
    preloader.busy += is_busy = true;
    unlock(LOCK_JIT);
    bool is_last = step(own);
    lock(LOCK_JIT);
    preloader.busy--;
    is_busy = false;
    if (preloader.is_stopped)
        wake_all(&jit_progress);
    return is_last;
}

static void run_task(task *own) {
    own->is_taken = true;
    if (own->is_requested && !is_needless(own))
        await_constructors_unlocked();
    bool is_run = !is_needless(own), is_over = !is_run || step_unlocked(own);
    if (is_run && own->unread) {
        own->unread->is_read = true;
        forecast_advance(own->unread, add_load);
    }
    own->is_requested = true;
    own->is_taken = false;
    if (is_over)
        remove_task(own);
}

// Returns NULL once there has been no task for a while.
static task *await_task(void) {
    task *found;
    preloader.idle++;
    for (double end = seconds_now() + linger_seconds;
         !(found = choose_task()) && (preloader.tasks || seconds_now() < end);)
        wait_unlocked_until(&jit_progress, LOCK_JIT, seconds_now() + linger_seconds);
    preloader.idle--;
    return found;
}

static void *work(void *environment);

// Wakes the idle threads, or else starts one more.
static void call_for_help(void) {
    unsigned processors = threads_processor_count();
    size_t limit = smaller(divide_up(processors, PROCESSORS_PER_THREAD) + preloader.own_loads,
                           smaller(processors, MAX_THREADS));
    if (preloader.idle)
        wake_all(&jit_progress);
    char **environment = preloader.idle || preloader.threads >= limit ? NULL : environment_copy();
    if (environment && thread_start(work, (void *)environment, 0, NULL) == 0)
        preloader.threads++;
    else
        free((void *)environment);
}

// Only a driver's loads are slow enough to be worth more threads.
static void *work(void *environment) {
    environment_adopt((char **)environment);
    thread_unbind();
    variant_make_loads_optional();
    lock(LOCK_JIT);
    for (task *next; (next = await_task()); run_task(next))
        if (next->is_requested && !is_needless(next) && !next->name.target->back_end->is_built_in)
            call_for_help();
    preloader.threads--;
    unlock(LOCK_JIT);
    environment_adopt(NULL);
    free(environment);
    return NULL;
}

static void announce(void) {
    if (preloader.tasks && (preloader.idle || !preloader.threads))
        call_for_help();
}

// Callers

static void begin(device *target) {
    program *found[FIRST_PROGRAMS];
    size_t count = programs_hold_newest(found, FIRST_PROGRAMS);
    lock(LOCK_JIT);
    if (!preloader.is_stopped)
        preloader.devices |= UINT64_C(1) << target->index;
    for (size_t i = 0; i < count; i++) {
        if (!preloader.is_stopped)
            forecast_for(found[i], target);
        found[i]->jit.users--;
    }
    unlock(LOCK_JIT);
}

preload_mode preload_setting(void) {
    char storage[16];
    const char *value = setting("FERRY_COMPILE_AHEAD", storage, sizeof storage);
    if (!value)
        return PRELOAD_ON;
    return is_negative(value)           ? PRELOAD_OFF
           : strcasecmp(value, "eager") ? PRELOAD_ON
                                        : PRELOAD_EAGER;
}

static void watch_device(device *target) {
    if (!target->is_open && !target->target_info->is_instrumented &&
        preload_setting() == PRELOAD_ON)
        begin(target);
    lock(LOCK_JIT);
    announce();
    unlock(LOCK_JIT);
}

static void watch_devices(void) {
    devices_watch(watch_device);
}
LIFECYCLE_HOOK(AT_LOAD, watch_devices);

// A launch has shown which variant its kernel needs, and what the others are likely to need. A
// right guess goes on if a stand-in waits for it.
static void drop_guesses(const forecast *own, const variant_name *launched) {
    bool has_stand_in = variants_stand_in(launched);
    for (task *next = preloader.tasks; next; next = next->next)
        if (next->kind <= LOAD_LIKELY && next->owner == own->owner &&
            next->name.target == own->target)
            next->is_dropped |=
                next->name.source == launched->source
                    ? !has_stand_in ||
                          memcmp(&next->name.known, &launched->known, sizeof launched->known) != 0
                    : next->kind <= LOAD_GUESS && !forecast_favors(own, next->name.known);
}

void preload_note(const variant_name *wanted, known_values got, bool must_load) {
    lock(LOCK_JIT);
    forecast *own = preload_is_on(wanted->target)
                        ? forecast_for(wanted->source->program, wanted->target)
                        : NULL;
    if (own) {
        preloader.has_launched = true;
        preloader.own_loads += must_load;
        forecast_note(own, wanted->source, wanted->known, got);
        drop_guesses(own, wanted);
        forecast_advance(own, add_load);
        announce();
    }
    unlock(LOCK_JIT);
}

bool preload_was_launched(const variant_name *name) {
    lock(LOCK_JIT);
    const forecast *own = find_forecast(name->source->program, name->target);
    bool is_recorded = own && forecast_has_recorded(own, name->source);
    unlock(LOCK_JIT);
    return is_recorded;
}

void preload_successor(const variant_name *name, bool replaces_draft) {
    lock(LOCK_JIT);
    if (preload_is_on(name->target))
        add_task((task){LOAD_SUCCESSOR, name->source->program, .name = *name,
                        .replaces_draft = replaces_draft});
    announce();
    unlock(LOCK_JIT);
}

void preload_count_waiting(int change) {
    lock(LOCK_JIT);
    preloader.waiting += change;
    if (!preloader.waiting)
        announce();
    unlock(LOCK_JIT);
}

// Closes the forecasts of one program or, for NULL, of all. An open program is then kept for good.
// A closed one may be freed at any time, so it is not read any more.
static void close_forecasts(const program *only) {
    forecast *taken = NULL;
    lock(LOCK_JIT);
    for (forecast **link = &preloader.forecasts, *own; (own = *link);) {
        if (only && own->owner != only) {
            link = &own->next;
            continue;
        }
        own->owner->jit.users++;
        own->is_read |= !only && own->owner->is_closed;
        *link = own->next;
        LIST_PUSH(taken, own, next);
    }
    // A run that has launched nothing, such as one with --help, says nothing about the next.
    bool may_be_empty = preloader.has_launched;
    unlock(LOCK_JIT);
    while (taken)
        forecast_close(LIST_POP(taken, next), may_be_empty);
}

void preload_forget(const program *closed) {
    close_forecasts(closed);
}

static bool lacks_successor_of_draft(void) {
    const task *next = preloader.tasks;
    while (next && (!next->replaces_draft || next->is_inspected || is_needless(next)))
        next = next->next;
    return next != NULL;
}

// A draft only puts off the wait for its compile. If that were cut short, the next run would start
// it again, and wait for all of it.
static void await_successors_of_drafts(void) {
    for (double end = seconds_now() + exit_patience;
         !is_busy && preloader.threads && lacks_successor_of_draft() && seconds_now() < end;)
        wait_unlocked_until(&jit_progress, LOCK_JIT, seconds_now() + exit_poll_seconds);
}

// This runs before the driver shuts down, and may be the driver's own call of exit() during a load.
static void stop(void) {
    lock(LOCK_JIT);
    await_successors_of_drafts();
    preloader.is_stopped = true;
    preloader.devices = 0;
    wake_all(&jit_progress);
    while (preloader.busy > is_busy)
        wait_unlocked(&jit_progress, LOCK_JIT);
    unlock(LOCK_JIT);
    close_forecasts(NULL);
}
LIFECYCLE_HOOK(EXIT_COMPILING, stop);

// A child of a process that has not offloaded yet starts afresh.
static void forget_threads(void) {
    preloader = (struct preloader){.is_stopped = preloader.is_stopped || preloader.devices};
}
LIFECYCLE_HOOK(AFTER_FORK_IN_CHILD, forget_threads);

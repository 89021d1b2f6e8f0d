#include "runtime/core/stand_ins.h"

#include "runtime/compile/autotune/autotune.h"
#include "runtime/core/forecast.h"
#include "runtime/core/preload.h"

// A stand-in is slower by some tenths. So it gets roughly the work-items that a compute unit does
// in the time of one compile, since a program can enqueue any number of launches meanwhile.
enum {
    ITEMS_PER_GPU_UNIT = 1 << 24,
    ITEMS_PER_CPU_UNIT = 1 << 21,
    FEWEST_ITEMS = 1 << 10,
    FEWEST_LAUNCHES = 16
};

static uint64_t allowance_on(const device *target) {
    return (uint64_t)target->info.compute_units *
           (target->info.is_gpu ? ITEMS_PER_GPU_UNIT : ITEMS_PER_CPU_UNIT);
}

// A program that does not run ahead of a GPU would only leave it idle by waiting. So the allowance
// there is renewed as quickly as the GPU could use it up.
static int64_t renewed_by_now(const variant *stand_in) {
    static const double renewal_seconds = 5e-3, most_renewals = 1e6;
    const device *target = stand_in->device;
    if (!target->info.is_gpu || !preload_is_on(target))
        return 0;
    double renewals = (seconds_now() - stand_in->start) / renewal_seconds;
    return (int64_t)((double)allowance_on(target) *
                     (renewals < most_renewals ? renewals : most_renewals));
}

// Loading the exact variant could hang beside a polling kernel, so a stand-in then goes on.
bool stand_in_accepts(const variant *stand_in, uint64_t items) {
    variant *own = (variant *)(uintptr_t)stand_in;
    int64_t left = own->allowance;
    if (left < (int64_t)larger(items, 1))
        left += renewed_by_now(own);
    if (left <= 0 || items > (uint64_t)left)
        return device_may_be_polling(own->device);
    own->allowance -= (int64_t)larger(items, FEWEST_ITEMS);
    return true;
}

// Code for a larger launch is right for a smaller one. A guess that is no more general than the
// launch is left out, so that keys are always taken in one order.
static bool is_more_general(known_values guess, known_values wanted) {
    if (guess.size_class < wanted.size_class || wanted.width)
        return false;
    guess.size_class = wanted.size_class;
    return aot_serves(guess, wanted) && !aot_serves(wanted, guess);
}

// These decide how an OpenMP loop is divided, and so the order in which a reduction is rounded. On
// a CPU, the size of a group decides how its work-items take turns.
static bool gives_same_answers(const variant_name *name, known_values guess,
                               const image_traits *traits) {
    if (!traits->is_openmp)
        return name->target->target_info->is_simt || !(traits->cooperative || traits->on_fibers);
    bool has_same_teams =
        guess.group.size[0] || (name->known.group.limit > 1 &&
                                (name->target->target_info->is_simt || !traits->reduction_bytes));
    return has_same_teams && guess.has_auto_size == name->known.has_auto_size &&
           guess.size_class == name->known.size_class;
}

// A driver's load of the guess costs as much as that of the exact variant, which follows. So it
// pays only if the stand-in lasts for some launches, and the processors are free meanwhile.
static bool is_worth_loading(const device *target, uint64_t items) {
    return target->back_end->is_built_in ||
           (target->info.is_gpu && items <= allowance_on(target) / FEWEST_LAUNCHES);
}

// If the guess is being loaded, this waits for that.
static const variant *try_guess(const variant_name *name, const jit_image *exact, jit_options guess,
                                uint64_t items) {
    jit_image *compiled = jit_order(name->source, name->target, guess, 0);
    bool is_eager = guess.source != FROM_CACHE;
    if (is_eager)
        (void)jit_wait(compiled, name->target);
    bool is_fit = compiled && compiled->status == FERRY_OK &&
                  gives_same_answers(name, guess.known, &compiled->image.traits);
    bool may_load = is_eager || is_worth_loading(name->target, items);
    const variant_name guessed = {name->source, name->target, guess.known};
    const variant *general = is_fit ? variants_try(&guessed, may_load ? compiled : NULL) : NULL;
    int64_t allowance = (int64_t)(allowance_on(name->target) - items);
    const variant *added = general && general->module
                               ? variants_add_stand_in(name, exact, general, compiled, allowance)
                               : NULL;
    jit_release(compiled);
    return added;
}

// Teams of one sub-group may be Ferry's own choice, which a variant for any group would not follow.
static size_t list_guesses(const variant_name *name, known_values guesses[MAX_GUESSES]) {
    size_t count = forecast_guesses(name->source, name->target, guesses);
    bool is_region = guesses[0].loop != LOOP_ANY;
    if (!is_region || name->known.has_auto_size ||
        name->known.group.limit != name->target->info.subgroup_size)
        return count;
    device_model model = model_of(name->target);
    guesses[0] = policy_for_small_teams(&model, guesses[0]);
    return 1;
}

const variant *stand_in_create(const variant_name *name, const jit_image *exact, uint64_t items) {
    bool is_eager = preload_setting() == PRELOAD_EAGER;
    if (!(is_eager || preload_is_on(name->target)) || items > allowance_on(name->target) ||
        autotune_is_deterministic() || variants_stand_in(name))
        return NULL;
    jit_source source = is_eager ? FROM_CACHE_OR_COMPILER : FROM_CACHE;
    known_values guesses[MAX_GUESSES];
    const variant *added = NULL;
    for (size_t i = 0, count = list_guesses(name, guesses); i < count && !added; i++)
        if (is_more_general(guesses[i], name->known))
            added = try_guess(name, exact, (jit_options){source, .known = guesses[i]}, items);
    if (added)
        preload_successor(name);
    return added;
}

// A CPU's processors are better spent on the exact variant.
const variant *stand_in_await(const variant_name *name, const jit_image *exact, uint64_t items) {
    if (!name->target->info.is_gpu || !preload_is_on(name->target) || variants_stand_in(name))
        return NULL;
    known_values guesses[MAX_GUESSES];
    const variant *added = NULL;
    for (size_t i = 0, count = list_guesses(name, guesses); i < count && !added; i++) {
        if (jit_is_ready(exact) || !is_more_general(guesses[i], name->known))
            continue;
        jit_image *guess = jit_order(name->source, name->target,
                                     (jit_options){FROM_QUEUE, .known = guesses[i]}, 0);
        if (!jit_is_ready(guess))
            jit_await_either(exact, guess);
        if (guess && !jit_is_ready(exact) && guess->status == FERRY_OK)
            added = stand_in_create(name, exact, items);
        jit_release(guess);
    }
    return added;
}

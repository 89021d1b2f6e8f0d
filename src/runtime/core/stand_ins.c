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
// launch is left out, so that keys are always taken in one order. No launch wants a draft. One that
// may fill the grid counts as more general than a short loop, until its traits tell otherwise.
static bool is_more_general(known_values guess, known_values wanted) {
    if (guess.size_class < wanted.size_class || wanted.width)
        return false;
    bool is_shortened = guess.loop == LOOP_MAY_FILL_GRID && wanted.loop == LOOP_SHORT;
    guess.size_class = wanted.size_class;
    guess.loop = is_shortened ? LOOP_SHORT : guess.loop;
    return aot_serves(guess, wanted) &&
           (guess.is_draft || is_shortened || !aot_serves(wanted, guess));
}

// These decide how an OpenMP loop is divided, and so the order in which a reduction is rounded. On
// a CPU, the size of a group decides how its work-items take turns.
static bool gives_same_answers(const variant_name *name, known_values guess,
                               const image_traits *traits) {
    if (!traits->is_openmp)
        return name->target->target_info->is_simt || !(traits->cooperative || traits->on_fibers);
    if (traits->has_one_iteration && name->known.loop != LOOP_MAY_FILL_GRID)
        return false;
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

// A draft may have kept a recursion that the exact variant loses, and would make the driver reserve
// stacks. Code for any group has few registers, and a kernel that needs many runs tens of times
// slower.
static bool is_fair_substitute(known_values guess, const image_traits *traits) {
    return !(guess.is_draft && traits->has_dynamic_stack) &&
           (guess.group.size[0] || !traits->spills_heavily);
}

// If the guess is being loaded, this waits for that.
static const variant *try_guess(const variant_name *name, const jit_image *exact, jit_options guess,
                                uint64_t items) {
    jit_image *compiled = jit_order(name->source, name->target, guess, 0);
    bool is_eager = guess.source != FROM_CACHE;
    if (is_eager)
        (void)jit_wait(compiled, name->target);
    bool is_fit = compiled && compiled->status == FERRY_OK &&
                  is_fair_substitute(guess.known, &compiled->image.traits) &&
                  gives_same_answers(name, guess.known, &compiled->image.traits);
    bool may_load = is_eager || is_worth_loading(name->target, items);
    const variant_name guessed = {name->source, name->target, guess.known};
    const variant *general = is_fit ? variants_try(&guessed, may_load ? compiled : NULL) : NULL;
    int64_t allowance = (int64_t)(allowance_on(name->target) - items);
    const variant *added = general && general->module
                               ? variants_add_stand_in(name, exact, general, compiled, allowance)
                               : NULL;
    jit_release(compiled);
    if (added)
        preload_successor(name, guess.known.is_draft);
    return added;
}

// Teams of one sub-group are Ferry's own choice if the kernel's first variant takes those.
static bool has_chosen_small_teams(const variant_name *name) {
    const variant *known = name->source->variants;
    while (known && (known->device != name->target || !known->traits.takes_small_teams))
        known = known->next;
    return known && !name->known.has_auto_size &&
           name->known.group.limit == name->target->info.subgroup_size;
}

// Lists the guesses that may stand in. A variant for any group would not follow Ferry's choice of
// small teams. Only a kernel's first run takes a draft, since a program that ends before the exact
// variant is compiled would otherwise run the draft every time.
static size_t list_guesses(const variant_name *name, known_values guesses[MAX_GUESSES]) {
    device_model model = model_of(name->target);
    bool is_small = has_chosen_small_teams(name);
    guess_kinds kinds = preload_was_launched(name) ? GUESS_WITHOUT_DRAFTS : GUESS_ALL;
    size_t count = forecast_guesses(name->source, name->target, kinds, guesses), kept = 0;
    for (size_t i = 0; i < count; i++) {
        known_values guess = is_small ? policy_for_small_teams(&model, guesses[i]) : guesses[i];
        if ((!is_small || guesses[i].has_auto_size) && is_more_general(guess, name->known))
            guesses[kept++] = guess;
    }
    return kept;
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
        added = try_guess(name, exact, (jit_options){source, .known = guesses[i]}, items);
    return added;
}

// Releases the images that are ready, and returns how many are left.
static size_t keep_pending(jit_image **images, size_t count) {
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (jit_is_ready(images[i]))
            jit_release(images[i]);
        else
            images[kept++] = images[i];
    }
    return kept;
}

// A CPU's processors are better spent on the exact variant.
const variant *stand_in_await(const variant_name *name, const jit_image *exact, uint64_t items) {
    if (!name->target->info.is_gpu || !preload_is_on(name->target) || variants_stand_in(name))
        return NULL;
    known_values guesses[MAX_GUESSES];
    jit_image *pending[MAX_GUESSES];
    size_t count = list_guesses(name, guesses);
    for (size_t i = 0; i < count; i++)
        pending[i] = jit_order(name->source, name->target,
                               (jit_options){FROM_QUEUE, .known = guesses[i]}, 0);
    const variant *added = NULL;
    while (count && !added && !jit_is_ready(exact)) {
        count = keep_pending(pending, count);
        added = stand_in_create(name, exact, items);
        if (count && !added)
            jit_await_any(exact, pending, count);
    }
    while (count)
        jit_release(pending[--count]);
    return added;
}

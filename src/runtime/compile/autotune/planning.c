// Decides what is worth compiling or loading for a kernel, given its times and the idle cores.
#include "runtime/base/threads.h"
#include "runtime/compile/autotune/tuner.h"

static bool wants_specialization(const autotuner *own, circumstances now) {
    return !own->only_observes && own->new_count < MAX_SPECIALIZATIONS &&
           is_hot(own, now, own->seen.launches);
}

// Sets of the candidates that are not loaded yet.
typedef struct missing_code {
    uint32_t to_compile, to_load;
} missing_code;

static missing_code find_missing(const autotuner *own, const specialization *special) {
    const ranking *order = &special->order;
    missing_code missing = {0};
    for (size_t i = 0; i < order->kept.count; i++) {
        if ((order->ready | order->kept.dropped) >> i & 1 ||
            (i == GENERAL && own->cannot_load_general))
            continue;
        if (i != GENERAL && !special->candidates[i].is_compiled)
            missing.to_compile |= 1U << i;
        else if (i == order->kept.leader || ranking_expects_trial(order, i))
            missing.to_load |= 1U << i;
    }
    return missing;
}

static uint32_t first_of(uint32_t set, unsigned count) {
    uint32_t rest = set;
    while (count-- && rest)
        rest &= rest - 1;
    return set & ~rest;
}

// A challenger's compile counts as part of its trial, unless it cannot hold up any kernel.
static double price_of_challenger(const autotuner *own, circumstances now) {
    return own->mode == AUTOTUNE_WAITS || (now.is_gpu && payoff_room(now)) ? 0 : payoff_price(now);
}

// Each idle core compiles one candidate, and without any there is one compile at a time.
static uint32_t limit_compiles(const autotuner *own, const ranking *order, circumstances now,
                               uint32_t wanted) {
    uint32_t leader = wanted & 1U << order->kept.leader;
    unsigned count = (unsigned)smaller(larger(payoff_room(now), 1), MAX_CANDIDATES) - !!leader;
    double price = price_of_challenger(own, now);
    while (count && price > 0 && count * price > order->balance)
        count--;
    return leader | first_of(wanted & ~leader, count);
}

// An earlier run's specialization that lacks its leader needs an idle core, or must be hot again.
static missing_code find_wanted(const autotuner *own, const specialization *special,
                                circumstances now) {
    bool is_wanted =
        special->is_in_use && (special->has_leader || special->is_hot || payoff_room(now) ||
                               (special->is_needed && is_hot(own, now, FEW_LAUNCHES)));
    missing_code wanted = is_wanted ? find_missing(own, special) : (missing_code){0};
    wanted.to_compile = limit_compiles(own, &special->order, now, wanted.to_compile);
    return wanted;
}

bool may_need_code(const autotuner *own) {
    circumstances idle = circumstances_of(own, threads_processor_count());
    bool may_need = wants_specialization(own, idle);
    for (const specialization *next = own->specializations; next && !may_need; next = next->next) {
        missing_code wanted = find_wanted(own, next, idle);
        may_need = wanted.to_compile || wanted.to_load;
    }
    return may_need;
}

static void provide_candidates(autotuner *own, specialization *special, circumstances now,
                               variant_loader *load) {
    lock(LOCK_AUTOTUNE);
    missing_code wanted = find_wanted(own, special, now);
    bool lacks_leader = !special->has_leader;
    uint32_t challengers = wanted.to_compile & ~(1U << special->order.kept.leader);
    special->order.balance -= __builtin_popcount(challengers) * price_of_challenger(own, now);
    unlock(LOCK_AUTOTUNE);
    if (wanted.to_compile)
        load_candidates(own, special, wanted.to_compile, FROM_CACHE_OR_COMPILER, load);
    if (wanted.to_load & ~(1U << GENERAL))
        load_candidates(own, special, wanted.to_load, FROM_CACHE, load);
    bool has_failed = wanted.to_load & 1U << GENERAL && load_general(own, load) != FERRY_OK;
    lock(LOCK_AUTOTUNE);
    own->cannot_load_general |= has_failed;
    if (lacks_leader && special->has_leader)
        restart_usage(own);
    unlock(LOCK_AUTOTUNE);
}

void provide_code(autotuner *own, double free_cores, variant_loader *load) {
    circumstances now = circumstances_of(own, free_cores);
    lock(LOCK_AUTOTUNE);
    bool is_wanted = wants_specialization(own, now);
    unlock(LOCK_AUTOTUNE);
    if (is_wanted)
        make_specialization(own);
    for (specialization *next = own->specializations; next; next = next->next)
        provide_candidates(own, next, now, load);
}

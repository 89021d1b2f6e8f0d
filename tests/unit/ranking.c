// The autotuner's decisions, on simulated launches with seeded noise.
#include "unit.h"

#include "runtime/compile/autotune/payoff.h"
#include "runtime/compile/autotune/ranking.h"

enum { CANDIDATES = 6, SEEDS = 100, QUEUE = 32 };

static const double event_seconds = 10e-6;

typedef enum workload { STEADY, GROWING, SHRINKING, ALTERNATING, EVERY_FOURTH, ERRATIC } workload;

typedef struct program {
    double times[CANDIDATES]; // relative to `seconds`
    double seconds;
    workload work;
    size_t delay; // the number of timed launches that are queued before the first one ends
    unsigned seed;
    standings record;
} program;

typedef struct totals {
    double seconds;    // with the events that time launches
    double by_leaders; // without any trial
    size_t consulted;
} totals;

static double uniform(unsigned *seed) {
    return (double)below(seed, 10000) / 10000;
}

static double work_of(program *own, size_t launch, size_t launches) {
    double progress = (double)launch / (double)launches;
    const double kinds[] = {1,
                            1 + 9 * progress,
                            10 - 9 * progress,
                            launch % 2 ? 1 : 5,
                            launch % 4 ? 5 : 1,
                            1 + 9 * uniform(&own->seed)};
    return own->seconds * kinds[own->work] * (1 + 0.03 * uniform(&own->seed));
}

static program new_program(unsigned seed, workload work, double seconds, double general) {
    program own = {{general, 1}, seconds, work, .seed = seed};
    ranking order = {0};
    ranking_start(&order, CANDIDATES, general * work_of(&own, seed % 4, 1000) + event_seconds, 1);
    own.record = order.kept;
    for (size_t i = 2; i < CANDIDATES; i++)
        own.times[i] = 1.1 + 0.4 * uniform(&own.seed);
    return own;
}

// Drives a ranking as launches do.
static totals run(program *own, size_t launches) {
    ranking order = {own->record, .ready = (1 << CANDIDATES) - 1,
                     .seed = (unsigned)rand_r(&own->seed)};
    struct {
        turn turn;
        double seconds;
    } queue[QUEUE];
    totals total = {0};
    for (size_t launch = 1, due = 0, begun = 0, ended = 0; launch <= launches; launch++) {
        double work = work_of(own, launch, launches),
               seconds = work * own->times[order.kept.leader];
        total.by_leaders += seconds;
        if (launch >= due) {
            ranking_count(&order, launch);
            if (ranking_next_turn(&order, &queue[begun % QUEUE].turn)) {
                seconds =
                    work * own->times[candidate_of(queue[begun % QUEUE].turn)] + event_seconds;
                queue[begun++ % QUEUE].seconds = seconds;
            }
            due = launch + 1 + ranking_pause(&order);
            total.consulted++;
        }
        total.seconds += seconds;
        size_t queued = launch % 50 && launch < launches ? own->delay : 0;
        for (; begun - ended > queued; due = 0, ended++)
            ranking_take_time(&order, queue[ended % QUEUE].turn, queue[ended % QUEUE].seconds, 1);
    }
    assert_true(ranking_is_valid(&order.kept));
    own->record = order.kept;
    return total;
}

// The first round, which watches the leader, is not paid for in advance.
static void trials_lose_at_most_their_share(void **unused) {
    (void)unused;
    for (unsigned seed = 0; seed < 6 * SEEDS; seed++) {
        program own = new_program(seed, STEADY, seed % 3 ? 1e-2 : 1e-5, 1.3);
        own.delay = seed % 2 ? 0 : QUEUE / 2;
        for (int runs = 0; runs < 3; runs++) {
            totals total = run(&own, 1 + below(&own.seed, 1U << seed % 12));
            assert_true(total.seconds <= 1.0215 * total.by_leaders + 80e-6);
            assert_int_equal(own.record.leader, 1);
        }
    }
}

static void the_fastest_is_found_over_several_short_runs(void **unused) {
    (void)unused;
    for (unsigned seed = 0; seed < SEEDS; seed++) {
        program own = new_program(seed, seed % 3, 1e-3, 1.3);
        size_t fastest = 2 + seed % (CANDIDATES - 2);
        own.times[fastest] = 0.7;
        own.delay = seed % 2 ? 0 : QUEUE / 2;
        for (int runs = 0; runs < 6; runs++)
            run(&own, 150);
        assert_int_equal(own.record.leader, fastest);
    }
}

// By design, chance lets a slower candidate lead now and then, until the next trials correct that.
static void work_that_drifts_or_differs_does_not_mislead(void **unused) {
    (void)unused;
    for (workload work = GROWING; work <= ERRATIC; work++) {
        double seconds = 0, least = 0;
        size_t misled = 0;
        for (unsigned seed = 0; seed < SEEDS; seed++) {
            program own = new_program(seed, work, 1e-3, 1.3), untuned = own;
            seconds += run(&own, 1000).seconds;
            for (size_t launch = 1; launch <= 1000; launch++)
                least += work_of(&untuned, launch, 1000);
            misled += own.record.leader != 1;
        }
        assert_in_range(misled, 0, SEEDS / 20);
        assert_true(seconds < 1.025 * least);
    }
}

static void a_bad_first_choice_is_undone_within_a_few_launches(void **unused) {
    (void)unused;
    for (unsigned seed = 0; seed < SEEDS; seed++) {
        program own = new_program(seed, STEADY, 1e-3, 0.6);
        for (size_t launches = 1 + seed % 3, all = 0; all < ROUND_LAUNCHES; all += launches)
            run(&own, launches);
        assert_int_equal(own.record.leader, GENERAL);
    }
}

static void a_leader_that_turns_slow_is_replaced(void **unused) {
    (void)unused;
    for (unsigned seed = 0; seed < SEEDS / 4; seed++) {
        program own = new_program(seed, STEADY, 1e-3, 1.05);
        totals settled = run(&own, 20000);
        assert_true(settled.consulted < 20000 / 8 && settled.seconds < 1.005 * settled.by_leaders);
        own.times[1] = 2;
        run(&own, 500);
        assert_int_not_equal(own.record.leader, 1);
    }
}

static void the_cost_model_leads_until_a_trial_says_otherwise(void **unused) {
    (void)unused;
    ranking order = {.ready = 1};
    ranking_start(&order, 5, 1e-3, 1);
    ranking_enter(&order, 1, 1, true);
    ranking_enter(&order, 2, 0.97, true);
    assert_int_equal(order.kept.leader, 1);
    ranking_enter(&order, 3, 0.65, true);
    assert_int_equal(order.kept.leader, 3);
    order.kept.of[2].ratio = 1.2;
    ranking_enter(&order, 4, 0.5, true);
    assert_int_equal(order.kept.leader, 3);
    for (size_t i = 1; i < 5; i++)
        ranking_drop(&order, 5 - i);
    assert_int_equal(order.kept.leader, GENERAL);
}

static void idle_cores_make_a_kernel_hot_sooner(void **unused) {
    (void)unused;
    circumstances gpu = {5000, 16, 15, true}, busy = {5000, 2, 0, false},
                  idle = {5000, 2, 1, false};
    assert_true(payoff_is_hot(gpu, 100, 2e-3) && !payoff_is_hot(gpu, 100, 0.5e-3));
    assert_true(payoff_is_hot(idle, 3, 0.05) && !payoff_is_hot(busy, 3, 0.05));
    assert_true(payoff_is_hot(busy, 1, 1) && !payoff_is_hot(gpu, 1, 0.05));
    assert_true(payoff_room(gpu) >= MAX_CANDIDATES && !payoff_room(busy));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(trials_lose_at_most_their_share),
        cmocka_unit_test(the_fastest_is_found_over_several_short_runs),
        cmocka_unit_test(work_that_drifts_or_differs_does_not_mislead),
        cmocka_unit_test(a_bad_first_choice_is_undone_within_a_few_launches),
        cmocka_unit_test(a_leader_that_turns_slow_is_replaced),
        cmocka_unit_test(the_cost_model_leads_until_a_trial_says_otherwise),
        cmocka_unit_test(idle_cores_make_a_kernel_hot_sooner),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

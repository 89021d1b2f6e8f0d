#include "runtime/compile/autotune/ranking.h"

#include "support/bytes.h"

#include <math.h>
#include <stdlib.h>

// Of the launches' time, trials may lose the first share, and watching takes the second from that.
static const double trial_share = 0.02, watch_share = 0.001;

// A round loses this much to the events that time it.
static const double timing_seconds = 40e-6;

// A challenger that has not run yet is assumed to be this slow, and none to be free.
static const double untried_ratio = 1.5, least_loss = 0.05;

// The challenger beats one of the leader's launches if it takes less than this share of its time.
static const double required_gain = 0.98;

// The evidence is multiplied by one of these, by the number of launches that the challenger has
// beaten. Its place in the round is random, so one that is no faster is equally likely to get each,
// however the work drifts or varies. Their mean is 1, so it then seldom reaches `enough_evidence`.
static const double bets[ROUND_LAUNCHES] = {0.1, 0.5, 1.2, 2.2}, enough_evidence = 20;

// Times within the first factor of each other are steady, and the second is clearly slower.
static const double steady_ratio = 1.5, slower_ratio = 1.1;

// Without a trial, a candidate leads only if its estimate is below the first share of a plain
// one's, and the second of the leader's. On an H200, nearly all such candidates were faster.
static const double convincing_estimate = 0.95, convincing_gain = 0.99;

enum {
    FEWEST_UNWATCHED = 64,
    FREE_SETBACKS = 2,
    MAX_SETBACKS = 40,
    LONGEST_PAUSE = 1 << 20,
};

static double least(double a, double b) {
    return a < b ? a : b;
}

static double most(double a, double b) {
    return a > b ? a : b;
}

static bool has(uint64_t set, size_t index) {
    return set >> index & 1;
}

// Standings

void ranking_start(ranking *order, size_t count, double seconds, double items) {
    order->kept = (standings){count, .leader = count > 1, .seconds = seconds,
                              .probation.rival_cost = seconds / most(items, 1)};
    for (size_t i = 0; i < count; i++)
        order->kept.of[i] = (standing){.estimate = 1, .evidence = 1};
}

bool ranking_is_valid(const standings *kept) {
    return kept->count <= MAX_CANDIDATES && kept->leader < kept->count &&
           kept->probation.rival < kept->count && !has(kept->dropped, kept->leader) &&
           !has(kept->dropped, GENERAL);
}

static bool has_had_trials(const standings *kept) {
    for (size_t i = GENERAL + 1; i < kept->count; i++)
        if (kept->of[i].ratio > 0)
            return true;
    return false;
}

static void lead_on_probation(standings *kept, size_t index) {
    struct probation *own = &kept->probation;
    *own = kept->usual_cost > 0 ? (struct probation){kept->leader, .rival_cost = kept->usual_cost}
                                : (struct probation){own->rival, .rival_cost = own->rival_cost};
    kept->leader = index;
    kept->usual_cost = 0;
}

void ranking_enter(ranking *order, size_t index, double estimate, bool may_lead) {
    standings *kept = &order->kept;
    kept->of[index].estimate = estimate;
    if (may_lead && estimate < convincing_estimate && !has_had_trials(kept) &&
        estimate < convincing_gain * kept->of[kept->leader].estimate)
        lead_on_probation(kept, index);
}

void ranking_drop(ranking *order, size_t index) {
    standings *kept = &order->kept;
    kept->dropped |= 1U << index;
    for (size_t i = GENERAL + 1; has(kept->dropped, kept->leader); i++)
        kept->leader = i % kept->count;
}

static void promote(ranking *order, size_t index) {
    standings *kept = &order->kept;
    double ratio = kept->of[index].ratio;
    kept->of[kept->leader].ratio = 1;
    for (standing *next = kept->of; next < kept->of + kept->count; next++)
        *next = (standing){next->estimate, next->ratio / ratio, 1, next->setbacks};
    kept->of[index].setbacks = 0;
    kept->leader = index;
    kept->seconds *= ratio;
    kept->usual_cost = kept->probation.rival_cost = 0;
}

// The account

void ranking_count(ranking *order, uint64_t launches) {
    if (launches <= order->launches)
        return;
    double earned = trial_share * order->kept.seconds * (double)(launches - order->launches);
    order->launches = launches;
    order->balance += earned;
    order->earned += earned;
    if (order->earned > steady_ratio * order->kept.most_earned) {
        order->kept.most_earned = order->earned;
        order->has_changed = true;
    }
}

static double expected_loss(const standings *kept, size_t index) {
    const standing *own = &kept->of[index];
    double ratio = own->ratio > 0
                       ? own->ratio
                       : untried_ratio * most(own->estimate / kept->of[kept->leader].estimate, 1);
    return timing_seconds + kept->seconds * most(ratio - 1, least_loss);
}

// Returns the balance that a trial needs. One that is expected to gain is not put off.
static double price_of(const ranking *order, size_t index) {
    const standing *own = &order->kept.of[index];
    bool is_promising = own->evidence > 1 || (!own->setbacks && own->ratio > 0 && own->ratio < 1);
    if ((order->is_exhaustive && (is_promising || own->setbacks < FREE_SETBACKS)) ||
        (is_promising && order->kept.seconds * (1 - own->ratio) > timing_seconds))
        return -HUGE_VAL;
    uint64_t doublings = is_promising ? 0 : smaller(own->setbacks, MAX_SETBACKS);
    return expected_loss(&order->kept, index) * (double)(UINT64_C(1) << doublings);
}

bool ranking_expects_trial(const ranking *order, size_t index) {
    return price_of(order, index) <= most(order->kept.most_earned, 2 * order->earned);
}

// Rounds

// Returns the leader if nothing can challenge it.
static size_t cheapest_challenger(const ranking *order) {
    const standings *kept = &order->kept;
    size_t best = kept->leader;
    for (size_t i = 0; i < kept->count; i++)
        if (i != kept->leader && has(order->ready & ~kept->dropped, i) &&
            (!has(order->on_trial, i) || kept->of[i].evidence > 1) &&
            (best == kept->leader || price_of(order, i) < price_of(order, best)))
            best = i;
    return best;
}

static uint64_t whole_launches(double count) {
    return count > 0 ? 1 + (uint64_t)least(count, (double)LONGEST_PAUSE) : 0;
}

static uint64_t launches_until_trial(const ranking *order) {
    size_t challenger = cheapest_challenger(order);
    if (challenger == order->kept.leader)
        return LONGEST_PAUSE;
    double lacking = price_of(order, challenger) - order->balance;
    return lacking > 0 ? whole_launches(lacking / (trial_share * order->kept.seconds)) : 0;
}

static uint64_t launches_until_watch(const ranking *order) {
    const standings *kept = &order->kept;
    if ((kept->probation.rival_cost > 0 || kept->seconds <= 0) && !order->on_trial)
        return 0;
    uint64_t due =
        order->last_round +
        larger(whole_launches(timing_seconds / (watch_share * kept->seconds)), FEWEST_UNWATCHED);
    return due > order->launches ? due - order->launches : 0;
}

static uint64_t launches_until_round(const ranking *order) {
    if (!has(order->ready, order->kept.leader))
        return LONGEST_PAUSE;
    uint64_t gap =
        order->earliest_round > order->launches ? order->earliest_round - order->launches : 0;
    return larger(gap, smaller(launches_until_trial(order), launches_until_watch(order)));
}

// A random gap follows each round, so that rounds do not fall in step with the program's work.
static void begin_round(ranking *order) {
    size_t leader = order->kept.leader,
           challenger = launches_until_trial(order) ? leader : cheapest_challenger(order);
    unsigned random = (unsigned)rand_r(&order->seed) >> 8;
    order->next =
        (turn){(uint8_t)leader, (uint8_t)challenger, 0, random % ROUND_LAUNCHES,
               challenger == leader ? timing_seconds : expected_loss(&order->kept, challenger)};
    order->balance -= order->next.prepaid;
    order->on_trial |= 1U << challenger;
    order->last_round = order->launches;
    order->earliest_round = order->launches + ROUND_LAUNCHES + random / ROUND_LAUNCHES % 3;
}

bool ranking_next_turn(ranking *order, turn *next) {
    if (!order->next.index && launches_until_round(order))
        return false;
    if (!order->next.index)
        begin_round(order);
    *next = order->next;
    order->next.index = (order->next.index + 1) % ROUND_LAUNCHES;
    return true;
}

// The pause grows with the run, so that the account is never far out of date.
uint64_t ranking_pause(const ranking *order) {
    uint64_t until = order->next.index ? 0 : launches_until_round(order);
    return until ? smaller(until - 1, order->launches / 2) : 0;
}

// Results

// The rival gets the lead back at once only if the work is steady. Otherwise the
// comparison merely says how soon it is worth a trial. Since the work may have changed in between,
// neither is taken to be so slow that it would get no trial.
static void serve_probation(ranking *order, double cost) {
    standings *kept = &order->kept;
    struct probation *own = &kept->probation;
    own->least_cost = own->launches++ ? least(own->least_cost, cost) : cost;
    own->most_cost = most(own->most_cost, cost);
    order->has_changed = true;
    if (own->launches < ROUND_LAUNCHES)
        return;
    double ratio = own->rival_cost / own->least_cost;
    own->rival_cost = 0;
    kept->of[own->rival].ratio = most(ratio, 1 / untried_ratio);
    if (ratio * slower_ratio < 1 && own->most_cost < steady_ratio * own->least_cost &&
        !has(kept->dropped, own->rival))
        promote(order, own->rival);
}

// A leader that has become much slower must face the others again.
static void watch_leader(ranking *order, double cost, double seconds) {
    standings *kept = &order->kept;
    kept->seconds = seconds;
    if (cost <= steady_ratio * kept->usual_cost)
        return;
    for (size_t i = 0; i < kept->count && kept->usual_cost > 0; i++)
        kept->of[i].setbacks = smaller(kept->of[i].setbacks, 1);
    kept->usual_cost = cost;
    order->has_changed = true;
}

typedef struct outcome {
    double mean_cost, least_cost, least_seconds; // of the leader's launches
    size_t beaten;
} outcome;

static outcome outcome_of(const ranking *order, turn done) {
    outcome found = {0, HUGE_VAL, HUGE_VAL, 0};
    for (size_t i = 0; i < ROUND_LAUNCHES; i++) {
        if (i == done.challengers_index)
            continue;
        double cost = order->costs[i];
        found.mean_cost += cost / (ROUND_LAUNCHES - 1);
        found.least_cost = least(found.least_cost, cost);
        found.least_seconds = least(found.least_seconds, cost * order->items[i]);
        found.beaten += order->costs[done.challengers_index] < required_gain * cost;
    }
    return found;
}

static void judge_challenger(ranking *order, size_t index, double ratio, size_t beaten) {
    standing *own = &order->kept.of[index];
    own->ratio = own->ratio > 0 ? (own->ratio + ratio) / 2 : ratio;
    own->evidence *= bets[beaten];
    if (own->evidence <= 1 || has(order->kept.dropped, index)) {
        own->evidence = 1;
        own->setbacks += beaten ? 1 : 2;
    } else if (own->evidence >= enough_evidence) {
        own->ratio = least(own->ratio, required_gain);
        promote(order, index);
    }
    order->has_changed = true;
}

// What a trial has gained is not paid in, since that may be the work's own variation.
static bool end_round(ranking *order, turn done) {
    outcome found = outcome_of(order, done);
    double cost = order->costs[done.challengers_index];
    bool is_trial = done.challenger != done.leader;
    if (found.least_cost <= 0 || cost <= 0)
        return false;
    if (is_trial)
        order->balance += done.prepaid - timing_seconds -
                          most(cost - found.mean_cost, 0) * order->items[done.challengers_index];
    if (done.leader != order->kept.leader)
        return false;
    watch_leader(order, found.least_cost, found.least_seconds);
    if (is_trial)
        judge_challenger(order, done.challenger, cost / found.mean_cost, found.beaten);
    return is_trial;
}

// A device that fails to time a round is not asked again for that candidate in this run.
bool ranking_take_time(ranking *order, turn done, double seconds, double items) {
    order->items[done.index] = most(items, 1);
    double cost = order->costs[done.index] = seconds / order->items[done.index];
    if (candidate_of(done) == order->kept.leader && cost > 0 &&
        order->kept.probation.rival_cost > 0)
        serve_probation(order, cost);
    if (done.index < ROUND_LAUNCHES - 1)
        return false;
    if (cost > 0)
        order->on_trial &= ~(1U << done.challenger);
    return end_round(order, done);
}

// Decides which of a specialization's candidates each launch runs. This is arithmetic only: it
// knows no device, clock or lock.
//
// One candidate leads, at first by the cost model's choice. A trial is a round of four launches, of
// which a random one runs a challenger. Each launch pays a share of its time into an account, and a
// trial starts only when that covers what it is expected to lose.
#ifndef FERRY_RUNTIME_COMPILE_AUTOTUNE_RANKING_H
#define FERRY_RUNTIME_COMPILE_AUTOTUNE_RANKING_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Candidate 0 is the general variant, and the others follow in the cost model's order.
enum { GENERAL = 0, MAX_CANDIDATES = 8, ROUND_LAUNCHES = 4 };

typedef struct standing {
    double estimate;   // the cost model's time for it, where a plain candidate takes 1
    double ratio;      // its measured time over the leader's, or 0
    double evidence;   // the odds that it is faster than the leader; at least 1
    uint64_t setbacks; // each doubles the balance that its next trial needs
} standing;

// This part of a ranking is carried over to the next run. A cost is in seconds per work-item.
typedef struct standings {
    uint64_t count, leader;
    uint64_t dropped;   // a bit for each candidate that is out of the race
    double seconds;     // of a launch that runs the leader, or 0 if unknown
    double usual_cost;  // the leader's, or 0 if unknown
    double most_earned; // by the account of any one run

    // A leader that the cost model has chosen is compared with the launches that came before it.
    struct probation {
        uint64_t rival;    // the candidate that ran them
        double rival_cost; // 0 once the probation is over
        double least_cost, most_cost;
        uint64_t launches;
    } probation;
    standing of[MAX_CANDIDATES];
} standings;

// One launch of a round. In a round that only watches the leader, that is also the challenger.
typedef struct turn {
    uint8_t leader, challenger;
    uint8_t index, challengers_index; // in the round
    double prepaid;                   // the seconds that the round was expected to lose
} turn;

typedef struct ranking {
    standings kept;
    bool has_changed;   // `kept` is worth storing again
    bool is_exhaustive; // the first trials of each candidate are free
    uint32_t ready;     // a bit for each candidate that can be launched
    uint32_t on_trial;  // a bit for each challenger of a round whose times are not in yet
    unsigned seed;

    double balance, earned;
    uint64_t launches, last_round, earliest_round; // all are counts of launches
    turn next;                                     // of the round under way, unless `index` is 0
    double costs[ROUND_LAUNCHES], items[ROUND_LAUNCHES];
} ranking;

static inline size_t candidate_of(turn own) {
    return own.index == own.challengers_index ? own.challenger : own.leader;
}

// Makes candidate 1 the leader. The latest launch of the general variant took `seconds`, or 0.
void ranking_start(ranking *order, size_t count, double seconds, double items);
bool ranking_is_valid(const standings *kept);

// Gives a candidate its estimate. If it `may_lead` and that is clearly the best, it leads at once.
void ranking_enter(ranking *order, size_t index, double estimate, bool may_lead);
void ranking_drop(ranking *order, size_t index);

// Pays in for the launches since the last call. `launches` counts all so far, and the coming one.
void ranking_count(ranking *order, uint64_t launches);

// Returns whether the coming launch is to be timed, as this turn. Otherwise it runs the leader.
bool ranking_next_turn(ranking *order, turn *next);

// Returns how many further launches may run the leader before the ranking is asked again.
uint64_t ranking_pause(const ranking *order);

// Takes the turns' times in their order, with 0 for a failure. Returns whether a trial has ended.
bool ranking_take_time(ranking *order, turn done, double seconds, double items);

// Returns whether this run is likely to afford a trial of the candidate.
bool ranking_expects_trial(const ranking *order, size_t index);

#endif

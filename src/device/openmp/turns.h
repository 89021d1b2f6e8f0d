// What the device library and the compiler agree on for regions whose threads take turns.
//
// Hardware has one barrier for a whole group, and may run a thread in step with the one that it
// waits for. So a region with fewer threads than its team, or with locks, becomes a coroutine in
// each work-item. A thread that must wait ends its turn, all work-items meet at one barrier, and
// those that can go on resume.
#ifndef FERRY_DEVICE_OPENMP_TURNS_H
#define FERRY_DEVICE_OPENMP_TURNS_H

// Why a turn has ended.
typedef enum turn_end { TURN_NOT_STARTED, TURN_POLLS, TURN_AT_BARRIER, TURN_FINISHED } turn_end;

// Of storage, zeroed, in which __ferry_next_turn() counts.
enum { TURN_COUNTER_BYTES = 4 };

#endif

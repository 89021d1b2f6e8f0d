// How work is laid onto work-items: what the compiler decides, and the device library acts on.
#ifndef FERRY_DEVICE_OPENMP_SCHEDULE_H
#define FERRY_DEVICE_OPENMP_SCHEDULE_H

// Schedule numbers, as clang passes them to the loop functions and as the compiler rewrites them.
enum {
    // From LLVM's OMPScheduleType. The bits above the mask are the monotonic modifiers.
    SCHEDULE_MASK = (1 << 29) - 1,
    SCHEDULE_STATIC_CHUNKED = 33,
    SCHEDULE_STATIC = 34,
    DISTRIBUTE_CHUNKED = 91,
    DISTRIBUTE_STATIC = 92,

    // Clang's default for `distribute parallel for`: chunks of the team's size, which Ferry may
    // change...
    DISTRIBUTE_FREE = 1000,
    // ...and the same where the inner loop deals out single iterations.
    DISTRIBUTE_SPREAD = 1001,
};

typedef enum team_form {
    // A team has one thread, and a group may hold many teams.
    TEAM_IS_ITEM,
    // Clang's SPMD mode. Each work-item runs the team's own code, with its own copy of the
    // variables.
    TEAM_IS_GROUP,
    // Clang's generic mode. The team's own code takes effect once, and its variables are shared.
    TEAM_IS_GUARDED_GROUP,
} team_form;

#endif

// Schedule numbers, as clang passes them to the loop functions and as the compiler rewrites them.
#ifndef FERRY_DEVICE_OPENMP_SCHEDULE_H
#define FERRY_DEVICE_OPENMP_SCHEDULE_H

enum {
    // From LLVM's OMPScheduleType. The bits above the mask are the monotonic modifiers.
    SCHEDULE_MASK = (1 << 29) - 1,
    SCHEDULE_UNORDERED = 32, // each schedule has one number above this...
    SCHEDULE_STATIC_CHUNKED = 33,
    SCHEDULE_STATIC = 34,
    SCHEDULE_RUNTIME = 37,
    SCHEDULE_ORDERED = 64, // ...and one above this
    DISTRIBUTE_CHUNKED = 91,
    DISTRIBUTE_STATIC = 92,

    // Clang's default for `distribute parallel for`: chunks of the team's size, which Ferry may
    // change...
    DISTRIBUTE_FREE = 1000,
    // ...and the same where the inner loop deals out single iterations, which the host has counted.
    DISTRIBUTE_COUNTED = 1001,
};

// Of omp_sched_t, whose sign bit is the monotonic modifier.
enum { KIND_STATIC = 1 };

#endif

// Ranges, and the launch of a kernel over one.
#ifndef FERRY_LAUNCH_H
#define FERRY_LAUNCH_H

#include <ferry/runtime.h>

#ifdef __cplusplus
extern "C" {
#endif

// The work-items of a launch. Dimension 0 varies fastest.
typedef struct ferry_shape {
    size_t size[3];
    size_t group[3];    // all zero: Ferry chooses
    size_t local_bytes; // behind ferry_local_memory()
} ferry_shape;

// ferry_range(n), ferry_range(width, height) or ferry_range(width, height, depth): exactly so many
// work-items.
#define ferry_range(...) ferry_range_(FERRY_THREE_(__VA_ARGS__))

// ferry_with_groups(ferry_range(width, height), 16, 16): the range, in groups of that size.
#define ferry_with_groups(range, ...) ferry_with_groups_((range), FERRY_THREE_(__VA_ARGS__))

// The range, with `bytes` of local memory for each group behind ferry_local_memory().
static inline ferry_shape ferry_with_local_memory(ferry_shape range, size_t bytes) {
    range.local_bytes = bytes;
    return range;
}

// ferry_launch(queue, range, kernel, arguments...) submits a kernel and gives a ferry_status.
//
// The kernel is really called, so that the compiler checks and converts the arguments; on the host
// its body is a stub that stores them. Queue and range are evaluated first: a launch hidden in
// either would otherwise overwrite what the stub stored.
#define ferry_launch(queue, range, ...)                           \
    __extension__({                                               \
        ferry_queue *const ferry_launch_queue_ = (queue);         \
        const ferry_shape ferry_launch_range_ = (range);          \
        ferry_prepare_(ferry_launch_queue_);                      \
        FERRY_CALL_(__VA_ARGS__);                                 \
        ferry_submit_(ferry_launch_queue_, &ferry_launch_range_); \
    })

// The rest serves the macros above.

#define FERRY_CALL_(kernel, ...) (kernel)(__VA_ARGS__)
#define FERRY_FOURTH_(a, b, c, fourth, ...) fourth
#define FERRY_THREE_(...) \
    FERRY_FOURTH_(__VA_ARGS__, FERRY_GIVEN_3_, FERRY_GIVEN_2_, FERRY_GIVEN_1_, 0)(__VA_ARGS__)
#define FERRY_GIVEN_1_(x) (x), 1, 1
#define FERRY_GIVEN_2_(x, y) (x), (y), 1
#define FERRY_GIVEN_3_(x, y, z) (x), (y), (z)

static inline ferry_shape ferry_range_(size_t x, size_t y, size_t z) {
    ferry_shape range = {{x, y, z}, {0, 0, 0}, 0};
    return range;
}

static inline ferry_shape ferry_with_groups_(ferry_shape range, size_t x, size_t y, size_t z) {
    range.group[0] = x;
    range.group[1] = y;
    range.group[2] = z;
    return range;
}

FERRY_API void ferry_prepare_(ferry_queue *queue);
FERRY_API ferry_status ferry_submit_(ferry_queue *queue, const ferry_shape *range);

#ifdef __cplusplus
}
#endif

#endif

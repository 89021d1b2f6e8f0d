// Only fibers need to be told how warps meet. Elsewhere, a work-item that has returned never
// counts.
#include <cuda/detail/library.h>

__attribute__((weak)) void ferry_meet_as_warps_(void) {}

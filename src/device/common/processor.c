// Tells a kernel what it has been compiled for.
#include <stdint.h>

// The compiler defines this.
extern const uint64_t __ferry_processor;

// Returns the first eight characters of a name such as "sm_90", with the first in the lowest byte.
uint64_t ferry_processor_(void) {
    return __ferry_processor;
}

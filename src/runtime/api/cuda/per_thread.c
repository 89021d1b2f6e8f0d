// The second symbol of each function that may use the default stream, for sources in which that is
// the thread's own. The header lists those functions, and this macro turns each into a definition.
#include <cuda/driver_types.h>
#include <stdbool.h>

static void use_own_default(bool is_own);

// NOLINTBEGIN(bugprone-macro-parentheses): lists of parameters and arguments
#define FERRY_STREAM_CALL_(name, parameters, arguments) \
    FERRY_CUDA_CALL_(name, parameters);                 \
    FERRY_CUDA_CALL_(name##_per_thread, parameters);    \
    cudaError_t name##_per_thread parameters {          \
        use_own_default(true);                          \
        cudaError_t error = name arguments;             \
        use_own_default(false);                         \
        return error;                                   \
    }                                                   \
    _Static_assert(true, "a semicolon follows")
// NOLINTEND(bugprone-macro-parentheses)

#include "runtime/api/cuda/contexts.h"

static void use_own_default(bool is_own) {
    this_thread.has_own_default = is_own;
}

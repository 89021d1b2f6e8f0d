// DPC++ has a header of this name.
#include <sycl/ext/oneapi/experimental/free_function_kernels.hpp>

// DPC++ has a header of this name.
#include <sycl/ext/oneapi/experimental/launch_limits.hpp>

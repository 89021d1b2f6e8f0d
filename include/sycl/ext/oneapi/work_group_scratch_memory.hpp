// DPC++ has a header of this name.
#include <sycl/ext/oneapi/experimental/work_group_memory.hpp>

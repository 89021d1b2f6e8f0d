// DPC++ has a header of this name.
#include <sycl/ext/oneapi/experimental/annotated_ptr/annotated_ptr.hpp>

// DPC++ has a header of this name.
#include <sycl/ext/oneapi/kernel_properties/properties.hpp>

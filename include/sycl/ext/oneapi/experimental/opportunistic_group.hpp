// DPC++'s first name for the header that has the opportunistic group.
#ifndef FERRY_SYCL_OPPORTUNISTIC_GROUP_HPP
#define FERRY_SYCL_OPPORTUNISTIC_GROUP_HPP

#include <sycl/ext/oneapi/experimental/fragment.hpp>

#endif

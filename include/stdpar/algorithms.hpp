// Overloads the standard algorithms for `par` and `par_unseq`. An overload that names its policy is
// more specialized than the C++ library's, which still serves all other algorithms and iterators.
#ifndef FERRY_STDPAR_ALGORITHMS_HPP
#define FERRY_STDPAR_ALGORITHMS_HPP

#include <sycl/detail/hide_macros.h>

#include <numeric>
#include <stdpar/detail/searches.hpp>

#define FERRY_POLICY_ execution::parallel_policy
#include <stdpar/detail/overloads.def>
#undef FERRY_POLICY_

#define FERRY_POLICY_ execution::parallel_unsequenced_policy
#include <stdpar/detail/overloads.def>
#undef FERRY_POLICY_

#include <sycl/detail/restore_macros.h>

#endif

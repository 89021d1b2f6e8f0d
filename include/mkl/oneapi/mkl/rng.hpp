#include "types.hpp"

#include <oneapi/math/rng.hpp>

namespace oneapi::mkl {
namespace rng = math::rng;
}

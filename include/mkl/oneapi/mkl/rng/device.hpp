#include "../types.hpp"

#include <oneapi/math/rng/device.hpp>

namespace oneapi::mkl {
namespace rng = math::rng;
}

#include "../types.hpp"

#include <oneapi/math/rng/device.hpp>

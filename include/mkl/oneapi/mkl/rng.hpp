#include "types.hpp"

#include <oneapi/math/rng.hpp>

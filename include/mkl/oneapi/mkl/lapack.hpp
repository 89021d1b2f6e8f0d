#include "types.hpp"

#include <oneapi/math/lapack.hpp>

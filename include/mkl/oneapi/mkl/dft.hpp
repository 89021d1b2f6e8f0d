#include "types.hpp"

#include <oneapi/math/dft.hpp>

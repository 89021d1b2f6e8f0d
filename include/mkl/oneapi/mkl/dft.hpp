#include "types.hpp"

#include <oneapi/math/dft.hpp>

namespace oneapi::mkl {
namespace dft = math::dft;
}

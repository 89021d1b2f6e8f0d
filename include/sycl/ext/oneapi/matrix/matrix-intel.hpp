// The extension of Intel that this names is part of the other header.
#include <sycl/ext/oneapi/matrix/matrix.hpp>

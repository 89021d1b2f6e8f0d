// oneMKL's SYCL interface, which the open oneMath implements. docs/libraries.md describes it.
#include "mkl/blas.hpp"
#include "mkl/dft.hpp"
#include "mkl/lapack.hpp"
#include "mkl/rng.hpp"

// Programs also rely on this header for the C interface.
#include <mkl.h>

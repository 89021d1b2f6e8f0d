// Declares Ferry's own maths library, which gives the same bits on every device by using only exact
// IEEE 754 operations. It is linked separately and late, and only into kernels that need it.
#ifndef FERRY_DEVICE_MATH_MATH_H
#define FERRY_DEVICE_MATH_MATH_H

#include <stdbool.h>
#include <stdint.h>

// The compiler binds `name` to this. Under its C name, the optimizer would take it for the host's.
#define OWN(name) __own_##name

#define INLINE static inline __attribute__((always_inline))

#define INFINITE __builtin_inf()
#define NOT_A_NUMBER __builtin_nan("")

static const double pi = 0x1.921fb54442d18p+1, ln_2 = 0x1.62e42fefa39efp-1;

double OWN(asinh)(double x), OWN(atan2)(double y, double x), OWN(cosh)(double x),
    OWN(exp)(double x), OWN(hypot)(double x, double y), OWN(ldexp)(double x, int n),
    OWN(log)(double x), OWN(log1p)(double x), OWN(sin)(double x), OWN(sinh)(double x),
    OWN(tan)(double x);
double OWN(frexp)(double x, int *exponent);
void OWN(sincos)(double x, double *sine, double *cosine);
float OWN(atan2f)(float y, float x), OWN(expf)(float x), OWN(hypotf)(float x, float y),
    OWN(ldexpf)(float x, int n);
float OWN(frexpf)(float x, int *exponent);
void OWN(sincosf)(float x, float *sine, float *cosine);
double OWN(vector_pow)(double x, double y);

// These give the sine of x plus so many quarter turns, on the vector functions' rare path.
#define RARE __attribute__((noinline, cold, const))
RARE double OWN(huge_sine)(double x, uint32_t quarters);
RARE float OWN(huge_sinef)(float x, uint32_t quarters);

#endif

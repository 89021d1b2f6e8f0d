// CUDA's complex numbers, for C and C++.
//
// The guard is that of the toolkit's header, which the toolkit's libraries find beside themselves.
#ifndef CU_COMPLEX_H_
#define CU_COMPLEX_H_

#include "vector_types.h"

#include <math.h>

typedef float2 cuFloatComplex, cuComplex;
typedef double2 cuDoubleComplex;

#define FERRY_COMPLEX_ static __inline__ FERRY_ANYWHERE_

// Dividing by the size of the divisor first keeps its square in range.
// clang-format off
#define FERRY_COMPLEX_FUNCTIONS_(type, real, f)                                                    \
    FERRY_COMPLEX_ type make_##type(real x, real y) { return make_##real##2(x, y); }               \
    FERRY_COMPLEX_ real cuCreal##f(type a) { return a.x; }                                         \
    FERRY_COMPLEX_ real cuCimag##f(type a) { return a.y; }                                         \
    FERRY_COMPLEX_ real cuCabs##f(type a) { return hypot##f(a.x, a.y); }                           \
    FERRY_COMPLEX_ type cuConj##f(type a) { return make_##type(a.x, -a.y); }                       \
    FERRY_COMPLEX_ type cuCadd##f(type a, type b) { return make_##type(a.x + b.x, a.y + b.y); }    \
    FERRY_COMPLEX_ type cuCsub##f(type a, type b) { return make_##type(a.x - b.x, a.y - b.y); }    \
    FERRY_COMPLEX_ type cuCmul##f(type a, type b) {                                                \
        return make_##type(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);                          \
    }                                                                                              \
    FERRY_COMPLEX_ type cuCfma##f(type a, type b, type c) {                                        \
        return make_##type(a.x * b.x + c.x - a.y * b.y, a.x * b.y + c.y + a.y * b.x);              \
    }                                                                                              \
    FERRY_COMPLEX_ type cuCdiv##f(type a, type b) {                                                \
        real scale = 1 / (fabs##f(b.x) + fabs##f(b.y));                                            \
        type unit = make_##type(b.x * scale, -b.y * scale);                                        \
        type product = cuCmul##f(make_##type(a.x * scale, a.y * scale), unit);                     \
        scale = 1 / (unit.x * unit.x + unit.y * unit.y);                                           \
        return make_##type(product.x * scale, product.y * scale);                                  \
    }
FERRY_COMPLEX_FUNCTIONS_(cuFloatComplex, float, f)
FERRY_COMPLEX_FUNCTIONS_(cuDoubleComplex, double, )

FERRY_COMPLEX_ cuComplex make_cuComplex(float x, float y) { return make_float2(x, y); }
FERRY_COMPLEX_ cuDoubleComplex cuComplexFloatToDouble(cuFloatComplex a) { return make_double2((double)a.x, (double)a.y); }
FERRY_COMPLEX_ cuFloatComplex cuComplexDoubleToFloat(cuDoubleComplex a) { return make_float2((float)a.x, (float)a.y); }
// clang-format on

#undef FERRY_COMPLEX_
#undef FERRY_COMPLEX_FUNCTIONS_

#endif

// Directed rounding against the host's, and the maths that CUDA adds against its definitions.
#include "../device/formulas.h"

#include <cmath>
#include <fenv.h>
#include <limits>

typedef long double exact;

template <class T> T any_real(int index, int which) {
    typedef std::numeric_limits<T> limits;
    static const T edges[] = {0,
                              -(T)0,
                              1,
                              -1,
                              (T)2.5,
                              (T)-0.5,
                              (T)0x1p31,
                              (T)0x1p63,
                              limits::min(),
                              limits::max(),
                              -limits::max(),
                              limits::denorm_min(),
                              limits::infinity(),
                              limits::quiet_NaN()};
    T moderate = ldexp((T)(int64_t)random_bits(), (int)(random_bits() % 80) - 80);
    return edge_or(edges, index, which, index % 2 ? moderate : as<T>(random_bits()));
}

static int64_t any_integer(int index, int which) {
    static const int64_t edges[] = {0, 1, -1, INT32_MAX, INT32_MIN, INT64_MAX, INT64_MIN};
    return edge_or(edges, index, which, (int64_t)random_bits() >> random_bits() % 48);
}

// The operands are volatile, so that the compiler cannot move the operation out of the mode.
template <class Result, class T, class F> Result in_mode(int mode, T a, T b, T c, F function) {
    volatile T x = a, y = b, z = c;
    fesetround(mode);
    volatile Result result = function(x, y, z);
    fesetround(FE_TONEAREST);
    return result;
}

template <class Integer, class T> Integer saturate(T whole) {
    typedef std::numeric_limits<Integer> limits;
    if (whole != whole)
        return sizeof(Integer) + sizeof(T) == 8 ? 0 : (Integer)(1ULL << (8 * sizeof(Integer) - 1));
    return (exact)whole >= (exact)limits::max()   ? limits::max()
           : (exact)whole <= (exact)limits::min() ? limits::min()
                                                  : (Integer)whole;
}

// clang-format off
#define IN_MODE(X, type, call, mode, ...) \
    X(type, call, in_mode<type>(mode, a, b, c, []([[maybe_unused]] auto x, [[maybe_unused]] auto y, [[maybe_unused]] auto z) { return (type)(__VA_ARGS__); }), 0)
#define MODES(X, type, name, operands, ...) \
    IN_MODE(X, type, name##_rn operands, FE_TONEAREST, __VA_ARGS__) IN_MODE(X, type, name##_rz operands, FE_TOWARDZERO, __VA_ARGS__) \
    IN_MODE(X, type, name##_ru operands, FE_UPWARD, __VA_ARGS__) IN_MODE(X, type, name##_rd operands, FE_DOWNWARD, __VA_ARGS__)
#define TO_INTEGER(X, type, name) \
    X(type, name##_rn(a), saturate<type>(std::rint(a)), 0) X(type, name##_rz(a), saturate<type>(std::trunc(a)), 0) \
    X(type, name##_ru(a), saturate<type>(std::ceil(a)), 0) X(type, name##_rd(a), saturate<type>(std::floor(a)), 0)
#define ROUNDED(X, real, letter, fused) \
    MODES(X, real, __##letter##add, (a, b), x + y)  MODES(X, real, __##letter##sub, (a, b), x - y) \
    MODES(X, real, __##letter##mul, (a, b), x * y)  MODES(X, real, __##letter##div, (a, b), x / y) \
    MODES(X, real, __##letter##rcp, (a), 1 / x)     MODES(X, real, __##letter##sqrt, (a), std::sqrt(x)) \
    MODES(X, real, fused, (a, b, c), std::fma(x, y, z)) \
    IN_MODE(X, real, __##letter##mul_rn(a, b) + c, FE_TONEAREST, [&] { volatile real product = x * y; return product; }() + z) \
    TO_INTEGER(X, int, __##real##2int)              TO_INTEGER(X, unsigned, __##real##2uint) \
    TO_INTEGER(X, int64_t, __##real##2ll)           TO_INTEGER(X, uint64_t, __##real##2ull)
#define FLOATS(X) \
    ROUNDED(X, float, f, __fmaf) \
    X(float, __saturatef(a) + 0, a > 0 ? std::fmin(a, 1) : 0, 0) \
    X(int, __isnanf(a) + 2 * __finitef(b), std::isnan(a) + 2 * std::isfinite(b), 0) \
    X(float, __frsqrt_rn(a), 1 / sqrtl(a), 0) \
    X(int, __float_as_int(__uint_as_float(__float_as_uint(b) >> 2)), as<unsigned>(b) >> 2, 0)
#define DOUBLES(X) \
    ROUNDED(X, double, d, __fma) MODES(X, float, __double2float, (a), x) \
    X(double, __hiloint2double(__double2hiint(a), __double2loint(a)), a, 0)
#define INTEGERS(X) \
    MODES(X, float, __int2float, ((int)a), (exact)(int)x)  MODES(X, float, __uint2float, ((unsigned)a), (exact)(unsigned)x) \
    MODES(X, float, __ll2float, (a), x)                    MODES(X, float, __ull2float, (a), (uint64_t)x) \
    MODES(X, double, __ll2double, (a), x)                  MODES(X, double, __ull2double, (a), fabsl((exact)(uint64_t)x))
// clang-format on

TEST_FORMULAS(floats, float, FLOATS, any_real<float>, 2048)
TEST_FORMULAS(doubles, double, DOUBLES, any_real<double>, 2048)
TEST_FORMULAS(integers, int64_t, INTEGERS, any_integer, 512)

// `a` is from -1 to 1, `b` from 0 to 40, and `c` from 0 to 1 with all sizes.
static double moderate(int, int which) {
    double unit = ldexp((double)(random_bits() >> 11), -53);
    return which == 0 ? 2 * unit - 1 : which == 1 ? 40 * unit : exp2(-100 * unit * unit * unit);
}

template <class F> exact solve(F increasing, exact wanted) {
    exact low = -30, high = 30;
    for (int i = 0; i < 90; i++)
        (increasing((low + high) / 2) < wanted ? low : high) = (low + high) / 2;
    return low;
}

static exact inverse_erfc(exact y) {
    return -solve([](exact x) { return erfcl(-x); }, y);
}

static const exact pi = 3.14159265358979323846264338327950288L;

// clang-format off
#define EXTRAS(X, real, f, tiny) \
    X(real, rsqrt##f(b), 1 / sqrtl(b), 2)                         X(real, rcbrt##f(a), 1 / cbrtl(a), 3) \
    X(real, sinpi##f(b), sinl(pi * remainderl(b, 2)), -tiny)      X(real, cospi##f(b), cosl(pi * remainderl(b, 2)), -tiny) \
    X(real, erfinv##f(a), solve(erfl, a), 8)                      X(real, erfcinv##f(c / 2), inverse_erfc(c / 2), 8) \
    X(real, normcdf##f(12 * a), erfcl(-(12 * a) / sqrtl(2)) / 2, 12) \
    X(real, normcdfinv##f(c / 4), -sqrtl(2) * inverse_erfc(c / 2), 10) \
    X(real, erfcx##f(b - 5), expl((exact)(b - 5) * (b - 5)) * erfcl(b - 5), 8) \
    X(real, rhypot##f(a, b), 1 / hypotl(a, b), 3)                 X(real, norm3d##f(a, b, c), hypotl(hypotl(a, b), c), 3) \
    X(real, rnorm4d##f(a, b, c, a), 1 / hypotl(hypotl(a, b), hypotl(c, a)), 4) \
    X(real, j0##f(b), j0l(b), -30 * tiny)  X(real, j1##f(-b), j1l(-b), -30 * tiny)  X(real, jn##f(5, b), jnl(5, b), -30 * tiny) \
    X(real, y0##f(b), y0l(b), -30 * tiny)  X(real, y1##f(b + 1), y1l(b + 1), -30 * tiny)  X(real, yn##f(3, b + 2), ynl(3, b + 2), -30 * tiny) \
    X(real, cyl_bessel_i0##f(b), std::cyl_bessel_il(0, b), 16)    X(real, cyl_bessel_i1##f(b), std::cyl_bessel_il(1, b), 16) \
    X(real, std::pow(b, a) + std::abs(a), powl(b, a) + fabsl(a), 8)  X(real, exp10(a) * sin(b), exp10l(a) * sinl(b), 8) \
    X(real, [=] { int exponent; return std::frexp(b, &exponent) + exponent; }(), b / exp2(ilogb(b) + 1) + (ilogb(b) + 1), 1) \
    X(int, sizeof exp10(a) + sizeof rsqrt(a) + sizeof max(a, b), 3 * sizeof a, 0)
#define FLOAT_MATH(X) \
    EXTRAS(X, float, f, 2e-7) \
    X(float, __expf(-2.5F * b), expl(-2.5F * b), 128)     X(float, __exp10f(a), exp10l(a), 8) \
    X(float, __logf(c * 0x1p-40F), logl(c * 0x1p-40F), 4) X(float, __log2f(b + 2), log2l(b + 2), 3) \
    X(float, __sinf(3 * a), sinl(3 * a), -1e-6)           X(float, __cosf(3 * a), cosl(3 * a), -1e-6) \
    X(float, __tanf(a), tanl(a), -3e-6)                   X(float, __powf(b, a), powl(b, a), 32) \
    X(float, __fdividef(a, b), a / b, 2)
#define DOUBLE_MATH(X) EXTRAS(X, double, , 4e-13)
// clang-format on

TEST_FORMULAS(float_math, float, FLOAT_MATH, moderate, 256)
TEST_FORMULAS(double_math, double, DOUBLE_MATH, moderate, 256)

int main() {
    floats();
    doubles();
    integers();
    float_math();
    double_math();
    return failures > 0;
}

// The reals of 16 and 8 bits, against exact arithmetic and a search for the nearest value.
#include "../device/formulas.h"

#include <cuComplex.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>

typedef long double exact;

struct format {
    int fraction_bits, bias;
    unsigned beyond, sign; // the code after the largest number, and the sign bit
    bool saturates;

    exact size_of(unsigned code) const {
        int exponent = code >> fraction_bits;
        unsigned digits = code % (1U << fraction_bits) + (exponent ? 1U << fraction_bits : 0);
        return ldexpl(digits, (exponent ? exponent : 1) - bias - fraction_bits);
    }

    exact value_of(unsigned code) const {
        unsigned size = code & (sign - 1);
        exact value = size < beyond ? size_of(size) : size == beyond && bias != 7 ? INFINITY : NAN;
        return code & sign ? -value : value;
    }

    // `way` is 'n' for nearest, 'z' toward zero, 'u' up or 'd' down.
    float round(exact value, char way = 'n') const {
        if (value != value || (isinf(value) && !saturates))
            return (float)value;
        unsigned low = 0;
        for (unsigned step = sign / 2; step; step /= 2)
            low += low + step < beyond && size_of(low + step) <= fabsl(value) ? step : 0;
        exact below = fabsl(value) - size_of(low), above = size_of(low + 1) - fabsl(value);
        bool rounds_out = way == 'n' ? above < below || (above == below && low % 2)
                                     : below > 0 && way == (signbit(value) ? 'd' : 'u');
        return (float)copysignl(value_of(low + (rounds_out && !(saturates && low + 1 == beyond))),
                                value);
    }
};

static const format halves = {10, 15, 0x7c00, 0x8000, false},
                    bfloats = {7, 127, 0x7f80, 0x8000, false}, e4m3 = {3, 7, 0x7f, 0x80, true},
                    e5m2 = {2, 15, 0x7c, 0x80, true};

static unsigned word(int index, int which) {
    static const unsigned edges[] = {0,          0x80008000, 0x3c003f80, 0x7c007f80, 0xfbffff7f,
                                     0x7fff0001, 0x477ff000, 0x3f808000, 0x33000000, 0x43e80000};
    unsigned bits = (unsigned)random_bits();
    return edge_or(edges, index, which, index % 2 ? bits : (bits & 0x87ff87ff) | 0x38003800);
}

static exact clamp(exact value, exact low, exact high) {
    return value != value ? 0 : fminl(fmaxl(value, low), high);
}

// A sum that `long double` cannot hold is moved off any tie.
static exact sum_of(exact a, exact b) {
    exact sum = a + b, part = sum - a, error = (a - (sum - part)) + (b - part);
    return error > 0 || error < 0 ? nextafterl(sum, error * INFINITY) : sum;
}

// clang-format off
#define ONE(x) as<T>(x)
#define TWO(x) as<T2>(x)
#define LOW(x) F.value_of((x) & 0xffff)
#define HIGH(x) F.value_of((x) >> 16)
#define CONVERT(X, name, operand) \
    X(float, name##_rn(operand), F.round(operand), 0)       X(float, name##_rz(operand), F.round(operand, 'z'), 0) \
    X(float, name##_ru(operand), F.round(operand, 'u'), 0)  X(float, name##_rd(operand), F.round(operand, 'd'), 0)
#define NARROW(X, name, unit) \
    X(float, ONE(a), LOW(a), 0) \
    CONVERT(X, __float2##name, as<float>(a))  CONVERT(X, __int2##name, (int)a >> b % 32) \
    CONVERT(X, __ull2##name, (unsigned long long)a * b >> c % 64) \
    X(float, __double2##name(as<float>(a) * (1 + 0x1p-40)), F.round(as<float>(a) * (1 + 0x1p-40)), 0) \
    X(float, __high2float(__floats2##name##2_rn(1, as<float>(a))), F.round(as<float>(a)), 0) \
    X(int, __##name##2int_rn(ONE(a)), clamp(rintl(LOW(a)), INT32_MIN, INT32_MAX), 0) \
    X(int, __##name##2ushort_rd(ONE(a)), clamp(floorl(LOW(a)), 0, UINT16_MAX), 0) \
    X(float, ONE(a) + ONE(b), F.round(sum_of(LOW(a), LOW(b))), 0) \
    X(float, ONE(a) - ONE(b), F.round(sum_of(LOW(a), -LOW(b))), 0) \
    X(float, ONE(a) * ONE(b), F.round(LOW(a) * LOW(b)), 0) \
    X(float, ONE(a) / ONE(b), F.round(LOW(a) / LOW(b)), 0) \
    X(float, __hfma(ONE(a), ONE(b), ONE(c)), F.round(sum_of(LOW(a) * LOW(b), LOW(c))), 0) \
    X(float, __hadd_rn(__hmul_rn(ONE(a), ONE(b)), ONE(c)), F.round(sum_of(F.round(LOW(a) * LOW(b)), LOW(c))), 0) \
    X(float, __high2float(TWO(a) + TWO(b)), F.round(sum_of(HIGH(a), HIGH(b))), 0) \
    X(float, __high2float(__hmul2(TWO(a), -TWO(b))), F.round(HIGH(a) * -HIGH(b)), 0) \
    X(float, __hfma2(TWO(a), TWO(b), TWO(c)).y, F.round(sum_of(HIGH(a) * HIGH(b), HIGH(c))), 0) \
    X(float, __hadd2_sat(TWO(a), TWO(b)).y, clamp(F.round(sum_of(HIGH(a), HIGH(b))), 0, 1), 1) \
    X(float, __hmax2(TWO(a), TWO(b)).y, fmaxl(HIGH(a), HIGH(b)), 1) \
    X(float, __hmin(ONE(a), __habs(ONE(b))), fminl(LOW(a), fabsl(LOW(b))), 1) \
    X(int, (ONE(a) < ONE(b)) + 2 * (ONE(a) != ONE(b)) + 4 * __hne(ONE(a), ONE(b)) + 8 * __hgeu(ONE(a), ONE(b)), \
      (LOW(a) < LOW(b)) + 2 * (LOW(a) != LOW(b)) + 4 * islessgreater(LOW(a), LOW(b)) + 8 * !(LOW(a) < LOW(b)), 0) \
    X(float, __hle2(TWO(a), TWO(b)).y, HIGH(a) <= HIGH(b), 0) \
    X(int, __hisinf(ONE(a)) + 4 * __hisnan(ONE(a)), isinf(LOW(a)) ? (LOW(a) < 0 ? -1 : 1) : 4 * isnan(LOW(a)), 0) \
    X(unsigned, as<unsigned>(__lowhigh2highlow(__highs2##name##2(TWO(a), TWO(b)))), (a & 0xffff0000) | b >> 16, 0) \
    X(float, hsqrt(ONE(a)), F.round(sqrtl(LOW(a))), unit) \
    X(float, h2log(TWO(a | 0x40000000)).y, F.round(logl(HIGH(a | 0x40000000))), unit) \
    X(float, hrint(ONE(a)), rintl(LOW(a)), 0)
#define HALVES(X) NARROW(X, half, 1 << 13)
#define BFLOATS(X) NARROW(X, bfloat16, 1 << 16)
#define BYTE(X, name) \
    X(float, as<__nv_fp8_##name>(a), name.value_of(a & 0xff), 0) \
    X(float, __nv_fp8_##name(as<float>(a)), name.round(as<float>(a)), 0) \
    X(float, __nv_fp8_##name(as<half>(a)), name.round(halves.value_of(a & 0xffff)), 0) \
    X(float, ((float4)__nv_fp8x4_##name(make_float4(1, 2, 3, as<float>(b)))).w, name.round(as<float>(b)), 0)
#define Z(x) make_cuFloatComplex((x) % 7, (x) % 5 + 1)
#define OTHERS(X) \
    BYTE(X, e4m3) BYTE(X, e5m2) \
    X(float, cuCimagf(cuCdivf(cuCmulf(Z(a), Z(b)), Z(b))), a % 5 + 1, -1e-5)
// clang-format on

namespace of_halves {
typedef half T;
typedef half2 T2;
static const format &F = halves;
TEST_FORMULAS(test, unsigned, HALVES, word, 2048)
} // namespace of_halves

namespace of_bfloats {
typedef nv_bfloat16 T;
typedef nv_bfloat162 T2;
static const format &F = bfloats;
TEST_FORMULAS(test, unsigned, BFLOATS, word, 2048)
} // namespace of_bfloats

TEST_FORMULAS(others, unsigned, OTHERS, word, 1024)

template <class T, class T2> __global__ void accumulate(T *one, T2 *two) {
    atomicAdd(&one[threadIdx.x % 2], (T)1);
    atomicAdd(two, __shfl_xor_sync(~0U, T2((T)(int)(threadIdx.x % 2), (T)2), 1));
}

template <class T, class T2> static void check_atomics() {
    T2 *sums, found[2];
    CHECK(cudaMalloc(&sums, sizeof found) == cudaSuccess &&
          cudaMemset(sums, 0, sizeof found) == cudaSuccess);
    accumulate<<<2, 32>>>((T *)sums, sums + 1);
    CHECK(cudaMemcpy(found, sums, sizeof found, cudaMemcpyDeviceToHost) == cudaSuccess);
    CHECK(found[0] == T2((T)32, (T)32) && found[1] == T2((T)32, (T)128));
    CHECK((float)(found[1].x * (T)0.5 + found[1].y) == 144);
}

int main() {
    of_halves::test();
    of_bfloats::test();
    others();
    check_atomics<half, half2>();
    check_atomics<nv_bfloat16, nv_bfloat162>();
    return failures > 0;
}

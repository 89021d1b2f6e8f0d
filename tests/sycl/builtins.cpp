// The built-in functions that are not those of <math.h>, against wider arithmetic on seeded random
// values, and in their special cases.
#include "check.h"

#include <algorithm>
#include <math.h>
#include <sycl/ext/oneapi/experimental/bfloat16_math.hpp>
#include <sycl/sycl.hpp>

namespace {

using sycl::half;
using exact = long double;
constexpr size_t count = 2000;

uint64_t random_bits(uint64_t x) {
    x = (x + 1) * 0x9e3779b97f4a7c15;
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
    x = (x ^ x >> 27) * 0x94d049bb133111eb;
    return x ^ x >> 31;
}

// Has `compute` fill a row from two inputs, in a kernel and on the host, and `judge` each.
template <class T, size_t N, class Make, class Compute, class Judge>
void run(sycl::queue &queue, Make make, Compute compute, Judge judge) {
    auto *rows = sycl::malloc_host<sycl::marray<T, N>>(count, queue);
    for (size_t i = 0; i < count; i++) {
        rows[i][0] = make(2 * i);
        rows[i][1] = make(2 * i + 1);
    }
    queue.parallel_for(count, [=](size_t i) { rows[i] = compute(rows[i][0], rows[i][1]); }).wait();
    for (size_t i = 0; i < count; i++) {
        T x = make(2 * i), y = make(2 * i + 1);
        judge(x, y, rows[i]);
        judge(x, y, compute(x, y));
    }
    sycl::free(rows, queue);
}

template <class T> bool is_within(T got, exact wanted, int ulps) {
    using limits = std::numeric_limits<T>;
    auto nearest = static_cast<exact>(T(static_cast<double>(wanted)));
    if (!isfinite(nearest))
        return isnan(wanted) ? sycl::isnan(got) : exact(got) == nearest;
    int exponent = std::max(ilogbl(wanted), limits::min_exponent - 1);
    return fabsl(exact(got) - wanted) <= ldexpl(ulps, exponent + 1 - limits::digits);
}

exact sine_pi(exact x) {
    exact whole = rintl(x);
    return sinl(M_PIl * (x - whole)) * (fmodl(whole, 2) == 0 ? 1 : -1);
}

// Every other pair is moderate, and the rest are of any size.
template <class T> T random_real(uint64_t seed) {
    int range = seed & 2 ? 6 : std::numeric_limits<T>::max_exponent;
    auto fraction = static_cast<double>(static_cast<int64_t>(random_bits(seed))) * 0x1p-63;
    return T(ldexp(fraction, static_cast<int>(random_bits(~seed) % (2UL * range)) - range));
}

template <class T> void reals(sycl::queue &queue) {
    using row = sycl::marray<T, 16>;
    auto compute = [](T x, T y) {
        sycl::vec<T, 2> pair(x, y), whole, cosine;
        int quotient;
        T rest = sycl::remquo(x, y, &quotient), fraction = sycl::fract(pair, &whole).x();
        T sine = sycl::sincos(pair.template swizzle<1, 0>(), &cosine).y();
        return row(sycl::sinpi(x), sycl::cospi(x), sycl::tanpi(x), sycl::atan2pi(x, y),
                   sycl::rsqrt(x), sycl::rootn(x, -3), sycl::pown(x, 3), sycl::length(pair),
                   sycl::normalize(pair).y(), rest, quotient, fraction, whole.x(), sine, cosine.y(),
                   sycl::maxmag(x, y));
    };
    run<T, 16>(queue, random_real<T>, compute, [](exact x, exact y, const row &got) {
        exact cosine_pi = sine_pi(0.5L - fabsl(remainderl(x, 2)));
        CHECK(is_within(got[0], sine_pi(x), 4) && is_within(got[1], cosine_pi, 4));
        CHECK(cosine_pi == 0 || is_within(got[2], sine_pi(x) / cosine_pi, 6));
        CHECK(is_within(got[3], atan2l(x, y) / M_PIl, 6) && is_within(got[4], 1 / sqrtl(x), 2));
        CHECK(is_within(got[5], 1 / cbrtl(x), 16) && is_within(got[6], x * x * x, 16));
        CHECK(is_within(got[7], hypotl(x, y), 3) &&
              is_within(got[8], y == 0 ? 0 : y / hypotl(x, y), 4));
        CHECK(is_within(got[9], remainderl(x, y), 0));
        CHECK(!(fabsl(x / y) < 1e9) || exact(got[10]) == fmodl(rintl(x / y), 128));
        CHECK(got[11] < 1 && is_within(got[11], x - floorl(x), 1) && exact(got[12]) == floorl(x));
        CHECK(is_within(got[13], sinl(x), 4) && is_within(got[14], cosl(x), 4));
        CHECK(fabsl(got[15]) == fmaxl(fabsl(x), fabsl(y)));
    });
}

template <class T> void integers(sycl::queue &queue) {
    using row = sycl::marray<T, 12>;
    using wide = std::conditional_t<std::is_signed_v<T>, __int128_t, __uint128_t>;
    constexpr int width = 8 * sizeof(T);
    auto make = [](uint64_t seed) { return T(T(random_bits(seed)) >> random_bits(~seed) % width); };
    auto compute = [](T x, T y) {
        sycl::vec<T, 2> pair(x, y);
        return row(sycl::add_sat(x, y), sycl::sub_sat(x, y), sycl::mad_sat(x, y, x),
                   sycl::mul_hi(x, y), sycl::hadd(x, y), sycl::rhadd(x, y), sycl::abs_diff(x, y),
                   sycl::rotate(x, y), sycl::popcount(pair).x(), sycl::clz(x), sycl::ctz(x),
                   sycl::clamp(pair, 3, 90).y());
    };
    run<T, 12>(queue, make, compute, [](wide x, wide y, const row &got) {
        const wide high = std::numeric_limits<T>::max(), low = std::is_signed_v<T> ? -high - 1 : 0;
        CHECK(got[0] == std::clamp(x + y, low, high));
        CHECK(got[1] == (x < low + y ? low : std::min(x - y, high)));
        CHECK(got[2] == std::clamp(x * y + x, low, high) && got[3] == x * y >> width);
        CHECK(got[4] == (x + y) >> 1 && got[5] == (x + y + 1) >> 1);
        CHECK(got[6] == T(x < y ? y - x : x - y) && got[11] == std::clamp<wide>(y, 3, 90));
        wide ones = 0, leading = width, trailing = width;
        for (int bit = 0; bit < width; bit++) {
            bool is_set = x >> bit & 1;
            CHECK((got[7] >> ((y + bit) & (width - 1)) & 1) == is_set);
            ones += is_set;
            leading = is_set ? width - 1 - bit : leading;
            trailing = is_set ? std::min<wide>(trailing, bit) : trailing;
        }
        CHECK(got[8] == ones && got[9] == leading && got[10] == trailing);
    });
}

// An approximation is good to about 20 bits, of 1 or of the result.
void approximations(sycl::queue &queue) {
    namespace native = sycl::native;
    auto make = [](uint64_t seed) { return 0.25F + float(random_bits(seed) >> 40) * 0x1p-23F; };
    auto compute = [](float x, float y) {
        return sycl::mfloat8(native::sin(x), native::exp10(sycl::float2(x, y)).y(), native::log(x),
                             native::rsqrt(x), native::divide(x, y), native::powr(x, y),
                             sycl::half_precision::recip(x),
                             sycl::fast_length(sycl::mfloat2(x, y)));
    };
    run<float, 8>(queue, make, compute, [](double x, double y, const sycl::mfloat8 &got) {
        sycl::mdouble8 wanted(sin(x), pow(10, y), log(x), 1 / sqrt(x), x / y, pow(x, y), 1 / x,
                              hypot(x, y));
        for (size_t i = 0; i < wanted.size(); i++)
            CHECK(fabs(got[i] - wanted[i]) < 0x1p-19 * fmax(1, wanted[i]));
    });
}

// Returns the line of the first failure, or 0. The arguments keep the calls from being folded.
int special_cases(float zero, float one) {
#define EXPECT(...)     \
    if (!(__VA_ARGS__)) \
    return __LINE__
    using namespace sycl; // beside <math.h>
    const float endless = one / zero, none = endless * zero;
    EXPECT(signbit(sinpi(-one)) && !signbit(cospi(one / 2)) && tanpi(1.5F * one) == -endless);
    EXPECT(isnan(sinpi(endless)) && isnan(powr(zero, zero)) && isnan(rootn(-one, 2)));
    EXPECT(pown(-one, (1 << 30) + 1) == -1 && rootn(-zero, -1) == -endless && sqrt(4 * one) == 2);
    EXPECT(nextafter(half(zero), half(-one)) == -0x1p-24F && !isnormal(half(one / 30000)));
    int exponent, gamma_sign;
    lgamma_r(-2.5F * one, &gamma_sign);
    EXPECT(frexp(half(12 * one), &exponent) == 0.75F && exponent == 4 && gamma_sign == -1);
    float4 v(none, -endless, zero, 3 * one);
    EXPECT(all(isfinite(v) == int4(0, 0, -1, -1)) && !any(isnan(v.hi())));
    EXPECT(all(select(v, float4(one), isnan(v)) == float4(1, -endless, 0, 3)));
    EXPECT(all(sign(v) == float4(0, -1, 0, 1)) && all(step(one, v.hi()) == float2(0, 1)));
    EXPECT(all(normalize(v.swizzle<1, 3>()) == float2(-1, 0)) && normalize(zero) == 0);
    EXPECT(all(cross(float3(one, 2, 3), float3(4, 5, 6)) == float3(-3, 6, -3)));
    EXPECT(dot(v.hi(), v.hi()) == 9 && smoothstep(zero, 2 * one, one) == 0.5F);
    EXPECT(smoothstep(half(zero), half(5 * one), half(one)) == 0x1.a9cp-4F);
    EXPECT(smoothstep(half(-60000 * one), half(60000 * one), half(zero)) == 0.5F);
    EXPECT(mix(mfloat2(zero), mfloat2(8), 0.25F)[1] == 2 && bitselect(one, -zero, -zero) == -1);
    EXPECT(upsample(int8_t(-one), uint8_t(2)) == -254 && ldexp(v, 2).w() == 12);
    marray<ext::oneapi::bfloat16, 2> brain(one, 3);
    EXPECT(ext::oneapi::experimental::fma(brain, brain, brain)[1] == 12);
    return 0;
}

} // namespace

int main() { // NOLINT(bugprone-exception-escape): that fails the test
    sycl::queue queue;
    reals<float>(queue);
    reals<double>(queue);
    reals<half>(queue);
    integers<int8_t>(queue);
    integers<uint16_t>(queue);
    integers<int32_t>(queue);
    integers<int64_t>(queue);
    integers<uint64_t>(queue);
    approximations(queue);
    run<float, 2>(
        queue, [](uint64_t seed) { return float(seed % 2); },
        [](float zero, float one) { return sycl::mfloat2(float(special_cases(zero, one))); },
        [](float, float, sycl::mfloat2 line) {
            check_at(line[0] == 0, "a special case", __FILE__, int(line[0]));
        });
}

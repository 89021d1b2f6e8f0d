// half, bfloat16, vec, swizzles and marray behave alike in kernels and on the host, and agree with
// scalars on seeded random values.
#define SYCL_SIMPLE_SWIZZLES
#include "check.h"

#include <sstream>
#include <sycl/ext/oneapi/dot_product.hpp>
#include <sycl/sycl.hpp>

namespace {

using sycl::half;
using sycl::ext::oneapi::bfloat16;
using mode = sycl::rounding_mode;

// A trial returns the line of its first failure, or 0.
#define EXPECT(...)     \
    if (!(__VA_ARGS__)) \
    return __LINE__

struct randoms {
    uint64_t state;
    uint64_t bits() {
        uint64_t x = state += 0x9e3779b97f4a7c15;
        x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
        return (x ^ x >> 27) * 0x94d049bb133111eb;
    }
    // Neither zero nor large.
    template <class T> T small() {
        auto size = static_cast<int>(bits() >> 58) + 1;
        return static_cast<T>(bits() >> 63 ? size : -size);
    }
    template <class Row> Row row() {
        Row result{};
        for (int i = 0; i < int(Row::size()); i++)
            result[i] = small<typename Row::value_type>();
        return result;
    }
};

template <class Row> bool same(const Row &a, const Row &b) {
    return sycl::all(a == b);
}

int byte_products(randoms random) {
    auto a = static_cast<uint32_t>(random.bits()), b = static_cast<uint32_t>(random.bits());
    int mixed = 7, plain = 7;
    for (int shift = 0; shift < 32; shift += 8) {
        mixed += static_cast<int8_t>(a >> shift) * static_cast<uint8_t>(b >> shift);
        plain += static_cast<uint8_t>(a >> shift) * static_cast<uint8_t>(b >> shift);
    }
    EXPECT(sycl::ext::oneapi::dot_acc(static_cast<int32_t>(a), b, 7) == mixed);
    EXPECT(sycl::ext::oneapi::dot_acc(a, b, 7) == plain);
    EXPECT(sycl::vec<float, 1>{plain}[0] == static_cast<float>(plain));
    return 0;
}

template <class Row, int True> int operators(randoms random) {
    using T = typename Row::value_type;
    Row a = random.row<Row>(), b = random.row<Row>(), stepped = a, changed = a;
    T s = random.small<T>();
    Row before = stepped++;
    (changed *= b) -= s;
    for (int i = 0; i < int(Row::size()); i++) {
        EXPECT((a + b)[i] == T(a[i] + b[i]) && (s - a)[i] == T(s - a[i]));
        EXPECT((a * b / b)[i] == T(T(a[i] * b[i]) / b[i]) || !std::is_integral_v<T>);
        EXPECT((-a)[i] == T(-a[i]) && (!a)[i] == 0 && (a && s)[i] == True);
        EXPECT((a < b)[i] == (a[i] < b[i] ? True : 0) && (s >= a)[i] == (s >= a[i] ? True : 0));
        EXPECT(before[i] == a[i] && stepped[i] == T(a[i] + 1));
        EXPECT(changed[i] == T(T(a[i] * b[i]) - s));
        if constexpr (std::is_integral_v<T>)
            EXPECT((a % b)[i] == a[i] % b[i] && (~a ^ b >> 2)[i] == T(~a[i] ^ b[i] >> 2));
    }
    return 0;
}

int swizzles(randoms random) {
    const auto given = random.row<sycl::int4>();
    const int x = given.x(), y = given.g(), z = given.s2(), w = given[3];
    sycl::int4 v = given;
    v = v.wzyx();
    EXPECT(same(v, {w, z, y, x}));
    v.xy() = v.yx();
    v.hi() += v.swizzle<2, 2>();
    EXPECT(same(v, {z, w, 2 * y, x + y}));
    v.even() = 7;
    v.wzy().lo().y()++;
    --v.odd();
    EXPECT(same(v, {7, w - 1, 8, x + y - 1}));
    sycl::int8 joined{given.bgr(), 1.5, given.hi(), given.xx() * 2};
    EXPECT(same(joined, {z, y, x, 1, z, w, 2 * x, 2 * x}));
    EXPECT(joined.hi().lo().hi() == w && given.swizzle<1>() + 1 == y + 1);
    sycl::int3 three = given.xyz();
    three.hi() = sycl::int2(5, 6);
    three.odd() = sycl::int2(3, 4);
    EXPECT(same(three, {x, 3, 5}));
    int memory[7] = {};
    given.wzx().store(1, memory);
    v.lo().load(2, sycl::private_ptr<const int, sycl::access::decorated::no>(memory));
    EXPECT(memory[3] == w && memory[6] == 0 && same(v, {z, x, 8, x + y - 1}));
    EXPECT((given.lo().as<sycl::vec<uint64_t, 1>>() >> 32) == uint32_t(y));
    return 0;
}

// The two directed results must be the same, or neighbors with the exact value between them.
template <class To, class From> int rounding(From exact) {
    sycl::vec<From, 1> v = exact;
    To down = v.template convert<To, mode::rtn>()[0], up = v.template convert<To, mode::rtp>()[0];
    To nearest = v.template convert<To, mode::rte>()[0];
    auto wide = static_cast<double>(exact);
    EXPECT(down == up ? double(down) == wide : double(down) < wide && wide < double(up));
    if constexpr (std::is_integral_v<To>) {
        EXPECT(up - down <= 1);
    } else {
        EXPECT(sycl::nextafter(down, up) == up);
    }
    EXPECT(v.template convert<To, mode::rtz>()[0] == (exact < 0 ? up : down));
    EXPECT((nearest == down || nearest == up) && v.template convert<To>()[0] == nearest);
    EXPECT(sycl::fabs(wide) > 65504 ||
           sycl::fabs(2 * (double(nearest) - wide)) <= double(up) - double(down));
    return 0;
}

int conversions(randoms random) {
    auto whole = static_cast<int32_t>(random.bits() >> 32) >> (random.bits() >> 59);
    double real = sycl::ldexp(whole / 3.0, -static_cast<int>(random.bits() >> 58));
    for (int line : {rounding<float>(whole), rounding<half>(whole), rounding<float>(real),
                     rounding<half>(real), rounding<half>(float(real)), rounding<int>(real)})
        if (line)
            return line;
    sycl::ulong2 last(~0UL, (1UL << 63) + 1);
    EXPECT(same(last.convert<double, mode::rtz>(), {0x1p64 - 0x1p11, 0x1p63}));
    EXPECT(same(last.convert<float, mode::rtp>(), {0x1p64F, 0x1p63F + 0x1p40F}));
    return 0;
}

template <class T> int narrow_reals(randoms random) {
    using limits = std::numeric_limits<T>;
    const float step = limits::epsilon(), one = sycl::fabs(sycl::sign(random.small<float>()));
    EXPECT(T(one + step / 2) == 1 && T(one + step * 1.5F) == 1 + 2 * step);
    EXPECT(T(one + step * 0.51F) == 1 + step && limits::max() * T(2 * one) == limits::infinity());
    EXPECT(limits::denorm_min() == T(limits::min() * step) && limits::lowest() == -limits::max());
    EXPECT(T(one * limits::quiet_NaN()) != T(one * limits::quiet_NaN()));
    T a = random.small<T>(), b = random.small<T>(), sum = a;
    T before = (sum += b)--;
    EXPECT(before == float(a) + float(b) && sum == a + b - 1 && a * b == T(float(a) * float(b)));
    return 0;
}

template <int (*Trial)(randoms)> void run(sycl::queue &queue) {
    constexpr size_t count = 512;
    int *lines = sycl::malloc_host<int>(count, queue);
    queue.parallel_for(count, [=](size_t i) { lines[i] = Trial({i << 32}); }).wait();
    for (size_t i = 0; i < count; i++) {
        check_at(lines[i] == 0, "in a kernel", __FILE__, lines[i]);
        int line = Trial({i << 32});
        check_at(line == 0, "on the host", __FILE__, line);
    }
    sycl::free(lines, queue);
}

static_assert(sizeof(sycl::float3) == 16 && alignof(sycl::short8) == 16);
static_assert(sizeof(sycl::mfloat3) == 12 && std::is_trivial_v<sycl::half4>);
static_assert(std::is_same_v<decltype(sycl::vec(1.0, 2.0) < 1), sycl::long2>);
static_assert(std::is_same_v<decltype(half() * 2), half>);
static_assert(std::is_same_v<decltype(half() * 2.0F), float>);
static_assert(!std::is_assignable_v<decltype(sycl::int2().xx()), int>);
static_assert(!std::is_constructible_v<sycl::int4, sycl::int2, int>);
static_assert(sycl::mint4(1, sycl::marray(2, 3), 4)[2] == 3 && (sycl::int2(1, 2) * 3).y() == 6);
static_assert(std::numeric_limits<half>::max() == 65504 && half(1 + 0x1p-11 + 0x1p-40) > 1);
static_assert(sycl::bit_cast<uint16_t>(bfloat16(-2)) == 0xc000);

} // namespace

int main() { // NOLINT(bugprone-exception-escape): that fails the test
    sycl::queue queue;
    run<operators<sycl::float4, -1>>(queue);
    run<operators<sycl::char3, -1>>(queue);
    run<operators<sycl::half2, -1>>(queue);
    run<operators<sycl::marray<uint64_t, 5>, 1>>(queue);
    run<operators<sycl::marray<bfloat16, 2>, 1>>(queue);
    run<swizzles>(queue);
    run<conversions>(queue);
    run<byte_products>(queue);
    run<narrow_reals<half>>(queue);
    run<narrow_reals<bfloat16>>(queue);

    std::stringstream text;
    half read = 0;
    CHECK(text << half(-1.5) && text >> read && read == -1.5);
    CHECK(std::hash<half>()(0.0F) == std::hash<half>()(-0.0F));
    CHECK(std::hash<half>()(1) != std::hash<half>()(2));
}

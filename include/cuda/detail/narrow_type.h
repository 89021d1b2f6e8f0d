// Defines a 16-bit real, its pair and all their functions. <cuda_fp16.h> and <cuda_bf16.h> each
// include this, after they have defined the macros that are removed at its end.

struct alignas(2) FERRY_RAW_ {
    unsigned short x;
};

struct alignas(4) FERRY_RAW2_ {
    unsigned short x, y;
};

// clang-format off
struct alignas(2) FERRY_ONE_ {
    FERRY_ONE_() = default;
    FERRY_BOTH_ constexpr FERRY_ONE_(const FERRY_RAW_ &raw) : __x(raw.x) {}
    FERRY_BOTH_ FERRY_ONE_ &operator=(const FERRY_RAW_ &raw) { return __x = raw.x, *this; }
    FERRY_BOTH_ void operator=(const FERRY_RAW_ &raw) volatile { __x = raw.x; }
    FERRY_BOTH_ void operator=(const volatile FERRY_RAW_ &raw) volatile { __x = raw.x; }
    FERRY_BOTH_ operator FERRY_RAW_() const { return {__x}; }
    FERRY_BOTH_ operator FERRY_RAW_() const volatile { return {__x}; }

#ifndef FERRY_NO_CONVERSIONS_
    FERRY_BOTH_ FERRY_ONE_(float value) : __x(FERRY_FORMAT_::nearest(value)) {}
    template <class T, class = typename std::enable_if<std::is_arithmetic<T>::value>::type>
    FERRY_BOTH_ FERRY_ONE_(T value) : __x(FERRY_FORMAT_::nearest(value)) {}
    FERRY_BOTH_ operator float() const { return FERRY_FORMAT_::widen(__x); }
#endif

  protected:
    unsigned short __x; // libcu++ uses this name
};

struct alignas(4) FERRY_TWO_ {
#ifdef __clang__
    // With this word, the compiler keeps the pair in one register.
    __extension__ union { struct { FERRY_ONE_ x, y; }; unsigned both_; };
#else
    FERRY_ONE_ x, y;
#endif

    FERRY_TWO_() = default;
    FERRY_BOTH_ constexpr FERRY_TWO_(const FERRY_ONE_ &low, const FERRY_ONE_ &high) : x(low), y(high) {}
    FERRY_BOTH_ constexpr FERRY_TWO_(const FERRY_RAW2_ &raw) : x(FERRY_RAW_{raw.x}), y(FERRY_RAW_{raw.y}) {}
    FERRY_BOTH_ operator FERRY_RAW2_() const { return __builtin_bit_cast(FERRY_RAW2_, *this); }
};

namespace ferry_detail {
FERRY_BOTH_ bits16 bits(const FERRY_ONE_ &a) { return __builtin_bit_cast(bits16, a); }
FERRY_BOTH_ unsigned bits(const FERRY_TWO_ &a) { return __builtin_bit_cast(unsigned, a); }
} // namespace ferry_detail

// A function's result is made from the bits that its expression gives.
#define FERRY_BITS_OF_(a) ferry_detail::bits(a)
#define FERRY_GIVES_(sides, type, name, parameters, ...) \
    static sides type name parameters { return __builtin_bit_cast(type, (decltype(FERRY_BITS_OF_(type())))(__VA_ARGS__)); }
#define FERRY_IS_(sides, type, name, parameters, ...) static sides type name parameters { return __VA_ARGS__; }
#define FERRY_WIDE_(a) FERRY_FORMAT_::widen(FERRY_BITS_OF_(a))
#define FERRY_JOIN_(low, high) (FERRY_BITS_OF_(low) | (unsigned)FERRY_BITS_OF_(high) << 16)
#define FERRY_OF_ONE_(name, parameters, ...) FERRY_GIVES_(FERRY_BOTH_, FERRY_ONE_, name, parameters, __VA_ARGS__)
#define FERRY_OF_PAIR_(name, parameters, ...) FERRY_GIVES_(FERRY_BOTH_, FERRY_TWO_, name, parameters, __VA_ARGS__)

// Conversions

FERRY_OF_ONE_(FERRY_NAME_(__float2, ), (float x), FERRY_FORMAT_::nearest(x))
FERRY_OF_ONE_(FERRY_NAME_(__double2, ), (double x), FERRY_FORMAT_::nearest(x))
FERRY_OF_ONE_(FERRY_NAME_(__short_as_, ), (short x), x)
FERRY_OF_ONE_(FERRY_NAME_(__ushort_as_, ), (unsigned short x), x)
FERRY_IS_(FERRY_BOTH_, short, FERRY_NAME_(__, _as_short), (FERRY_ONE_ a), (short)FERRY_BITS_OF_(a))
FERRY_IS_(FERRY_BOTH_, unsigned short, FERRY_NAME_(__, _as_ushort), (FERRY_ONE_ a), FERRY_BITS_OF_(a))
FERRY_IS_(FERRY_BOTH_, float, FERRY_NAME_(__, 2float), (FERRY_ONE_ a), FERRY_WIDE_(a))
FERRY_IS_(FERRY_BOTH_, signed char, FERRY_NAME_(__, 2char_rz), (FERRY_ONE_ a), ferry_detail::to_integer<signed char>(FERRY_WIDE_(a)))
FERRY_IS_(FERRY_BOTH_, unsigned char, FERRY_NAME_(__, 2uchar_rz), (FERRY_ONE_ a), ferry_detail::to_integer<unsigned char>(FERRY_WIDE_(a)))

#define FERRY_FROM_(type, name) \
    FERRY_OF_ONE_(FERRY_NAME_(__##name##2, _rn), (type x), FERRY_FORMAT_::nearest(x)) \
    FERRY_OF_ONE_(FERRY_NAME_(__##name##2, _rz), (type x), ferry_detail::round_toward<FERRY_FORMAT_>(x, 0)) \
    FERRY_OF_ONE_(FERRY_NAME_(__##name##2, _ru), (type x), ferry_detail::round_toward<FERRY_FORMAT_>(x, 1)) \
    FERRY_OF_ONE_(FERRY_NAME_(__##name##2, _rd), (type x), ferry_detail::round_toward<FERRY_FORMAT_>(x, -1))
#define FERRY_TO_(type, suffix, rounder) \
    FERRY_IS_(FERRY_BOTH_, type, FERRY_NAME_(__, suffix), (FERRY_ONE_ a), ferry_detail::to_integer<type>(rounder(FERRY_WIDE_(a))))
#define FERRY_INTEGER_FORMS_(type, name) \
    FERRY_FROM_(type, name) \
    FERRY_TO_(type, 2##name##_rn, __builtin_rintf) FERRY_TO_(type, 2##name##_rz, ) \
    FERRY_TO_(type, 2##name##_ru, __builtin_ceilf) FERRY_TO_(type, 2##name##_rd, __builtin_floorf)
FERRY_FROM_(float, float)
FERRY_INTEGER_FORMS_(short, short)   FERRY_INTEGER_FORMS_(unsigned short, ushort)
FERRY_INTEGER_FORMS_(int, int)       FERRY_INTEGER_FORMS_(unsigned, uint)
FERRY_INTEGER_FORMS_(long long, ll)  FERRY_INTEGER_FORMS_(unsigned long long, ull)

// Pairs

#define FERRY_PASTE_(a, b) FERRY_PASTE_NOW_(a, b)
#define FERRY_PASTE_NOW_(a, b) a##b
FERRY_OF_PAIR_(FERRY_OF_TWO_, (FERRY_ONE_ a, FERRY_ONE_ b), FERRY_JOIN_(a, b))
FERRY_OF_PAIR_(FERRY_NAME_(make_, 2), (FERRY_ONE_ a, FERRY_ONE_ b), FERRY_JOIN_(a, b))
FERRY_OF_PAIR_(FERRY_PASTE_(FERRY_NAME_(__, ), FERRY_NAME_(2, 2)), (FERRY_ONE_ a), FERRY_JOIN_(a, a))
FERRY_OF_PAIR_(FERRY_NAME_(__float2, 2_rn), (float x), FERRY_FORMAT_::nearest(x, x))
FERRY_OF_PAIR_(FERRY_NAME_(__floats2, 2_rn), (float x, float y), FERRY_FORMAT_::nearest(x, y))
FERRY_OF_PAIR_(FERRY_NAME_(__float22, 2_rn), (float2 both), FERRY_FORMAT_::nearest(both.x, both.y))
FERRY_OF_PAIR_(FERRY_NAME_(__low2, 2), (FERRY_TWO_ a), FERRY_JOIN_(a.x, a.x))
FERRY_OF_PAIR_(FERRY_NAME_(__high2, 2), (FERRY_TWO_ a), FERRY_JOIN_(a.y, a.y))
FERRY_OF_PAIR_(FERRY_NAME_(__lows2, 2), (FERRY_TWO_ a, FERRY_TWO_ b), FERRY_JOIN_(a.x, b.x))
FERRY_OF_PAIR_(FERRY_NAME_(__highs2, 2), (FERRY_TWO_ a, FERRY_TWO_ b), FERRY_JOIN_(a.y, b.y))
FERRY_OF_PAIR_(__lowhigh2highlow, (FERRY_TWO_ a), FERRY_JOIN_(a.y, a.x))
FERRY_IS_(FERRY_BOTH_, FERRY_ONE_, FERRY_NAME_(__low2, ), (FERRY_TWO_ a), a.x)
FERRY_IS_(FERRY_BOTH_, FERRY_ONE_, FERRY_NAME_(__high2, ), (FERRY_TWO_ a), a.y)
FERRY_IS_(FERRY_BOTH_, float, __low2float, (FERRY_TWO_ a), FERRY_WIDE_(a.x))
FERRY_IS_(FERRY_BOTH_, float, __high2float, (FERRY_TWO_ a), FERRY_WIDE_(a.y))
FERRY_IS_(FERRY_BOTH_, float2, FERRY_NAME_(__, 22float2), (FERRY_TWO_ a), {FERRY_WIDE_(a.x), FERRY_WIDE_(a.y)})

// Comparisons. A name that ends in `u` also holds for unordered values.

#define FERRY_TEST_(name, test, polarity) \
    FERRY_IS_(FERRY_BOTH_, bool, __h##name, (FERRY_ONE_ a, FERRY_ONE_ b), polarity test( \
              FERRY_FORMAT_::comparable(FERRY_BITS_OF_(a)), FERRY_FORMAT_::comparable(FERRY_BITS_OF_(b)))) \
    FERRY_IS_(FERRY_BOTH_, bool, __hb##name##2, (FERRY_TWO_ a, FERRY_TWO_ b), __h##name(a.x, b.x) && __h##name(a.y, b.y)) \
    FERRY_IS_(FERRY_BOTH_, unsigned, __h##name##2_mask, (FERRY_TWO_ a, FERRY_TWO_ b), \
              (__h##name(a.x, b.x) ? 0xffffU : 0) | (__h##name(a.y, b.y) ? 0xffff0000 : 0)) \
    FERRY_OF_PAIR_(__h##name##2, (FERRY_TWO_ a, FERRY_TWO_ b), __h##name##2_mask(a, b) & FERRY_FORMAT_::one * 0x10001U)
#define FERRY_TESTS_(name, opposite, test) FERRY_TEST_(name, test, ) FERRY_TEST_(opposite##u, test, !)
#define FERRY_EQUAL_(a, b) ((a) == (b))
FERRY_TESTS_(eq, ne, FERRY_EQUAL_)          FERRY_TESTS_(ne, eq, __builtin_islessgreater)
FERRY_TESTS_(lt, ge, __builtin_isless)      FERRY_TESTS_(le, gt, __builtin_islessequal)
FERRY_TESTS_(gt, le, __builtin_isgreater)   FERRY_TESTS_(ge, lt, __builtin_isgreaterequal)

FERRY_IS_(FERRY_BOTH_, bool, __hisnan, (FERRY_ONE_ a), (FERRY_BITS_OF_(a) & 0x7fff) > FERRY_FORMAT_::infinity)
FERRY_IS_(FERRY_BOTH_, int, __hisinf, (FERRY_ONE_ a), (FERRY_BITS_OF_(a) & 0x7fff) != FERRY_FORMAT_::infinity ? 0 : FERRY_BITS_OF_(a) >> 15 ? -1 : 1)
FERRY_OF_PAIR_(__hisnan2, (FERRY_TWO_ a), (__hisnan(a.x) | (unsigned)__hisnan(a.y) << 16) * FERRY_FORMAT_::one)

// Arithmetic

#define FERRY_BINARY_(one, two, operation) \
    FERRY_OF_ONE_(one, (FERRY_ONE_ a, FERRY_ONE_ b), FERRY_FORMAT_::operation(FERRY_BITS_OF_(a), FERRY_BITS_OF_(b))) \
    FERRY_OF_PAIR_(two, (FERRY_TWO_ a, FERRY_TWO_ b), FERRY_FORMAT_::operation(FERRY_BITS_OF_(a), FERRY_BITS_OF_(b)))
#define FERRY_BY_PARTS_(one, two, ...) \
    FERRY_OF_ONE_(one, (FERRY_ONE_ a, FERRY_ONE_ b), __VA_ARGS__) \
    FERRY_OF_PAIR_(two, (FERRY_TWO_ a, FERRY_TWO_ b), FERRY_JOIN_(one(a.x, b.x), one(a.y, b.y)))
#define FERRY_CLAMPED_(a, high) (FERRY_WIDE_(a) > 1 ? (high) : FERRY_WIDE_(a) > 0 ? FERRY_BITS_OF_(a) : 0)
#define FERRY_ARITHMETIC_(name) \
    FERRY_BINARY_(__h##name, __h##name##2, name) \
    FERRY_BINARY_(__h##name##_rn, __h##name##2_rn, name##_rn) \
    FERRY_BY_PARTS_(__h##name##_sat, __h##name##2_sat, FERRY_CLAMPED_(__h##name(a, b), +FERRY_FORMAT_::one))
#define FERRY_EXTREME_(name, operation) \
    FERRY_BINARY_(__h##name, __h##name##2, operation) \
    FERRY_BY_PARTS_(__h##name##_nan, __h##name##2_nan, __hisnan(a) || __hisnan(b) ? 0x7fff : FERRY_BITS_OF_(__h##name(a, b)))
FERRY_ARITHMETIC_(add) FERRY_ARITHMETIC_(sub) FERRY_ARITHMETIC_(mul)
FERRY_EXTREME_(min, least) FERRY_EXTREME_(max, most)
FERRY_BY_PARTS_(__hdiv, __h2div, FERRY_FORMAT_::nearest(FERRY_WIDE_(a) / FERRY_WIDE_(b)))
FERRY_OF_ONE_(__hneg, (FERRY_ONE_ a), FERRY_FORMAT_::negate(FERRY_BITS_OF_(a)))
FERRY_OF_PAIR_(__hneg2, (FERRY_TWO_ a), FERRY_FORMAT_::negate(FERRY_BITS_OF_(a)))
FERRY_OF_ONE_(__habs, (FERRY_ONE_ a), FERRY_BITS_OF_(a) & 0x7fff)
FERRY_OF_PAIR_(__habs2, (FERRY_TWO_ a), FERRY_BITS_OF_(a) & 0x7fff7fff)

// NOLINTBEGIN(bugprone-macro-parentheses): types
#define FERRY_OPERATOR_(type, sign, function) \
    FERRY_BOTH_ type operator sign(const type &a, const type &b) { return function(a, b); } \
    FERRY_BOTH_ type &operator sign##=(type &a, const type &b) { return a = function(a, b); }
#define FERRY_STEP_(type, sign, function) \
    FERRY_BOTH_ type &operator sign##sign(type &a) { \
        return a = function(a, __builtin_bit_cast(type, (decltype(FERRY_BITS_OF_(a)))(FERRY_FORMAT_::one * 0x10001U))); \
    } \
    FERRY_BOTH_ type operator sign##sign(type &a, int) { type before = a; return sign##sign a, before; }
// NOLINTEND(bugprone-macro-parentheses)
#define FERRY_RELATION_(type, sign, function) \
    FERRY_BOTH_ bool operator sign(const type &a, const type &b) { return function(a, b); }
#define FERRY_OPERATORS_(type, all, two, divide) \
    FERRY_OPERATOR_(type, +, __hadd##two)         FERRY_OPERATOR_(type, -, __hsub##two) \
    FERRY_OPERATOR_(type, *, __hmul##two)         FERRY_OPERATOR_(type, /, divide) \
    FERRY_STEP_(type, +, __hadd##two)             FERRY_STEP_(type, -, __hsub##two) \
    FERRY_RELATION_(type, ==, __h##all##eq##two)  FERRY_RELATION_(type, !=, __h##all##neu##two) \
    FERRY_RELATION_(type, <, __h##all##lt##two)   FERRY_RELATION_(type, <=, __h##all##le##two) \
    FERRY_RELATION_(type, >, __h##all##gt##two)   FERRY_RELATION_(type, >=, __h##all##ge##two) \
    FERRY_BOTH_ type operator+(const type &a) { return a; } \
    FERRY_BOTH_ type operator-(const type &a) { return __hneg##two(a); }
#ifndef FERRY_NO_OPERATORS_
FERRY_OPERATORS_(FERRY_ONE_, , , __hdiv)
#endif
#ifndef FERRY_NO_PAIR_OPERATORS_
FERRY_OPERATORS_(FERRY_TWO_, b, 2, __h2div)
#endif

#ifdef __CUDACC__
#define FERRY_FUSED_(type, name) \
    FERRY_GIVES_(FERRY_DEVICE_, type, name, (type a, type b, type c), \
                 FERRY_FORMAT_::fma(FERRY_BITS_OF_(a), FERRY_BITS_OF_(b), FERRY_BITS_OF_(c)))
#define FERRY_FUSED_THEN_(suffix, ...) \
    FERRY_GIVES_(FERRY_DEVICE_, FERRY_ONE_, __hfma_##suffix, (FERRY_ONE_ a, FERRY_ONE_ b, FERRY_ONE_ c), (a = __hfma(a, b, c), __VA_ARGS__)) \
    FERRY_GIVES_(FERRY_DEVICE_, FERRY_TWO_, __hfma2_##suffix, (FERRY_TWO_ a, FERRY_TWO_ b, FERRY_TWO_ c), \
                 FERRY_JOIN_(__hfma_##suffix(a.x, b.x, c.x), __hfma_##suffix(a.y, b.y, c.y)))
FERRY_FUSED_(FERRY_ONE_, __hfma) FERRY_FUSED_(FERRY_TWO_, __hfma2)
FERRY_FUSED_THEN_(sat, FERRY_CLAMPED_(a, +FERRY_FORMAT_::one))
FERRY_FUSED_THEN_(relu, FERRY_WIDE_(a) <= 0 ? 0 : FERRY_BITS_OF_(a))
FERRY_GIVES_(FERRY_DEVICE_, FERRY_TWO_, __hcmadd, (FERRY_TWO_ a, FERRY_TWO_ b, FERRY_TWO_ c),
             FERRY_JOIN_(__hfma(__hneg(a.y), b.y, __hfma(a.x, b.x, c.x)), __hfma(a.y, b.x, __hfma(a.x, b.y, c.y))))

// The approximations for floats have far more digits than these results keep.
#define FERRY_MATH_(name, function) \
    FERRY_GIVES_(FERRY_DEVICE_, FERRY_ONE_, h##name, (FERRY_ONE_ a), FERRY_FORMAT_::nearest(function(FERRY_WIDE_(a)))) \
    FERRY_GIVES_(FERRY_DEVICE_, FERRY_TWO_, h2##name, (FERRY_TWO_ a), \
                 FERRY_FORMAT_::nearest(function(FERRY_WIDE_(a.x)), function(FERRY_WIDE_(a.y))))
FERRY_MATH_(ceil, ceilf)    FERRY_MATH_(floor, floorf)  FERRY_MATH_(rint, rintf)     FERRY_MATH_(trunc, truncf)
FERRY_MATH_(exp, __expf)    FERRY_MATH_(exp2, __exp2f)  FERRY_MATH_(exp10, __exp10f) FERRY_MATH_(rcp, 1 /)
FERRY_MATH_(log, __logf)    FERRY_MATH_(log2, __log2f)  FERRY_MATH_(log10, __log10f) FERRY_MATH_(sqrt, sqrtf)
FERRY_MATH_(sin, sinf)      FERRY_MATH_(cos, cosf)      FERRY_MATH_(tanh, tanhf)     FERRY_MATH_(rsqrt, rsqrtf)
FERRY_MATH_(tanh_approx, tanhf)

// NOLINTBEGIN(bugprone-macro-parentheses): types
#define FERRY_SHARED_FORMS_(type) \
    FERRY_SHUFFLES_(type) \
    FERRY_YIELDING_ FERRY_DEVICE_ type atomicAdd(type *address, type value) { \
        return __builtin_bit_cast(type, ferry_detail::add_atomically( \
            FERRY_FORMAT_(), (decltype(FERRY_BITS_OF_(value)) *)address, FERRY_BITS_OF_(value))); \
    }
// NOLINTEND(bugprone-macro-parentheses)
FERRY_SHARED_FORMS_(FERRY_ONE_) FERRY_SHARED_FORMS_(FERRY_TWO_)
#endif
// clang-format on

#undef FERRY_ARITHMETIC_
#undef FERRY_BINARY_
#undef FERRY_BITS_OF_
#undef FERRY_BY_PARTS_
#undef FERRY_CLAMPED_
#undef FERRY_EQUAL_
#undef FERRY_EXTREME_
#undef FERRY_FORMAT_
#undef FERRY_FROM_
#undef FERRY_FUSED_
#undef FERRY_FUSED_THEN_
#undef FERRY_GIVES_
#undef FERRY_INTEGER_FORMS_
#undef FERRY_IS_
#undef FERRY_JOIN_
#undef FERRY_MATH_
#undef FERRY_NAME_
#undef FERRY_NO_CONVERSIONS_
#undef FERRY_NO_OPERATORS_
#undef FERRY_NO_PAIR_OPERATORS_
#undef FERRY_OF_ONE_
#undef FERRY_OF_PAIR_
#undef FERRY_OF_TWO_
#undef FERRY_ONE_
#undef FERRY_OPERATORS_
#undef FERRY_OPERATOR_
#undef FERRY_PASTE_
#undef FERRY_PASTE_NOW_
#undef FERRY_RAW2_
#undef FERRY_RAW_
#undef FERRY_RELATION_
#undef FERRY_SHARED_FORMS_
#undef FERRY_STEP_
#undef FERRY_TESTS_
#undef FERRY_TEST_
#undef FERRY_TO_
#undef FERRY_TWO_
#undef FERRY_WIDE_

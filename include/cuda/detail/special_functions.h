// Portable forms of the maths functions that only CUDA has. Those that lose digits on the way are
// computed in double precision, and written for brevity rather than speed.
#ifndef FERRY_CUDA_DETAIL_SPECIAL_FUNCTIONS_H
#define FERRY_CUDA_DETAIL_SPECIAL_FUNCTIONS_H

namespace ferry_detail {

constexpr double pi = 3.14159265358979323846, root_of_pi = 1.77245385090551602730,
                 root_of_two = 1.41421356237309504880;

template <class T> FERRY_BOTH_ T inverse_root(T x) {
    return 1 / sqrt(x);
}

template <class T> FERRY_BOTH_ T inverse_cube_root(T x) {
    return 1 / cbrt(x);
}

// Returns sin(pi * x + quarters * pi / 2). The reduction to an eighth of a turn is exact.
template <class T> FERRY_BOTH_ T sine_of_half_turns(T x, int quarters) {
    T within_turn = x - 2 * rint(x / 2), nearest = rint(2 * within_turn);
    T angle = (T)pi * (within_turn - nearest / 2);
    quarters += __builtin_isnan(nearest) ? 0 : (int)nearest;
    T size = quarters & 1 ? cos(angle) : sin(angle);
    return quarters & 2 ? 0 - size : size;
}

template <class T> FERRY_BOTH_ T sine_of_half_turns(T x) {
    T sine = sine_of_half_turns(x, 0);
    return sine == 0 ? copysign((T)0, x) : sine;
}

template <class T> FERRY_BOTH_ T cosine_of_half_turns(T x) {
    return sine_of_half_turns(x, 1);
}

// Scaling by a power of two keeps the squares in range.
template <class T> FERRY_DEVICE_ T length_of(int count, const T *parts) {
    T largest = 0, sum = 0;
    int exponent = 0;
    for (int i = 0; i < count; i++)
        largest = fmax(largest, fabs(parts[i]));
    if (__builtin_isinf(largest))
        return largest;
    frexp(largest, &exponent);
    for (int i = 0; i < count; i++)
        sum += ldexp(parts[i], -exponent) * ldexp(parts[i], -exponent);
    return ldexp(sqrt(sum), exponent);
}

template <class T, class... Rest> FERRY_DEVICE_ T length(T first, Rest... rest) {
    const T parts[] = {first, rest...};
    return length_of(1 + sizeof...(rest), parts);
}

template <class T, class... Rest> FERRY_DEVICE_ T inverse_length(T first, Rest... rest) {
    return 1 / length(first, rest...);
}

// The error function

// Beyond 26, erfc() underflows, and the asymptotic series has converged.
__host__ __device__ inline double scaled_erfc(double x) {
    if (!(x > 26)) {
        double square = x * x;
        return x < -27 ? HUGE_VAL : exp(square) * (1 + fma(x, x, -square)) * erfc(x);
    }
    double sum = 1;
    for (int k = 8; k > 0; k--)
        sum = 1 - sum * (k - 0.5) / x / x;
    return sum / root_of_pi / x;
}

// Finds x with erf(x) = `inner` and erfc(x) = `outer`, from whichever is the more exact. Winitzki's
// approximation has three digits, which Halley's and Newton's iterations multiply.
__host__ __device__ inline double solve_erf(double inner, double outer) {
    if (!(outer > 0))
        return outer == 0 ? HUGE_VAL : (double)NAN;
    double logarithm = log(outer * (1 + inner)), middle = 4.3307 + logarithm / 2;
    double x = inner < 0.01 ? inner * root_of_pi / 2
                            : sqrt(sqrt(middle * middle - logarithm / 0.147) - middle);
    for (int i = 0; i < 3; i++) {
        if (inner < 0.5) {
            double step = (erf(x) - inner) * exp(x * x) * root_of_pi / 2;
            x -= step / (1 + x * step);
        } else {
            double scaled = scaled_erfc(x);
            x += (fma(-x, x, -log(outer)) + log(scaled)) * scaled * root_of_pi / 2;
        }
    }
    return x;
}

FERRY_BOTH_ double inverse_erf(double y) {
    return copysign(solve_erf(fabs(y), 1 - fabs(y)), y);
}

FERRY_BOTH_ double inverse_erfc(double y) {
    return copysign(solve_erf(fabs(1 - y), y > 1 ? 2 - y : y), 1 - y);
}

FERRY_BOTH_ double normal_quantile(double p) {
    return 0 - root_of_two * inverse_erfc(2 * p);
}

// In the lower tail, erfc() magnifies the rounding of its argument, which is therefore given back.
template <class T> FERRY_BOTH_ T normal_distribution(T x) {
    constexpr T high = (T)(root_of_two / 2);
    constexpr T low = (T)(root_of_two / 2 - high - 4.8336466567264567e-17);
    T scaled = -x * high, lost = fma(-x, high, -scaled) - x * low;
    return erfc(scaled) / 2 * (x < -1 && x > -40 ? 1 - 2 * scaled * lost : 1);
}

// Bessel functions, after chapter 9 of Abramowitz and Stegun

// From here on, the asymptotic series reach full precision.
constexpr double large_argument = 25;

// Sums Hankel's series of order 0 or 1 into P and Q, or the series of I into their difference.
__device__ inline void sum_hankel(int order, double x, bool alternates, double sums[2]) {
    double term = 1;
    sums[0] = sums[1] = 0;
    for (int k = 0; k < 20; k++) {
        sums[k % 2] += alternates && k & 2 ? -term : term;
        term *= (4 * order - (2 * k + 1) * (2 * k + 1)) / (8 * (k + 1) * x);
    }
}

struct bessel_pair {
    double j, y;
};

__device__ inline bessel_pair bessel_asymptotic(int order, double x) {
    double sums[2], sum = sin(x) + cos(x), difference = sin(x) - cos(x);
    double cosine = order ? difference : sum, sine = order ? -sum : difference;
    sum_hankel(order, x, true, sums);
    if (__builtin_isinf(x))
        return {0, 0};
    return {(sums[0] * cosine - sums[1] * sine) / (root_of_pi * sqrt(x)),
            (sums[0] * sine + sums[1] * cosine) / (root_of_pi * sqrt(x))};
}

// Miller's backward recurrence gives J of every order, and Neumann's series Y of order 0 or 1. It
// runs on ratios, which cannot overflow: each sum is kept relative to the latest J.
__device__ inline bessel_pair bessel_by_recurrence(int order, double x) {
    double ratio = 0, wanted = 1, norm = 0, series = 0, most = fmax(x, (double)order);
    for (int k = (int)(most + 20 + 12 * cbrt(most)); k > 0; k--) {
        double denominator = 2 * k - x * ratio, sign = k & 2 ? -1 : 1;
        ratio = x / (denominator == 0 ? 1e-100 : denominator);
        double weight = k % 2 != order ? 0
                        : !order       ? -4.0 / k
                        : k > 1        ? -4.0 * k / (k * k - 1)
                                       : -1;
        norm = (norm + (k % 2 ? 0 : 2)) * ratio;
        series = (series + sign * weight) * ratio;
        wanted *= k <= order ? ratio : 1;
    }
    double first = 1 / (1 + norm), logarithm = log(x / 2) + 0.57721566490153286061;
    return {wanted * first, 2 / pi * first * (logarithm * wanted + series - (order ? 1 / x : 0))};
}

__device__ inline bessel_pair bessel_upward(int order, double x) {
    bessel_pair pairs[2];
    for (int n = order == 1; n <= (order > 0); n++)
        pairs[n] = x < large_argument ? bessel_by_recurrence(n, x) : bessel_asymptotic(n, x);
    for (int n = 1; n < order && !__builtin_isinf(pairs[1].y); n++) {
        bessel_pair next = {2 * n / x * pairs[1].j - pairs[0].j,
                            2 * n / x * pairs[1].y - pairs[0].y};
        pairs[0] = pairs[1];
        pairs[1] = next;
    }
    return pairs[order > 0];
}

FERRY_DEVICE_ double bessel_j(int order, double x) {
    if (order < 0 || x != x)
        return NAN;
    double size = fabs(x) < fmax(large_argument, (double)order)
                      ? bessel_by_recurrence(order, fabs(x)).j
                      : bessel_upward(order, fabs(x)).j;
    return __builtin_signbit(x) && order % 2 ? -size : size;
}

FERRY_DEVICE_ double bessel_y(int order, double x) {
    return order < 0 || !(x >= 0) ? (double)NAN : x == 0 ? -HUGE_VAL : bessel_upward(order, x).y;
}

__device__ inline double bessel_i(int order, double x) {
    double size = fabs(x), sum = 1, sums[2];
    if (size < large_argument) {
        for (int k = 45; k > 0; k--)
            sum = 1 + sum * (x * x / 4) / (k * (k + order));
        return order ? sum * x / 2 : sum;
    }
    sum_hankel(order, size, false, sums);
    sum = size > 1000 ? HUGE_VAL
                      : exp(size / 2) * (sums[0] - sums[1]) / sqrt(2 * pi * size) * exp(size / 2);
    return order ? copysign(sum, x) : sum;
}

// clang-format off
template <int Order> FERRY_DEVICE_ double bessel_j_of_order(double x) { return bessel_j(Order, x); }
template <int Order> FERRY_DEVICE_ double bessel_y_of_order(double x) { return bessel_y(Order, x); }
template <int Order> FERRY_DEVICE_ double bessel_i_of_order(double x) { return bessel_i(Order, x); }
// clang-format on

} // namespace ferry_detail

#endif

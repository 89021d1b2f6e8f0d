// The geometric functions.
#ifndef FERRY_SYCL_GEOMETRIC_FUNCTIONS_HPP
#define FERRY_SYCL_GEOMETRIC_FUNCTIONS_HPP

#include <sycl/detail/native_functions.hpp>

namespace sycl {
namespace detail {

template <class... A> using real_lane_t = typename call<takes::reals, A...>::element;
template <class... A> using float_lane_t = typename call<takes::floats, A...>::element;

template <class A, class B> auto dot_product(const A &a, const B &b) {
    using wide = widened_t<element_t<A>>;
    wide sum = wide(lane(a, 0)) * wide(lane(b, 0));
    FERRY_EACH_LANE_(i, shape<A>::count - 1) {
        sum += wide(lane(a, i + 1)) * wide(lane(b, i + 1));
    }
    return sum;
}

// Returns the sum of a point's squares. Where that would overflow or lose digits, the point is
// first divided by `scale`, a power of two. Neither befalls halves, which are summed as floats.
template <class Point, class T> T scaled_squares(Point &point, T &scale) {
    using limits = std::numeric_limits<T>;
    constexpr T least = limits::min() / limits::epsilon();
    constexpr auto up = static_cast<T>(sizeof(T) == 4 ? 0x1p100 : 0x1p600);
    constexpr auto down = static_cast<T>(sizeof(T) == 4 ? 0x1p-66 : 0x1p-514);
    T sum = dot_product(point, point);
    scale = 1;
    if (is_narrow_v<element_t<Point>> || __builtin_expect(sum >= least && sum <= limits::max(), 1))
        return sum;
    scale = sum < least ? 1 / up : 1 / down;
    point *= sum < least ? up : down;
    return dot_product(point, point);
}

template <class Point, class Factor> Point times(Point point, Factor factor) {
    FERRY_EACH_LANE_(i, shape<Point>::count) {
        lane(point, i) *= factor;
    }
    return point;
}

} // namespace detail

template <class A, class B, class T = detail::real_lane_t<A, B>,
          detail::when<detail::shape<A>::count == 3 || detail::shape<A>::count == 4> = 0>
detail::whole_t<A> cross(A a, B b) {
    using wide = detail::widened_t<T>;
    detail::whole_t<A> result{};
    FERRY_EACH_LANE_(i, 3) {
        result[i] = wide(a[(i + 1) % 3]) * b[(i + 2) % 3] - wide(a[(i + 2) % 3]) * b[(i + 1) % 3];
    }
    return result;
}

template <class A, class B, class T = detail::real_lane_t<A, B>> T dot(A a, B b) {
    return detail::dot_product(a, b);
}

template <class A, class T = detail::real_lane_t<A>> T length(A a) {
    detail::whole_t<A> point = a;
    detail::widened_t<T> scale, sum = detail::scaled_squares(point, scale);
    return sycl::sqrt(sum) * scale;
}

template <class A, class B, class T = detail::real_lane_t<A, B>> T distance(A a, B b) {
    return sycl::length(a - b);
}

template <class A, class T = detail::real_lane_t<A>> detail::whole_t<A> normalize(A a) {
    detail::whole_t<A> point = a;
    detail::widened_t<T> scale, sum = detail::scaled_squares(point, scale);
    if (__builtin_isinf(sum)) { // only the infinite lanes count
        FERRY_EACH_LANE_(i, detail::shape<A>::count) {
            T &x = detail::lane(point, i);
            x = sycl::copysign(T(__builtin_isinf(detail::widened_t<T>(x)) ? 1 : 0), x);
        }
        sum = detail::dot_product(point, point);
    }
    return sum == 0 ? point : detail::times(point, sycl::rsqrt(sum));
}

template <class A, class T = detail::float_lane_t<A>> T fast_length(A a) {
    return native::sqrt(detail::dot_product(a, a));
}

template <class A, class B, class T = detail::float_lane_t<A, B>> T fast_distance(A a, B b) {
    return sycl::fast_length(a - b);
}

template <class A, class T = detail::float_lane_t<A>> detail::whole_t<A> fast_normalize(A a) {
    T sum = detail::dot_product(a, a);
    return detail::times<detail::whole_t<A>>(a, sum == 0 ? 1 : native::rsqrt(sum));
}

} // namespace sycl

#endif

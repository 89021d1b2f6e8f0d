// Scales a vector to unit length in standard C++. With -stdpar, the algorithms run on the device.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <execution>
#include <numeric>
#include <vector>

static double length_of(const std::vector<double> &x) {
    return std::sqrt(
        std::transform_reduce(std::execution::par_unseq, x.begin(), x.end(), x.begin(), 0.0));
}

int main() {
    std::vector<double> x(1 << 16);
    std::iota(x.begin(), x.end(), 1.0);

    // A capture by reference would lead to the stack, which a GPU cannot reach.
    double scale = 1 / length_of(x);
    std::for_each(std::execution::par_unseq, x.begin(), x.end(),
                  [scale](double &value) { value *= scale; });

    double length = length_of(x);
    printf("length %.6f\n", length);
    return std::abs(length - 1) < 1e-12 ? 0 : 1;
}

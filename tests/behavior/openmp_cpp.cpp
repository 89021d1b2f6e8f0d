// OpenMP in C++: templates, members, references, lambdas and constructors.
#include "check.h"

#include <algorithm>
#include <cmath>
#include <complex>
#include <omp.h>
#include <vector>

namespace {

template <typename T> class series {
  public:
    series(size_t count, T step) : values(new T[count]), count(count), step(step) {
#pragma omp target enter data map(to : this[ : 1]) map(alloc : values[ : count])
    }
    ~series() {
#pragma omp target exit data map(release : values[ : count], this[ : 1])
        delete[] values;
    }
    series(const series &) = delete;
    series &operator=(const series &) = delete;

    T fill_and_sum() {
        T sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum)
        for (size_t i = 0; i < count; i++)
            sum += values[i] = std::max(step * static_cast<T>(i), T{1});
        return sum;
    }

  private:
    T *values;
    size_t count;
    T step;
};

template <typename Body> void for_all(int count, Body body) {
#pragma omp target teams distribute parallel for
    for (int i = 0; i < count; i++)
        body(i);
}

void check_lambdas() {
    std::vector<double> storage(50, 16);
    double *values = storage.data(), offset = 1;
#pragma omp target data map(values[ : 50]) map(to : offset)
    {
        for_all(50, [=](int i) { values[i] = std::sqrt(values[i]) + i; });
        for_all(50, [values, &offset](int i) { values[i] += offset; });
    }
    CHECK(storage[0] == 5 && storage[49] == 54);
}

struct view {
    int &target;
    int scale;
};

void check_references(int &result, int (&table)[3]) {
    view seen{result, 2};
#pragma omp target map(result)
    result = table[2]++;
#pragma omp target map(seen.target, seen.scale)
    seen.target *= seen.scale;
}

struct shape {
    virtual ~shape() = default;
    int width = 3;
};

void check_data_of_polymorphic_class() {
    shape square;
#pragma clang diagnostic ignored "-Wopenmp-mapping"
#pragma omp target map(square)
    square.width *= 2;
    CHECK(square.width == 6);
}

void check_complex_sum() {
    std::complex<double> sum = 0;
#pragma omp declare reduction(+ : std::complex<double> : omp_out += omp_in)
#pragma omp target teams distribute parallel for reduction(+ : sum)
    for (int i = 0; i < 1000; i++)
        sum += std::complex<double>(1, i);
    CHECK(sum == std::complex<double>(1000, 499500));
}

} // namespace

#pragma omp declare target
struct origin {
    int place;
    explicit origin(int offset) noexcept : place(offset + (omp_is_initial_device() ? 100 : 200)) {}
};
origin start(5);
#pragma omp end declare target

int main() {
    CHECK(series<int>(100, 2).fill_and_sum() == 9901);
    CHECK(series<double>(10, 0.5).fill_and_sum() == 24);
    check_lambdas();
    int result = 0, table[3] = {1, 2, 3};
    check_references(result, table);
    CHECK(result == 6 && table[2] == 4);
    check_complex_sum();
    check_data_of_polymorphic_class();
#pragma omp target map(from : result)
    result = start.place;
    CHECK(result == 205 && start.place == 105);
}

// Regions among lambdas, templates and members.
#include "check.h"

#include <algorithm>
#include <array>
#include <bitset>
#include <complex>

namespace {

template <class Function> int on_device(Function function) {
    int result = 0;
#pragma omp target map(from : result)
    result = function();
    return result;
}

// The device needs the last one's name first.
void check_lambdas_in_templates() {
    auto first = [] { return 10; };
    auto second = [] { return 20; };
    auto third = [] { return 30; };
    int direct = 0;
    CHECK(on_device(first) == 10 && on_device(second) == 20 && on_device(third) == 30);
#pragma omp target map(from : direct)
    direct = third() - second();
    CHECK(direct == 10);
}

void check_regions_in_lambdas(int count) {
    std::array<double, 8> storage{};
    double *cells = storage.data();
    auto add = [&](auto step) {
#pragma omp target data map(cells[ : count])
#pragma omp target data use_device_ptr(cells)
#pragma omp target teams distribute parallel for is_device_ptr(cells)
        for (int i = 0; i < count; i++)
            cells[i] += sizeof step;
    };
    add(3);
    add(3.0);
    CHECK(storage[count - 1] == sizeof(int) + sizeof(double) && storage[count] == 0);
}

struct account {
    char tag = 'a';
    int step = 3;
    long &total;
    long sum = 0;

    explicit account(long &outside) : total(outside) {}

    void add() {
#pragma omp target map(total) firstprivate(step)
        total += step++; // NOLINT(clang-analyzer-core.NullDereference): it cannot see into regions
    }

    template <int count> void sum_up() {
#pragma omp target map(sum)
#pragma omp parallel for reduction(+ : sum) firstprivate(step) num_threads(40)
        for (int i = 0; i < count; i++)
            this->sum += step;
    }
};

void check_members() {
    long total = 4;
    account own(total);
    own.add();
    own.sum_up<500>();
    CHECK(total == 7 && own.step == 3 && own.sum == 1500);
}

class field {
    double *cells;
    int count;
    double scale = 2;

    double value_at(int index) const {
        return scale * index;
    }

  public:
    field(double *storage, int length) : cells(storage), count(length) {
#pragma omp target enter data map(to : cells[ : count])
    }

    void fill() const {
#pragma omp target teams distribute parallel for
        for (int i = 0; i < count; i++)
            cells[i] = value_at(i);
#pragma omp target exit data map(from : cells[ : count])
    }

    void add() const {
#pragma omp target teams distribute parallel for map(cells[ : count])
        for (int i = 0; i < count; i++)
            cells[i] += value_at(1);
    }
};

void check_implied_members() {
    double storage[4] = {};
    field own(storage, 4);
    own.fill();
    own.add();
    CHECK(storage[3] == 8);
}

void check_references_to_statics() {
    static long table[4];
    auto &cells = table;
    long &first = table[0];
    first = 5;
#pragma omp target map(cells)
    cells[1] = first + 1;
    CHECK(table[1] == 6);
}

void check_identities() {
    std::complex<float> products[2] = {1, 2};
    std::bitset<16> common(0xfff);
#pragma omp target teams distribute parallel for reduction(* : products) reduction(& : common)
    for (int i = 0; i < 4; i++) {
        products[0] *= std::complex<float>(0, 2);
        products[1] *= std::complex<float>(1, 1);
        common &= std::bitset<16>(~(1U << i));
    }
    CHECK(products[0] == 16.0F && products[1] == -8.0F && common == 0xff0);
}

#pragma omp begin declare target
template <class Number, int spare = 0> Number counter = 1;

template <class Number> void count() {
    ++counter<Number>;
}
#pragma omp end declare target

struct blend {
    char kind;
    double weights[2];
};
template <int kind> inline constexpr blend blend_of{kind, {0.5, 0.25}};

template <class Number> double weigh(const blend &given, Number x) {
    return given.kind + given.weights[1] * x;
}
template <class Number> double weigh_usually(Number x) {
    return weigh(blend_of<3>, x);
}

void check_constant_templates() {
    double result = 8;
#pragma omp target map(result)
    result = weigh_usually(result);
    CHECK(result == 5);
}

void check_variable_templates() {
#pragma omp target
    count<long>(), counter<short> += 5;
#pragma omp target update from(counter<long>, counter<short>)
    CHECK(counter<long> == 2 && counter<short> == 6);
}

void check_attributes(int width) {
    int grid[2][4] = {};
    [[omp::directive(target data map(to : grid))]] {
        [[omp::directive(target)]] for (auto &row : grid)
            row[0] = row[3] = 1;
        [[omp::directive(target update from(grid [0:2] [0:width]))]];
    }
    CHECK(grid[1][0] == 1 && grid[0][3] == 0);
}

// The update of a static variable and the reduction of rows both need a rewrite.
template <class Number> void check_statics_of_templates(int count) {
    static Number rows[2][2] = {{1, 1}, {1, 1}};
    static unsigned char mask = 0xff;
    [&](auto) {
#ifndef __clang_analyzer__
#pragma omp target teams distribute parallel for reduction(* : rows[1 : 1]) reduction(& : mask)
#endif
        for (int i = 0; i < count; i++) {
            rows[1][i % 2] *= 2;
            mask &= 0xf0 >> i;
        }
    }(0);
#pragma omp target data map(to : rows)
    {
#pragma omp target
        rows[0][0] = rows[0][1] = 7;
#pragma omp target update from(rows[0 : count][0 : 1])
    }
    CHECK(rows[0][0] == Number(7) && rows[0][1] == Number(1) && rows[1][1] == Number(2));
    CHECK(mask == 0x70);
}

// No semicolon stands between this `static` and the member's use.
static int twice(int value) { // NOLINT(readability-static-definition-in-anonymous-namespace)
    return 2 * value;
}

struct tally {
    int last = 0, max = 0, cells[4] = {}, *start = cells, *&bins = start;
    template <class = void> void fill(int count) {
#ifndef __clang_analyzer__
#pragma omp target teams distribute parallel for lastprivate(last) reduction(max : max)
        for (int i = 0; i < count; i++) {
            last = twice(i);
            max = std::max(max, i);
        }
#pragma omp target teams distribute map(bins[0 : 4]) reduction(+ : bins[1 : 2])
        for (int i = 0; i < count; i++) {
#pragma omp parallel for simd reduction(+ : bins[1 : 2])
            for (int j = 0; j < 6; j++)
                bins[1 + j % 2] += j;
        }
#endif
        CHECK(max == count - 1);
        CHECK(last == twice(count - 1) && cells[1] == 6 * count && cells[2] == 9 * count);
    }
};

} // namespace

int main(int argc, char ** /*unused*/) {
    check_lambdas_in_templates();
    check_regions_in_lambdas(argc + 4);
    check_members();
    check_references_to_statics();
    check_implied_members();
    check_identities();
    check_constant_templates();
    check_variable_templates();
    check_attributes(argc + 1);
    tally().fill(argc + 4);
    check_statics_of_templates<std::complex<float>>(argc + 1);
}

// Calls with unusual iterators, values and functions build, and give the right answer somewhere.
#include "check.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <complex>
#include <deque>
#include <execution>
#include <list>
#include <memory>
#include <mutex>
#include <numeric>
#include <string>
#include <vector>

#define ALL(range) (range).begin(), (range).end()

namespace {

using std::execution::par;

bool is_greater(int a, int b) {
    return a > b;
}

struct shape {
    virtual ~shape() = default;
    virtual int sides() const {
        return 3;
    }
};

struct tally {
    long sum;
};

// An element does not convert to the sum.
struct add_to_tally {
    template <class Left, class Right> tally operator()(Left a, Right b) const {
        return {of(a) + of(b)};
    }
    static long of(int number) {
        return number;
    }
    static long of(tally sum) {
        return sum.sum;
    }
};

void test_iterators() {
    std::deque<int> pieces(1000, 1);
    std::list<int> nodes(10, 1);
    std::vector<bool> bits(100);
    int on_stack[3] = {1, 2, 3};
    auto policy = par;
    std::inclusive_scan(policy, ALL(pieces), pieces.begin());
    std::sort(policy, ALL(pieces), is_greater);
    std::fill(par, ALL(bits), true);
    CHECK(pieces[0] == 1000 && std::reduce(par, ALL(nodes)) == 10 &&
          std::count(par, ALL(bits), true) == 100);
    CHECK(std::reduce(par, on_stack, on_stack + 3, tally{4}, add_to_tally()).sum == 10);
    CHECK(std::reduce(std::execution::seq, on_stack, on_stack + 3) == 6);
}

void test_values() {
    std::vector<std::unique_ptr<int>> owners(50);
    std::generate(par, ALL(owners), [] { return std::make_unique<int>(1); });
    *owners[7] = 0;
    std::sort(par, ALL(owners), [](const auto &a, const auto &b) { return *a < *b; });
    CHECK(*owners[0] == 0 && std::find(par, ALL(owners), nullptr) == owners.end());
    CHECK(std::remove_if(par, ALL(owners), [](const auto &a) { return *a == 1; }) ==
          owners.begin() + 1);

    std::vector<std::string> words = {"b", "a", "c"};
    CHECK(std::find(par, ALL(words), "a") == std::min_element(par, ALL(words)));
    std::vector<std::pair<int, char>> pairs = {{2, 'a'}, {1, 'b'}, {1, 'a'}};
    std::sort(par, ALL(pairs));
    CHECK(std::is_sorted(ALL(pairs)));
    std::vector<std::complex<double>> points(40, {1, 2});
    CHECK(std::reduce(par, ALL(points)) == std::complex<double>(40, 80));
    std::vector<shape> shapes(5);
    CHECK(std::all_of(par, ALL(shapes), [](const shape &s) { return s.sides() == 3; }));
}

void test_functions() {
    std::vector<int> values(500, 1), table = {5, 6};
    std::transform(par, ALL(values), values.begin(),
                   [table](int x) { return table.at(size_t(x)); });
    std::array<int, 2000> large = {};
    std::for_each(par, ALL(values), [large](int &x) { x += large[size_t(x)]; });
    auto counter = std::make_shared<std::atomic<int>>(0);
    std::for_each(par, ALL(values), [counter](int x) { *counter += x; });
    std::mutex lock;
    std::for_each(par, ALL(values), [&](int) {
        std::lock_guard<std::mutex> held(lock);
        table[0]++;
    });
    std::for_each(par, ALL(values), [](int &x) {
        try {
            throw x + 1;
        } catch (int caught) {
            x = caught;
        }
    });
    CHECK(*counter == 3000 && table[0] == 505 && values[499] == 7);
}

} // namespace

int main() {
    test_iterators();
    test_values();
    test_functions();
}

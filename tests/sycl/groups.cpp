// SYCL's work-groups and sub-groups: ids, algorithms, copies, local variables, masks, and
// hierarchical parallelism.
#include "check.h"

#include <algorithm>
#include <numeric>
#include <random>
#include <sycl/ext/oneapi/experimental/group_load_store.hpp>
#include <sycl/sycl.hpp>

namespace oneapi = sycl::ext::oneapi;

template <class T> static T *zeroed(sycl::queue &queue, size_t count) {
    return static_cast<T *>(memset(sycl::malloc_host<T>(count, queue), 0, count * sizeof(T)));
}

static unsigned *random_numbers(sycl::queue &queue, size_t count) {
    // NOLINTNEXTLINE(bugprone-random-generator-seed,cert-*): runs must repeat
    static std::mt19937 seeded(7);
    unsigned *numbers = zeroed<unsigned>(queue, count);
    for (size_t i = 0; i < count; i++)
        numbers[i] = seeded() % 1000;
    return numbers;
}

// x -> scale * x + shift. Their composition is not commutative, and its modulus is state.
struct affine {
    unsigned scale, shift;
    affine(unsigned number) : scale(number % 7 + 1), shift(number) {}
    bool operator==(const affine &other) const {
        return scale == other.scale && shift == other.shift;
    }
};

struct compose {
    unsigned modulus;
    affine operator()(affine first, const affine &then) const {
        first.scale = first.scale * then.scale % modulus;
        first.shift = (first.shift * then.scale + then.shift) % modulus;
        return first;
    }
};

static void test_indices() {
    static_assert(sycl::id(7, 9) % sycl::range(4, 5) + 1 == sycl::id(4, 5));
    static_assert((10 - sycl::range(1, 2, 3)).size() == size_t{9} * 8 * 7);
    static_assert(sycl::id(3) == 3 && 4 != sycl::id(3) && "abcd"[sycl::id(3)] == 'd');
    static_assert(sycl::known_identity_v<sycl::maximum<>, short> == -32768);
    static_assert(sycl::known_identity_v<sycl::minimum<unsigned>, unsigned> == ~0U);
    static_assert(sycl::known_identity_v<std::multiplies<>, double> == 1);
    static_assert(!sycl::has_known_identity_v<sycl::bit_or<>, float>);
}

static void test_ids(sycl::queue &queue) {
    const sycl::range global(4, 6, 10), local(2, 3, 5);
    bool *agrees = zeroed<bool>(queue, global.size());
    queue
        .parallel_for(sycl::nd_range(global, local),
                      [=](sycl::nd_item<3> item) {
                          sycl::id<3> at = item.get_global_id(), within = at % local;
                          sycl::group<3> group = oneapi::this_work_item::get_work_group<3>();
                          sycl::sub_group lanes = item.get_sub_group();
                          size_t rank = (within[0] * 3 + within[1]) * 5 + within[2];
                          agrees[item.get_global_linear_id()] =
                              item.get_global_linear_id() ==
                                  (at[0] * 6 + at[1]) * 10 + item.get_global_id(2) &&
                              item.get_nd_range() == sycl::nd_range(global, local) &&
                              item.get_local_id() == within && group.get_group_id() == at / local &&
                              group.get_local_linear_id() == rank &&
                              lanes.get_group_id() * lanes.get_max_local_range() +
                                      lanes.get_local_id() ==
                                  rank &&
                              sycl::group_broadcast(group, at, sycl::id(1, 0, 3)) ==
                                  at - within + sycl::id(1, 0, 3);
                      })
        .wait();
    CHECK(std::accumulate(agrees, agrees + global.size(), size_t{0}) == global.size());
    sycl::free(agrees, queue);
}

struct answers {
    size_t rank, count;
    unsigned last, left, right, flipped, chosen;
    bool any, all, none;
    long sum;
    float lowest;
    unsigned char before;
    affine product, inclusive, exclusive;
};

template <class Group> static answers ask(Group g, unsigned x, compose then) {
    auto count = g.get_local_linear_range();
    return {g.get_local_linear_id(),
            count,
            sycl::group_broadcast(g, x, count - 1),
            sycl::shift_group_left(g, x, 2),
            sycl::shift_group_right(g, x),
            sycl::permute_group_by_xor(g, x, 5),
            sycl::select_from_group(g, x, x % count),
            sycl::any_of_group(g, x > 980),
            sycl::all_of_group(g, x, [](unsigned n) { return n > 20; }),
            sycl::none_of_group(g, x < 20),
            sycl::reduce_over_group(g, x, -5L, sycl::plus<>()),
            sycl::reduce_over_group(g, static_cast<float>(x), sycl::minimum<float>()),
            sycl::exclusive_scan_over_group(g, static_cast<unsigned char>(x), std::plus<>()),
            sycl::reduce_over_group(g, affine(x), then),
            sycl::inclusive_scan_over_group(g, affine(x), then),
            sycl::exclusive_scan_over_group(g, x, affine(3), then)};
}

static void check_answers(const answers &got, const unsigned *x, compose then) {
    size_t rank = got.rank, count = got.count;
    CHECK(got.last == x[count - 1] && got.chosen == x[x[rank] % count]);
    CHECK(rank + 2 >= count || got.left == x[rank + 2]);
    CHECK(rank == 0 || got.right == x[rank - 1]);
    CHECK((rank ^ 5) >= count || got.flipped == x[rank ^ 5]);
    unsigned lowest = *std::min_element(x, x + count), highest = *std::max_element(x, x + count);
    CHECK(got.any == (highest > 980) && got.all == (lowest > 20) && got.none == (lowest >= 20));
    CHECK(got.sum == std::accumulate(x, x + count, -5L) &&
          got.lowest == static_cast<float>(lowest));
    CHECK(got.before == std::accumulate(x, x + rank, 0U) % 256);
    CHECK(got.product == std::accumulate(x + 1, x + count, affine(x[0]), then));
    CHECK(got.inclusive == std::accumulate(x + 1, x + rank + 1, affine(x[0]), then));
    CHECK(got.exclusive == std::accumulate(x, x + rank, affine(3), then));
}

static void test_algorithms(sycl::queue &queue) {
    const size_t size = 70, count = 3 * size;
    const compose then{10007};
    unsigned *in = random_numbers(queue, count);
    answers *got = zeroed<answers>(queue, 2 * count);
    queue
        .parallel_for(sycl::nd_range<1>(count, size),
                      [=](sycl::nd_item<1> item) {
                          size_t i = item.get_global_id(0);
                          got[i] = ask(item.get_group(), in[i], then);
                          got[count + i] = ask(item.get_sub_group(), in[i], then);
                      })
        .wait();
    for (size_t i = 0; i < count; i++) {
        CHECK(got[i].rank == i % size && got[i].count == size);
        for (const answers &each : {got[i], got[count + i]})
            check_answers(each, in + i - each.rank, then);
    }
    sycl::free(in, queue);
    sycl::free(got, queue);
}

static void test_joint_algorithms(sycl::queue &queue, size_t count) {
    const compose then{10007};
    unsigned *in = random_numbers(queue, count + 1);
    long *sums = zeroed<long>(queue, count + 2);
    affine *maps = zeroed<affine>(queue, count + 1);
    std::copy(in, in + count, maps);
    queue
        .parallel_for(sycl::nd_range<1>(40, 40),
                      [=](sycl::nd_item<1> item) {
                          sycl::group<1> g = item.get_group();
                          sycl::global_ptr<const unsigned> first = in, last = in + count;
                          long *end =
                              sycl::joint_exclusive_scan(g, first, last, sums, -7L, sycl::plus<>());
                          long total = sycl::joint_reduce(g, first, last, -7L, sycl::plus<>());
                          affine product = sycl::joint_reduce(g, first, last, affine(3), then);
                          bool has_high = sycl::joint_any_of(
                              g, first, last, [=](unsigned n) { return n > in[count]; });
                          sycl::joint_inclusive_scan(g, maps, maps + count, maps, then);
                          if (g.leader()) {
                              end[0] = total;
                              end[1] = has_high;
                              maps[count] = product;
                          }
                      })
        .wait();
    for (size_t i = 0; i <= count; i++)
        CHECK(sums[i] == std::accumulate(in, in + i, -7L));
    CHECK(sums[count + 1] == (*std::max_element(in, in + count + 1) > in[count]));
    for (size_t i = 0; i < count; i++)
        CHECK(maps[i] == std::accumulate(in + 1, in + i + 1, affine(in[0]), then));
    CHECK(maps[count] == std::accumulate(in, in + count, affine(3), then));
    sycl::free(in, queue);
    sycl::free(sums, queue);
    sycl::free(maps, queue);
}

// Each group gathers every other number, and writes them back reversed and raised by its id.
static void test_local_variables(sycl::queue &queue) {
    constexpr size_t size = 24, groups = 3;
    unsigned *in = random_numbers(queue, 2 * size * groups),
             *out = zeroed<unsigned>(queue, size * groups);
    queue
        .parallel_for(
            sycl::nd_range<1>(size * groups, size),
            [=](sycl::nd_item<1> item) {
                sycl::group<1> g = item.get_group();
                auto &gathered = *oneapi::group_local_memory_for_overwrite<unsigned[size]>(g);
                auto &reversed = *oneapi::group_local_memory_for_overwrite<unsigned[size]>(g);
                auto raise = oneapi::group_local_memory<affine>(g, g[0]);
                using local = sycl::decorated_local_ptr<unsigned>;
                using global = sycl::decorated_global_ptr<unsigned>;
                g.async_work_group_copy(local(gathered), global(in + 2 * size * g[0]), size, 2)
                    .wait();
                size_t i = item.get_local_id(0);
                reversed[i] = gathered[size - 1 - i] + raise->shift;
                sycl::group_barrier(g);
                item.wait_for(
                    item.async_work_group_copy(global(out + size * g[0]), local(reversed), size));
            })
        .wait();
    for (size_t i = 0; i < size * groups; i++)
        CHECK(out[i] == in[2 * (i - i % size + size - 1 - i % size)] + i / size);
    sycl::free(in, queue);
    sycl::free(out, queue);
}

// No barrier stands between the writes and the reads, but the algorithms themselves.
static void test_algorithms_order_memory(sycl::queue &queue, size_t size) {
    unsigned *in = random_numbers(queue, size), *out = zeroed<unsigned>(queue, 3 * size);
    queue
        .parallel_for(sycl::nd_range<1>(size, size),
                      [=](sycl::nd_item<1> item) {
                          size_t i = item.get_local_id(0);
                          out[i] = in[i];
                          unsigned sum =
                              sycl::joint_reduce(item.get_group(), out, out + size, sycl::plus<>());
                          out[i] = sum + i;
                          sum = sycl::reduce_over_group(item.get_group(), sum, sycl::maximum<>());
                          out[size + i] = out[size - 1 - i] - sum;
                          bool holds = sycl::all_of_group(item.get_group(), true);
                          out[2 * size + i] = out[2 * size - 1 - i] + holds;
                      })
        .wait();
    for (size_t i = 0; i < size; i++)
        CHECK(out[i] == std::accumulate(in, in + size, i) && out[2 * size + i] == i + 1);
    sycl::free(in, queue);
    sycl::free(out, queue);
}

// Blocks of three come in, and go out as stripes.
static void test_loads_and_stores(sycl::queue &queue) {
    namespace experimental = oneapi::experimental;
    const size_t size = 20;
    unsigned *in = random_numbers(queue, 3 * size), *out = zeroed<unsigned>(queue, 4 * size);
    queue
        .parallel_for(sycl::nd_range<1>(size, size),
                      [=](sycl::nd_item<1> item) {
                          unsigned own[3];
                          experimental::group_load(item.get_group(), in, sycl::span(own));
                          experimental::group_store(
                              item.get_group(), sycl::uint3(own[0], own[1], own[2]), out,
                              experimental::properties{experimental::full_group,
                                                       experimental::data_placement_striped});
                          experimental::group_store(item.get_group(), own[1], out + 3 * size);
                      })
        .wait();
    for (size_t i = 0; i < 4 * size; i++)
        CHECK(out[i] == in[i % size * 3 + (i < 3 * size ? i / size : 1)]);
    sycl::free(in, queue);
    sycl::free(out, queue);
}

static void test_masks(sycl::queue &queue) {
    const size_t count = 128;
    unsigned *in = random_numbers(queue, count);
    bool *agrees = zeroed<bool>(queue, count);
    queue
        .parallel_for(sycl::nd_range<1>(count, count),
                      [=](sycl::nd_item<1> item) {
                          sycl::sub_group lanes = item.get_sub_group();
                          unsigned i = item.get_global_id(0), lane = lanes.get_local_id(),
                                   size = lanes.get_local_linear_range();
                          oneapi::sub_group_mask odd = oneapi::group_ballot(lanes, in[i] % 2),
                                                 built;
                          unsigned low = size, high = size, ones = 0;
                          for (unsigned bit = 0; bit < size; bit++) {
                              built[bit] = in[i - lane + bit] % 2;
                              low = built[bit] && !ones ? bit : low;
                              high = built[bit] ? bit : high;
                              ones += built[bit];
                          }
                          unsigned char byte;
                          odd.extract_bits(byte, lane);
                          agrees[i] =
                              odd == built && odd.count() == ones &&
                              (~odd).count() == odd.size() - ones &&
                              (!ones || (odd.find_low() == low && odd.find_high() == high)) &&
                              byte % 2 == in[i] % 2;
                      })
        .wait();
    CHECK(std::accumulate(agrees, agrees + count, size_t{0}) == count);
    sycl::free(in, queue);
    sycl::free(agrees, queue);
}

static void test_hierarchy(sycl::queue &queue) {
    const sycl::range groups(2, 3), size(3, 4);
    unsigned *in = random_numbers(queue, 72), *out = zeroed<unsigned>(queue, 72);
    queue
        .submit([&](sycl::handler &commands) {
            commands.parallel_for_work_group(groups, size, [=](sycl::group<2> g) {
                unsigned sum = 0;
                sycl::private_memory<unsigned, 2> own(g);
                g.parallel_for_work_item([&](sycl::h_item<2> item) {
                    own(item) = in[item.get_global().get_linear_id()];
                });
                for (size_t i = 0; i < 12; i++)
                    sum += in[(g[0] * 3 + i / 4) * 12 + g[1] * 4 + i % 4];
                // Each physical work-item serves two logical ones.
                g.parallel_for_work_item({6, 4}, [&](sycl::h_item<2> item) {
                    out[item.get_global().get_linear_id()] +=
                        item.get_local_id(0) < 3 ? own(item) : sum;
                });
            });
        })
        .wait();
    unsigned sums[2][3] = {};
    for (size_t i = 0; i < 72; i++)
        sums[i / 36][i % 12 / 4] += in[i];
    for (size_t i = 0; i < 72; i++)
        CHECK(out[i] == in[i] + sums[i / 36][i % 12 / 4]);
    sycl::free(in, queue);
    sycl::free(out, queue);
}

int main() { // NOLINT(bugprone-exception-escape): that fails the test
    sycl::queue queue;
    test_indices();
    test_ids(queue);
    test_algorithms(queue);
    for (size_t count : {0, 1, 39, 131})
        test_joint_algorithms(queue, count);
    test_local_variables(queue);
    for (size_t size : {20, 70})
        test_algorithms_order_memory(queue, size);
    test_loads_and_stores(queue);
    test_masks(queue);
    test_hierarchy(queue);
}

// DPC++'s non-uniform groups under both sets of names, and AdaptiveCpp's scoped parallelism.
#include "check.h"

#include <random>
#include <sycl/ext/acpp/scoped_parallelism.hpp>
#include <sycl/ext/oneapi/experimental/ballot_group.hpp>
#include <sycl/ext/oneapi/experimental/fixed_size_group.hpp>
#include <sycl/ext/oneapi/experimental/opportunistic_group.hpp>
#include <sycl/ext/oneapi/experimental/tangle_group.hpp>
#include <sycl/sycl.hpp>

namespace experimental = sycl::ext::oneapi::experimental;

static_assert(sycl::is_group_v<experimental::chunk<4, sycl::sub_group>>);
static_assert(experimental::is_user_constructed_group_v<experimental::opportunistic_group>);
static_assert(!experimental::is_user_constructed_group_v<sycl::sub_group>);
static_assert(experimental::is_fixed_topology_group_v<sycl::group<2>>);
static_assert(!experimental::is_fixed_topology_group_v<experimental::tangle<sycl::sub_group>>);

constexpr unsigned items = 150, group_size = 75;

// The digits of a number, and ten to the power of how many they are.
struct digits {
    unsigned value, scale;
};

static digits join(digits left, digits right) {
    return {left.value * right.scale + right.value, left.scale * right.scale};
}

struct view {
    unsigned rank, count, leader, next, sum, before, joined, total;
    bool any;
};

enum kind { BALLOT, NESTED, CHUNK, CONVERTED, TANGLE, OPPORTUNISTIC, KINDS };

struct shared {
    unsigned in[items], sub_group[items];
    view seen[KINDS][items];
    unsigned sums[2], parts[2], out[items];
};

template <class Group> static view look(Group g, unsigned i, const unsigned *in) {
    auto append = [](digits left, digits right) { return join(left, right); };
    sycl::group_barrier(g);
    return {g.get_local_linear_id(),
            g.get_local_linear_range(),
            sycl::group_broadcast(g, i),
            sycl::shift_group_left(g, i),
            sycl::reduce_over_group(g, in[i], sycl::plus<>()),
            sycl::exclusive_scan_over_group(g, in[i], sycl::maximum<>()),
            sycl::inclusive_scan_over_group(g, digits{in[i] % 10, 10}, append).value,
            sycl::joint_reduce(g, in, in + 9, sycl::bit_xor<>()),
            sycl::any_of_group(g, in[i] > 900)};
}

// The members of a group are those of a sub-group that have the same label.
template <class Label> static void check_kind(const shared &data, kind which, Label label) {
    unsigned total = 0;
    for (unsigned i = 0; i < 9; i++)
        total ^= data.in[i];
    for (unsigned i = 0; i < items; i++) {
        view wanted = {0, 0, i, i, 0, 0, 0, total, false};
        for (unsigned other = 0; other < items; other++) {
            if (data.sub_group[other] != data.sub_group[i] || label(other) != label(i))
                continue;
            unsigned x = data.in[other];
            wanted.leader = wanted.count++ ? wanted.leader : other;
            wanted.next = wanted.next == i && other > i ? other : wanted.next;
            wanted.sum += x;
            wanted.any |= x > 900;
            wanted.rank += other < i;
            wanted.before = other < i && x > wanted.before ? x : wanted.before;
            wanted.joined = other <= i ? 10 * wanted.joined + x % 10 : wanted.joined;
        }
        const view &got = data.seen[which][i];
        CHECK(got.rank == wanted.rank && got.count == wanted.count && got.leader == wanted.leader);
        CHECK(got.next == wanted.next && got.sum == wanted.sum && got.before == wanted.before);
        CHECK(got.joined == wanted.joined && got.total == wanted.total && got.any == wanted.any);
    }
}

static void test_non_uniform_groups(sycl::queue &queue, shared *data) {
    queue
        .parallel_for(sycl::nd_range<1>(items, group_size),
                      [=](sycl::nd_item<1> item) {
                          sycl::sub_group lanes = item.get_sub_group();
                          unsigned i = item.get_global_id(0), x = data->in[i];
                          data->sub_group[i] = i - lanes.get_local_linear_id();
                          auto odd = experimental::get_ballot_group(lanes, x % 2);
                          data->seen[BALLOT][i] = look(odd, i, data->in);
                          data->seen[NESTED][i] =
                              look(experimental::binary_partition(odd, x & 2), i, data->in);
                          auto eight = experimental::get_fixed_size_group<8>(lanes);
                          data->seen[CHUNK][i] = look(eight, i, data->in);
                          experimental::fragment<decltype(eight)> two =
                              experimental::chunked_partition<2>(eight);
                          data->seen[CONVERTED][i] = look(two, i, data->in);
                          for (unsigned round = 0;; round++) {
                              if (x % 3 == round) {
                                  data->seen[TANGLE][i] =
                                      look(experimental::get_tangle_group(lanes), i, data->in);
                                  break;
                              }
                          }
                          data->seen[OPPORTUNISTIC][i] = look(
                              experimental::this_kernel::get_opportunistic_group(), i, data->in);
                      })
        .wait();
    check_kind(*data, BALLOT, [=](unsigned i) { return data->in[i] % 2; });
    check_kind(*data, NESTED, [=](unsigned i) { return data->in[i] % 4; });
    check_kind(*data, CHUNK, [=](unsigned i) { return (i - data->sub_group[i]) / 8; });
    check_kind(*data, CONVERTED, [=](unsigned i) { return (i - data->sub_group[i]) / 2; });
    check_kind(*data, TANGLE, [=](unsigned i) { return data->in[i] % 3; });
    check_kind(*data, OPPORTUNISTIC,
               [=](unsigned i) { return data->seen[OPPORTUNISTIC][i].leader; });
}

// A tree of sums in local memory, and a count of the work-items by way of the nested groups.
static void test_scoped_memory(sycl::queue &queue, shared *data) {
    constexpr size_t size = 64;
    queue
        .parallel(sycl::range(2), sycl::range(size),
                  [=](auto group) {
                      sycl::memory_environment(
                          group, sycl::require_local_mem<unsigned[size]>(),
                          sycl::require_local_mem<unsigned[size]>(1),
                          sycl::require_private_mem<unsigned>(5),
                          [&](auto &tree, auto &counts, auto &own) {
                              sycl::distribute_items_and_wait(group, [&](sycl::s_item<1> item) {
                                  own(item) += tree[item.get_local_id(group, 0)] =
                                      data->in[item.get_global_id(0)];
                              });
                              sycl::distribute_groups_and_wait(group, [&](auto part) {
                                  sycl::single_item(part, [&] {
                                      counts[part.get_group_linear_id()] +=
                                          part.get_logical_local_linear_range();
                                  });
                              });
                              for (size_t half = size / 2; half > 0; half /= 2)
                                  sycl::distribute_items_and_wait(group, [&](sycl::s_item<1> item) {
                                      if (size_t i = item.get_innermost_local_id(0); i < half) {
                                          tree[i] += tree[i + half];
                                          counts[i] += counts[i + half];
                                      }
                                  });
                              sycl::distribute_items(group, [&](sycl::s_item<1> item) {
                                  data->out[item.get_global_id(0)] = own(item);
                              });
                              sycl::single_item(group, [&] {
                                  data->sums[group[0]] = tree[0];
                                  data->parts[group[0]] = counts[0];
                              });
                          });
                  })
        .wait();
    for (size_t i = 0; i < 2 * size; i++) {
        CHECK(data->out[i] == data->in[i] + 5);
        data->sums[i / size] -= data->in[i];
    }
    for (size_t group = 0; group < 2; group++)
        CHECK(data->sums[group] == 0 && data->parts[group] == 2 * size);
}

// The ids of each level lead to the work-item, whether or not sub-groups divide the rows.
static void test_scoped_nesting(sycl::queue &queue, shared *data, size_t row) {
    data->sums[0] = 0;
    queue
        .parallel(
            sycl::range(1, 2), sycl::range(2, row), sycl::reduction(data->sums, sycl::plus<>()),
            [=](auto group, auto &sum) {
                sycl::distribute_groups(group, [&](auto part) {
                    sycl::distribute_groups(part, [&](auto one) {
                        static_assert(decltype(one)::fence_scope == sycl::memory_scope::work_item);
                        sycl::distribute_items(one, [&](sycl::s_item<2> item) {
                            sycl::id<2> at =
                                group.get_group_id() * group.get_logical_local_range() +
                                part.get_group_id() * part.get_logical_local_range() +
                                one.get_group_id();
                            data->out[item.get_global_linear_id()] = at[0] * 2 * row + at[1];
                            sum += data->in[item.get_global_linear_id()];
                        });
                    });
                });
            })
        .wait();
    for (size_t i = 0; i < 4 * row; i++) {
        CHECK(data->out[i] == i);
        data->sums[0] -= data->in[i];
    }
    CHECK(data->sums[0] == 0);
}

int main() { // NOLINT(bugprone-exception-escape): that fails the test
    sycl::queue queue;
    shared *data = sycl::malloc_host<shared>(1, queue);
    std::mt19937 seeded(11); // NOLINT(bugprone-random-generator-seed,cert-*): runs must repeat
    for (unsigned &x : data->in)
        x = seeded() % 1000;
    test_non_uniform_groups(queue, data);
    test_scoped_memory(queue, data);
    test_scoped_nesting(queue, data, 32);
    test_scoped_nesting(queue, data, 5);
    sycl::free(data, queue);
}

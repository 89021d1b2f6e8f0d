// Only some lanes of a sub-group reach its shuffles, votes, reductions and scans. SYCL forbids
// that, so on `check` all lanes take the same way.
#include "sycl_check.hpp"

#include <sycl/sycl.hpp>

constexpr unsigned rows = 8, width = 8, most = 3 * rows;

struct results {
    unsigned sums[most], totals[rows][width];
};

// Rows that run a loop different numbers of times shuffle over the whole sub-group, as Kokkos's do.
static unsigned sum_of_row(sycl::sub_group lanes, unsigned value) {
    for (unsigned distance = width / 2; distance > 0; distance /= 2)
        value += sycl::shift_group_left(lanes, value, distance);
    const unsigned first = lanes.get_local_linear_id() / width * width;
    return sycl::select_from_group(lanes, value, first);
}

static void add_rows(sycl::nd_item<2> item, unsigned length, results *out) {
    const sycl::sub_group lanes = item.get_sub_group();
    const unsigned row = item.get_local_id(0), column = item.get_local_id(1);
    unsigned total = 0;
    for (unsigned i = row; i < length; i += rows) {
        const unsigned sum = sum_of_row(lanes, i * column);
        if (column == 0)
            out->sums[i] = sum;
        sycl::group_barrier(lanes);
        total += out->sums[i];
    }
    // All lanes are together again, so each can read from the neighboring row.
    total = sycl::permute_group_by_xor(lanes, total, width);
    sycl::group_barrier(item.get_group());
    out->totals[row ^ 1][column] = total;
}

static void test_length(sycl::queue &queue, unsigned length, results *out) {
    const sycl::range<2> size(rows, width);
    *out = {};
    queue
        .parallel_for(sycl::nd_range<2>(size, size),
                      [=](sycl::nd_item<2> item) { add_rows(item, length, out); })
        .wait();
    for (unsigned row = 0; row < rows; row++) {
        unsigned total = 0;
        for (unsigned i = row; i < length; i += rows)
            total += i * width * (width - 1) / 2;
        for (unsigned column = 0; column < width; column++)
            CHECK(out->totals[row][column] == total);
    }
}

constexpr unsigned items = 64;

struct lane {
    bool takes_part, any, all;
    unsigned sum, before;
    float real_sum;
};

struct lanes_and_counter {
    lane at[items];
    unsigned counter, width;
};

// The lanes for which `takes_part` holds work together, and then meet the others at a barrier.
template <class Choice>
static void run_chosen(sycl::queue &queue, lanes_and_counter *out, Choice takes_part) {
    *out = {};
    queue
        .parallel_for(sycl::nd_range<1>(items, items),
                      [=](sycl::nd_item<1> item) {
                          const sycl::sub_group lanes = item.get_sub_group();
                          const unsigned id = item.get_local_id(0);
                          if (takes_part(lanes, id))
                              out->at[id] = {
                                  true,
                                  sycl::any_of_group(lanes, id % 7 == 0),
                                  sycl::all_of_group(lanes, id != 40),
                                  sycl::reduce_over_group(lanes, id, sycl::plus<>()),
                                  sycl::exclusive_scan_over_group(lanes, id, sycl::plus<>()),
                                  sycl::reduce_over_group(lanes, 0.5f * static_cast<float>(id),
                                                          sycl::plus<>())};
                          sycl::group_barrier(item.get_group());
                          if (id == 0)
                              out->width = lanes.get_max_local_range()[0];
                      })
        .wait();
}

static void check_lane(const lanes_and_counter &out, unsigned id) {
    lane wanted = {true, false, true, 0, 0, 0};
    for (unsigned other = 0; other < items; other++) {
        if (other / out.width != id / out.width || !out.at[other].takes_part)
            continue;
        wanted.any |= other % 7 == 0;
        wanted.all &= other != 40;
        wanted.sum += other;
        wanted.before += other < id ? other : 0;
    }
    const lane &got = out.at[id];
    CHECK(got.any == wanted.any && got.all == wanted.all && got.sum == wanted.sum);
    CHECK(got.before == wanted.before && 2 * got.real_sum == static_cast<float>(wanted.sum));
}

template <class Choice>
static void test_choice(sycl::queue &queue, unsigned expected, Choice takes_part) {
    auto *out = sycl::malloc_shared<lanes_and_counter>(1, queue);
    run_chosen(queue, out, [=](sycl::sub_group lanes, unsigned id) {
        return takes_part(lanes, id, out->counter);
    });
    unsigned count = 0;
    for (unsigned id = 0; id < items; id++) {
        count += out->at[id].takes_part;
        if (out->at[id].takes_part)
            check_lane(*out, id);
    }
    CHECK(count == expected);
    sycl::free(out, queue);
}

// One lane in `step` takes part. The kernels learn which from an id, from an atomic, through a
// private array, and from a scan.
static void test_choices(sycl::queue &queue, unsigned step) {
    using sycl::sub_group;
    test_choice(queue, items / step,
                [=](sub_group, unsigned id, unsigned &) { return id % step == step - 1; });
    test_choice(queue, items / step, [=](sub_group, unsigned, unsigned &counter) {
        return sycl::atomic_ref<unsigned, sycl::memory_order::relaxed, sycl::memory_scope::device>(
                   counter)++ %
                   step ==
               0;
    });
    test_choice(queue, items / step, [=](sub_group, unsigned id, unsigned &) {
        bool is_rest[width] = {};
        is_rest[id % step] = true;
        return is_rest[step - 1];
    });
    test_choice(queue, items / step, [=](sub_group lanes, unsigned, unsigned &) {
        return sycl::inclusive_scan_over_group(lanes, 1u, sycl::plus<>()) % step == 0;
    });
}

// The lanes beyond the data's end return, and no other wait follows the reduction.
static void test_early_return(sycl::queue &queue, unsigned length) {
    auto *counts = sycl::malloc_host<float>(items, queue);
    queue
        .parallel_for(sycl::nd_range<1>(items, items),
                      [=](sycl::nd_item<1> item) {
                          const unsigned id = item.get_local_id(0);
                          if (id >= length)
                              return;
                          counts[id] =
                              sycl::reduce_over_group(item.get_sub_group(), 1.0f, sycl::plus<>());
                      })
        .wait();
    for (unsigned id = 0; id < length; id++)
        CHECK(counts[id] == static_cast<float>(length));
    sycl::free(counts, queue);
}

int main() try {
    sycl::queue queue;
    const sycl::device device = queue.get_device();
    if (device.get_info<sycl::info::device::sub_group_sizes>()[0] % (std::size_t{2} * width))
        return 77;
    const bool is_strict = device.get_platform().get_info<sycl::info::platform::name>().find(
                               "checker") != std::string::npos;
    auto *out = sycl::malloc_host<results>(1, queue);
    for (unsigned length = 0; length <= most; length += is_strict ? rows : 1)
        test_length(queue, length, out);
    sycl::free(out, queue);
    test_choices(queue, 1);
    // What the other vendors' votes and sums make of absent lanes is up to their drivers.
    const sycl::backend kind = queue.get_backend();
    if (kind == sycl::backend::ext_oneapi_cuda || kind == sycl::backend::ext_ferry_cpu) {
        test_choices(queue, 4);
        test_early_return(queue, 13);
    }
} catch (const std::exception &error) {
    fprintf(stderr, "%s\n", error.what());
    return 1;
}

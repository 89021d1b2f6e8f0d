// Rows of a work-group that run a loop different numbers of times shuffle over the whole sub-group,
// as Kokkos's do. SYCL forbids that, so on `check` every row gets the same number.
#include "sycl_check.hpp"

#include <sycl/sycl.hpp>

constexpr unsigned rows = 8, width = 8, most = 3 * rows;

struct results {
    unsigned sums[most], totals[rows][width];
};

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
} catch (const std::exception &error) {
    fprintf(stderr, "%s\n", error.what());
    return 1;
}

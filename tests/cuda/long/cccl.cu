// Thrust, CUB and libcu++, unedited from an installed copy of CCCL.
#include "../device/formulas.h"

#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <cuda/atomic>
#include <cuda/std/complex>
#include <hipcub/hipcub.hpp>
#include <thrust/copy.h>
#include <thrust/device_vector.h>
#include <thrust/host_vector.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sort.h>
#include <thrust/transform.h>

#include <algorithm>
#include <numeric>

constexpr int block_size = 128;

__global__ void blocks(int *total, int *sums) {
    typedef cub::BlockScan<int, block_size> scan;
    typedef cub::BlockReduce<double, block_size> reduce;
    __shared__ scan::TempStorage for_scan;
    __shared__ reduce::TempStorage for_reduce;
    scan(for_scan).ExclusiveSum((int)threadIdx.x, sums[blockIdx.x * block_size + threadIdx.x]);
    double sum = reduce(for_reduce).Sum(cuda::std::abs(cuda::std::complex<double>(3, 4)));
    if (threadIdx.x == 0)
        cuda::atomic_ref<int, cuda::thread_scope_device>(*total) += (int)sum;
}

static_assert(std::is_same_v<hipcub::NullType, cub::NullType>);

int main() {
    thrust::device_vector<int> total(1), sums(2 * block_size);
    blocks<<<2, block_size>>>(total.data().get(), sums.data().get());
    CHECK(total[0] == 10 * block_size && sums[2 * block_size - 1] == 127 * 126 / 2);

    thrust::host_vector<int> numbers(30000);
    for (int &number : numbers)
        number = (int)(random_bits() % 2000) - 1000;
    thrust::device_vector<int> copy = numbers, odd(numbers.size());
    CHECK(thrust::reduce(copy.begin(), copy.end()) ==
          std::accumulate(numbers.begin(), numbers.end(), 0));

    auto is_odd = [] __host__ __device__(int number) { return number % 2 != 0; };
    CHECK(thrust::copy_if(copy.begin(), copy.end(), odd.begin(), is_odd) - odd.begin() ==
          std::count_if(numbers.begin(), numbers.end(), is_odd));

    thrust::sort(copy.begin(), copy.end());
    std::sort(numbers.begin(), numbers.end());
    CHECK(numbers == thrust::host_vector<int>(copy));

    thrust::device_vector<double> halves(numbers.size());
    thrust::transform(copy.begin(), copy.end(), halves.begin(),
                      [] __device__(int number) -> double { return number * 0.5; });
    thrust::inclusive_scan(halves.begin(), halves.end(), halves.begin());
    CHECK(halves.back() == 0.5 * std::accumulate(numbers.begin(), numbers.end(), 0));
}

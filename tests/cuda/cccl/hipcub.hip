// hipCUB's names lead to CUB.
#include <hipcub/block/block_reduce.hpp>

__global__ void find_largest(int *largest) {
    using reducer = hipcub::BlockReduce<int, 64>;
    __shared__ reducer::TempStorage storage;
    int found = reducer(storage).Reduce((int)(threadIdx.x * 7 % 50), hipcub::Max());
    if (threadIdx.x == 0)
        *largest = found;
}

int main() {
    int *largest;
    hipHostMalloc(&largest, sizeof *largest);
    hipLaunchKernelGGL(find_largest, 1, 64, 0, 0, largest);
    return hipDeviceSynchronize() != hipSuccess || *largest != 49;
}

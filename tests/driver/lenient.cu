// What nvcc accepts, and clang refuses until the front end has corrected it.
// clang-format off
#include "check.h"

#include <builtin_types.h>

__managed__ float results[4];

struct number {
    float value = 7;
    __device__ float twice() const;
    __host__ __device__ float half() const;
};
float number::twice() const { return 2 * value; }
float number::half() const { return value / 2; }

template <class T> struct traits {
    template <int N> __device__ static T times(T value) { return N * value; }
    template <int N> __device__ T constant() const { return N; }
};

template <class T> __device__ T use(traits<T> object, T value) {
    return traits<T>::times<3>(value) + object.constant<5>();
}

__host__ __device__ int only_on_host() { return getpid(); }

__global__ void exchange() {
    static __shared__ number pair[2], single;
    extern __shared__ float sized[2];
    unsigned lane;
    asm("mov.u32 %0, %laneid;" : "=r"(lane));
    auto store = [=] { pair[lane].value = sized[lane] = 10 + lane; };
    store();
    if (lane == 0)
        single.value = 4;
#pragma unroll
    __syncthreads();
#pragma unroll 0
    for (int i = 0; i < 2; i++)
        results[2 * lane + i] = i ? pair[1 - lane].twice() + single.half() : use({}, sized[1 - lane]);
}

int main() {
    exchange << <{1, 1}, {2}>> > ();
    CHECK(cudaDeviceSynchronize() == cudaSuccess && only_on_host() == getpid());
    CHECK(results[0] == 38 && results[1] == 24 && results[2] == 35 && results[3] == 22);
}

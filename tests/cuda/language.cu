// What CUDA adds to C++: launches, the built-in variables, and the kinds of device variables.
#include "check.h"

#include <climits>

__managed__ int results[64];
__device__ __managed__ struct {
    char letter;
    double weights[2];
} settings = {'x', {0.5, 4}};

static void finish() {
    CHECK(cudaGetLastError() == cudaSuccess && cudaDeviceSynchronize() == cudaSuccess);
}

__host__ __device__ static int side() {
#ifdef __CUDA_ARCH__
    return __CUDA_ARCH__;
#else
    return 0;
#endif
}

__device__ static unsigned volume(const dim3 &sizes) {
    return sizes.x * sizes.y * sizes.z;
}

__global__ void __launch_bounds__(24) place() noexcept {
    uint3 thread = threadIdx;
    if (thread.x == 3 && threadIdx.y == 2 && thread.z == 1 && blockIdx.x == 4 && blockIdx.y == 5 &&
        blockIdx.z == 6) {
        results[0] = (int)(volume(blockDim) + 1000 * volume(gridDim));
        results[1] = side() + warpSize;
    }
}

static void test_places() {
    place<<<dim3(5, 6, 7), dim3(4, 3, 2)>>>();
    finish();
    CHECK(results[0] == 210024 && results[1] == 750 + 32 && side() == 0);
    place<<<1, 25>>>();
    CHECK(cudaGetLastError() != cudaSuccess);
}

struct empty {};
struct pair {
    float first;
    char second;
};
struct counted {
    int copies = 0;
    counted() = default;
    counted(const counted &other) : copies(other.copies + 1) {}
};

template <class Body>
// NOLINTNEXTLINE(performance-unnecessary-value-param): a kernel takes no reference
__global__ void each(empty, bool flag, pair two, counted object, short small, Body body) {
    results[threadIdx.x] =
        body(threadIdx.x) + flag + two.first + two.second + object.copies + small;
}

static void test_arguments() {
    counted object;
    long steps[3] = {100, 200, 300};
    each<<<1, 3>>>({}, true, {2, 4}, object, -16, [=] __device__(int i) { return steps[i]; });
    finish();
    CHECK(results[0] == 92 && results[2] == 292);
}

__constant__ int written[2];
__constant__ const short table[] = {7, 8, 9};
static __device__ int counter = 10;
template <class T> __device__ T scale = 3;

__host__ __device__ static int look_up(int index) {
    return table[index];
}

__global__ static void variables(int index) {
    static int calls;
    counter += written[index] * scale<int> + look_up(index);
    results[0] = ++calls;
    settings.weights[0] *= settings.weights[1] + settings.letter - 'x';
}

static void test_variables(int one) {
    CHECK(settings.letter == 'x' && look_up(one) == 8);
    for (int value : {100, 1000}) {
        CHECK(cudaMemcpyToSymbol(written, &value, sizeof value, sizeof value) == cudaSuccess);
        variables<<<1, 1>>>(one);
    }
    finish();
    int sum;
    CHECK(cudaMemcpyFromSymbol(&sum, counter, sizeof sum) == cudaSuccess);
    CHECK(sum == 3326 && results[0] == 2 && settings.weights[0] == 8);
}

__device__ static float *dynamic_floats() {
    extern __shared__ float floats[];
    return floats;
}

__global__ void reverse() {
    __shared__ int fixed[64];
    extern __shared__ unsigned words[];
    fixed[threadIdx.x] = (int)threadIdx.x;
    dynamic_floats()[threadIdx.x] = threadIdx.x ? 0 : 1;
    __syncthreads();
    results[threadIdx.x] = fixed[63 - threadIdx.x] + (int)words[63 - threadIdx.x];
}

struct shape {
    __device__ virtual int corners() const = 0;
    __device__ virtual ~shape() {}
};
struct square : shape {
    __device__ int corners() const override {
        return 4;
    }
};

__device__ static int twice(int value) {
    return 2 * value;
}
__device__ int (*twice_address)(int) = twice;

__global__ void indirect(int (*function)(int), float a, float b) {
    shape *made = new square;
    results[0] = function(made->corners());
    delete made;
    float product = a * a;
    results[1] = product - b != 0;
}

// The product's lowest bits survive only if it is fused with the subtraction.
static void test_calls_and_contraction() {
    int (*function)(int);
    CHECK(cudaMemcpyFromSymbol(&function, twice_address, sizeof function) == cudaSuccess);
    indirect<<<1, 1>>>(function, 1 + 0x1p-13F, 1 + 0x1p-12F);
    finish();
    CHECK(results[0] == 8 && results[1] == 1);
}

template <int N> __global__ void numbered(int value) {
    results[N] = counter += value;
}

// So many kernels make a unit of several parts, which share its variables.
template <int... N> static void test_many_kernels(std::integer_sequence<int, N...>) {
    void (*kernels[])(int) = {numbered<N>...};
    kernels[0]<<<1, 1>>>(1);
    kernels[39]<<<1, 1>>>(2);
    finish();
    CHECK(results[39] == results[0] + 2);
}

// The `exit` has this function inlined early.
__device__ bool empties_mask(int width) {
    if (width < 0)
        asm volatile("exit;");
    return ~0U >> width == 0;
}

// Conversions and shifts are clamped, as on NVIDIA's GPUs.
__global__ void out_of_range(float huge, float negative, float not_a_number, int width) {
    results[0] = (int)huge == INT_MAX && (int)-huge == INT_MIN && (int)not_a_number == 0;
    results[1] = (unsigned)huge == UINT_MAX && (unsigned)negative == 0 && (int)negative == -3;
    results[2] = (long long)huge == LLONG_MAX && (unsigned long long)not_a_number == 0;
    results[3] = (unsigned char)negative == 0 && (short)negative == -3;
    results[4] = (1U << width) - 1 == UINT_MAX && 6U >> (width + 1) == 0 && -5 >> width == -1;
    results[5] = empties_mask(width);
    int largest = INT_MAX - 32 + width;
    results[6] = ~0U >> width == 0 && !(largest + 1 > largest);
}

static void test_clamping() {
    out_of_range<<<1, 1>>>(1e30F, -3.5F, NAN, 32);
    finish();
    for (int i = 0; i < 7; i++)
        CHECK(results[i] == 1);
}

__global__ void complain(int value) {
    printf("%s %d %.1f\n", "thread", threadIdx.x, 0.5F);
    assert(value == 0);
}

int main(int argc, char **argv) {
    if (has_role(argc, argv, "complain")) {
        complain<<<1, 1>>>(0);
        finish();
        complain<<<1, 1>>>(1);
        return cudaDeviceSynchronize() == cudaSuccess ? 0 : 3;
    }
    test_places();
    test_arguments();
    test_variables(argc);
    reverse<<<1, 64, 64 * sizeof(float)>>>();
    finish();
    CHECK(results[0] == 63 && results[63] == 0x3f800000);
    test_calls_and_contraction();
    test_clamping();
    test_many_kernels(std::make_integer_sequence<int, 40>());
    CHECK(strstr(expect_child("complain", NULL, 3, "thread 0 0.5"), "value == 0"));
}

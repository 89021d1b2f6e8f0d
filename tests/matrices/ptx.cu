// PTX's instructions for matrices, on small integers, for which every type is exact. With an
// argument, only the first tests run.
#include "../cuda/device/formulas.h"

#include <cuda_bf16.h>
#include <cuda_fp16.h>

enum { ROW_BYTES = 32, WARPS = 2 };

// The instruction reads `a` and `b`, and adds to `sums`.
#define PRODUCT(name, Sum, text, ...)                                           \
    struct name {                                                               \
        static __device__ void add(Sum *sums, const unsigned *a, unsigned *b) { \
            asm volatile("mma.sync.aligned." text : __VA_ARGS__);               \
        }                                                                       \
    };
#define FOUR_SUMS(kind) kind(sums[0]), kind(sums[1]), kind(sums[2]), kind(sums[3])
#define FACTORS "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1])
#define OPERANDS_OF_FOUR " {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"

// clang-format off
PRODUCT(of_halves, float, "m16n8k16.row.col.f32.f16.f16.f32" OPERANDS_OF_FOUR, FOUR_SUMS("+f") : FACTORS)
PRODUCT(of_bfloats, float, "m16n8k16.row.col.f32.bf16.bf16.f32" OPERANDS_OF_FOUR, FOUR_SUMS("+f") : FACTORS)
PRODUCT(of_tf32, float, "m16n8k8.row.col.f32.tf32.tf32.f32" OPERANDS_OF_FOUR, FOUR_SUMS("+f") : FACTORS)
PRODUCT(of_bytes, int, "m16n8k32.row.col.s32.u8.s8.s32" OPERANDS_OF_FOUR, FOUR_SUMS("+r") : FACTORS)
PRODUCT(of_few_bytes, int, "m8n8k16.row.col.s32.s8.u8.s32 {%0,%1}, {%2}, {%3}, {%0,%1};",
        "+r"(sums[0]), "+r"(sums[1]) : "r"(a[0]), "r"(b[0]))
PRODUCT(into_halves, half, "m16n8k8.row.col.f16.f16.f16.f16 {%0,%1}, {%2,%3}, {%4}, {%0,%1};",
        "+r"(((unsigned *)sums)[0]), "+r"(((unsigned *)sums)[1]) : "r"(a[0]), "r"(a[1]), "r"(b[0]))
// clang-format on

// Each warp has 16 rows of the first factor, and then 8 columns of the second.
template <class Product, class Sum> __global__ void multiply(const uint4 *factors, Sum *result) {
    __shared__ uint4 lines[WARPS][24][2];
    unsigned lane = threadIdx.x % 32, warp = threadIdx.x / 32, a[4], b[2];
    for (unsigned i = lane; i < 48; i += 32)
        lines[warp][i / 2][i % 2] = factors[48 * warp + i];
    __syncwarp();
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];"
                 : "=r"(a[0]), "=r"(a[1]), "=r"(a[2]), "=r"(a[3])
                 : "r"((unsigned)__cvta_generic_to_shared(&lines[warp][lane % 16][lane / 16])));
    asm volatile("ldmatrix.sync.aligned.x2.m8n8.b16 {%0,%1}, [%2 + 512];"
                 : "=r"(b[0]), "=r"(b[1])
                 : "l"(&lines[warp][lane % 8][lane / 8 % 2]));
    alignas(16) Sum sums[4] = {(Sum)1, (Sum)1, (Sum)1, (Sum)1};
    Product::add(sums, a, b);
    for (unsigned i = 0; i < 4; i++)
        result[128 * warp + 2 * lane + i / 2 * 64 + i % 2] = sums[i];
}

template <class Product, class A, class B, class Sum> void check_product(int rows, int depth) {
    const int pitch = ROW_BYTES / sizeof(A);
    A *a = pinned<A>(WARPS * 24 * pitch);
    Sum *result = pinned<Sum>(WARPS * 128);
    for (int i = 0; i < WARPS * 24 * pitch; i++)
        a[i] = (A)((int)(random_bits() % 7) - 3);
    multiply<Product><<<1, 32 * WARPS>>>((uint4 *)a, result);
    finish();
    for (int warp = 0; warp < WARPS; warp++, a += 24 * pitch) {
        for (int i = 0; i < 8 * rows; i++) {
            float sum = 1;
            for (int k = 0; k < depth; k++)
                sum += (float)a[i / 8 * pitch + k] * (float)as<B>(a[(16 + i % 8) * pitch + k]);
            CHECK((float)result[128 * warp + i] == sum);
        }
    }
}

// The first factor holds its columns' numbers plus the rows', and the second the lanes' numbers.
__global__ void multiply_doubles(double *sums) {
    asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%2}, {%3}, {%4,%4};"
                 : "=d"(sums[2 * threadIdx.x]), "=d"(sums[2 * threadIdx.x + 1])
                 : "d"((double)(threadIdx.x % 4 + threadIdx.x / 4)), "d"((double)threadIdx.x),
                   "d"(0.5));
}

static void check_doubles() {
    double *sums = pinned<double>(64);
    multiply_doubles<<<1, 32>>>(sums);
    finish();
    for (int i = 0; i < 64; i++) {
        int sum = 0;
        for (int k = 0; k < 4; k++)
            sum += (k + i / 8) * (i % 8 * 4 + k);
        CHECK(sums[i] == sum + 0.5);
    }
}

// Each element starts with its own number, and each of the results is the transpose.
__global__ void transpose(unsigned *results) {
    __shared__ __align__(16) unsigned squares[2][32];
    unsigned lane = threadIdx.x, own = 0x20002 * lane + 0x10000,
             row = (unsigned)__cvta_generic_to_shared(squares) + 16 * lane;
    asm volatile("movmatrix.sync.aligned.m8n8.trans.b16 %0, %1;" : "=r"(results[lane]) : "r"(own));
    asm volatile("stmatrix.sync.aligned.m8n8.x2.trans.shared.b16 [%0], {%1,%2};"
                 :
                 : "r"(row), "r"(results[lane]), "r"(own)
                 : "memory");
    __syncwarp();
    results[32 + lane] = squares[1][lane];
    asm volatile("ldmatrix.sync.aligned.m8n8.x1.trans.shared.b16 {%0}, [%1];"
                 : "=r"(results[64 + lane])
                 : "r"(row));
}

static void check_transposes() {
    uint16_t *results = pinned<uint16_t>(3 * 64);
    transpose<<<1, 32>>>((unsigned *)results);
    finish();
    for (int i = 0; i < 3 * 64; i++)
        CHECK(results[i] == i % 8 * 8 + i / 8 % 8);
}

// The first lane converts two ties and a NaN. Then all add 16 to a sum that has room for 7.
__global__ void round_off(const float *reals, unsigned *results) {
    if (threadIdx.x == 0) {
        asm("cvt.rna.tf32.f32 %0, %1;" : "=r"(results[0]) : "f"(reals[0]));
        asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(results[1]) : "f"(reals[0]), "f"(reals[1]));
        asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(results[2]) : "f"(reals[1]), "f"(reals[2]));
        asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(*(uint16_t *)&results[3]) : "f"(reals[0]));
    }
    int sums[2];
    asm volatile("mma.sync.aligned.m8n8k16.row.col.satfinite.s32.s8.s8.s32 {%0,%1}, {%2}, {%2}, "
                 "{%3,%4};"
                 : "=r"(sums[0]), "=r"(sums[1])
                 : "r"(0x01010101), "r"(INT32_MAX - 7), "r"(-1));
    if (threadIdx.x < 2)
        results[4 + threadIdx.x] = (unsigned)sums[threadIdx.x];
}

static void check_rounding() {
    const unsigned wanted[] = {0xbf802000, 0xbc003c0c, 0x3f827fff, 0xbf80, INT32_MAX, 15};
    float *reals = pinned<float>(3);
    unsigned *results = pinned<unsigned>(6);
    reals[0] = -0x1.002p0F;
    reals[1] = 0x1.03p0F;
    reals[2] = NAN;
    round_off<<<1, 32>>>(reals, results);
    finish();
    for (int i = 0; i < 6; i++)
        CHECK(results[i] == wanted[i]);
}

int main(int argc, char **) {
    cudaDeviceProp device;
    CHECK(cudaGetDeviceProperties(&device, 0) == cudaSuccess);
    if (strstr(device.name, "NVIDIA") && device.major < 9) {
        puts("NVIDIA's GPUs have all these instructions from sm_90 on");
        return 77;
    }
    check_transposes();
    check_rounding();
    check_product<of_halves, half, half, float>(16, 16);
    if (argc > 1)
        return 0;
    check_product<of_bfloats, nv_bfloat16, nv_bfloat16, float>(16, 16);
    check_product<of_tf32, float, float, float>(16, 8);
    check_product<of_bytes, uint8_t, int8_t, int>(16, 32);
    check_product<of_few_bytes, int8_t, uint8_t, int>(8, 16);
    check_product<into_halves, half, half, half>(16, 8);
    check_doubles();
}

# shellcheck shell=bash
# Each kernel runs in one sub-group, or one group, on matrices of ones.
cat >ones.h <<'END'
#define ONES(q, type, count)                                            \
    ({                                                                  \
        type *made = ferry_alloc_pinned(q, (count) * sizeof(type));     \
        for (int i = 0; i < (count); i++)                               \
            made[i] = 1;                                                \
        made;                                                           \
    })
#define ONE_GROUP(size) ferry_with_groups(ferry_range(size), size)
END
save 'ferry_tile_a(int8_t' types.inc
save 'ferry_tile_load(&a, matrix + row * stride' load.inc
save ferry_tile_load_part parts.inc
save ferry_tile_each each.inc
fragment ferry_joint_async_copy tiles.c <<'END'
#include "ones.h"
FERRY_KERNEL void integers(const int8_t *matrix) {
    int row = 0, k = 0, stride = 64;
#include "types.inc"
#include "load.inc"
    ferry_tile_fill(&b, 2);
    ferry_tile_fill(&sums, 0);
    ferry_tile_multiply(&sums, &a, &b);
    ferry_tile_each(&sums, i) assert(sums.elements[i] == 64);
}
FERRY_KERNEL void edges(const _Float16 *matrix, const float *bias, float *result) {
    int row = 0, column = 0, k = 0, rows = 3, columns = 5, depth = 7, stride = 7;
    ferry_tile_a(_Float16, 16, 16) a;
    ferry_tile_sums(float, 16, 16) sums;
    ferry_tile_fill(&sums, 2);
#include "each.inc"
#include "parts.inc"
}
static void use(const float *stage) { assert(stage[255] == 1); }
FERRY_KERNEL void stream(const float *in, int steps) {
@block
}
int main(void) {
    ferry_queue *q = ferry_queue_open(NULL);
    size_t lanes = ferry_queue_device(q)->subgroup_size;
    int8_t *bytes = ONES(q, int8_t, 1024);
    _Float16 *halves = ONES(q, _Float16, 21);
    float *ones = ONES(q, float, 1024), *result = ONES(q, float, 16);
    ferry_launch(q, ONE_GROUP(lanes), integers, bytes);
    ferry_launch(q, ONE_GROUP(lanes), edges, halves, ones, result);
    ferry_launch(q, ONE_GROUP(64), stream, ones, 4);
    assert(ferry_wait(q) == FERRY_OK && result[14] == 3 && result[15] == 1);
}
END

fragment ferry_panel_a panels.c <<'END'
#include "ones.h"
@head
static void load_from(const _Float16 *ones, stage *into, int step) {
    if (step < 2) {
        ferry_panel_load(&into->a, ones, 64, 128, 64);
        ferry_panel_load(&into->b, ones, 256, 64, 256);
    }
    ferry_async_commit();
}
#define load(into, step) load_from(ones, into, step)
FERRY_KERNEL void multiply(const _Float16 *ones, float *result) {
    int steps = 2, stride = 4, rows = 4, columns = 4;
@tail
}
int main(void) {
    ferry_queue *q = ferry_queue_open(NULL);
    _Float16 *ones = ONES(q, _Float16, 64 * 256);
    float *result = ONES(q, float, 16);
    ferry_launch(q, ferry_with_local_memory(ONE_GROUP(256), 2 * sizeof(stage)), multiply, ones, result);
    assert(ferry_wait(q) == FERRY_OK && result[15] == 128);
}
END

fragment joint_matrix_mad joint.cpp <<'END'
#include <sycl/sycl.hpp>
int main() {
    using sycl::ext::oneapi::bfloat16;
    sycl::queue q;
    bfloat16 *ones = sycl::malloc_host<bfloat16>(256, q);
    std::fill_n(ones, 256, 1.0F);
    q.parallel_for(sycl::nd_range<1>(32, 32), [=](sycl::nd_item<1> item) {
        sycl::sub_group lanes = item.get_sub_group();
        auto left = sycl::address_space_cast<sycl::access::address_space::global_space, sycl::access::decorated::no>(ones),
             right = left;
        size_t depth = 16, columns = 16;
@block
        joint_matrix_apply(lanes, sums, [](float &sum) { assert(sum == 16); });
    }).wait();
}
END

fragment mma_sync wmma.cu <<'END'
#include <mma.h>
__global__ void multiply(const half *left, const half *right, int depth) {
@block
    assert(sums.x[0] == 16);
}
int main() {
    half *ones;
    cudaMallocHost(&ones, 256 * sizeof *ones);
    for (int i = 0; i < 256; i++)
        ones[i] = 1.0F;
    multiply<<<1, 32>>>(ones, ones, 16);
    return cudaDeviceSynchronize();
}
END

save 'void square' square.c
sed -i 's/matrix + row \* N + k/& + 1/; s/ferry_range([^)]*)/ferry_range(lanes)/' square.c
FERRY_DEVICE=check output 'no multiple of 16 bytes' ferry run square.c

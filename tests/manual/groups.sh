# shellcheck shell=bash
fragment keep_positive keep.c <<'END'
@head
int main(void) {
    enum { n = 512 };
    ferry_queue *q = ferry_queue_open(NULL);
    float *in = ferry_alloc_pinned(q, 2 * n * sizeof *in), *out = in + n;
    unsigned *count = ferry_alloc_pinned(q, sizeof *count);
    *count = 0;
    for (int i = 0; i < n; i++)
        in[i] = i % 4 ? -1 : 7;
@tail
    assert(ferry_wait(q) == FERRY_OK && *count == n / 4 && out[n / 4 - 1] == 7);
}
END

save 'ferry_reduce(' reduce.inc
save ferry_atomic_max maximum.inc
fragment keep_lower combine.c <<'END'
@head
FERRY_KERNEL void combine(float *largest) {
    float mine = ferry_local_id(0);
#include "reduce.inc"
#include "maximum.inc"
    assert(total == 63 * 32);
}
FERRY_KERNEL void find_lowest(void) {
    int i = ferry_local_id(0);
    best mine = {abs(i - 40), i};
@tail
    assert(lowest.index == 40);
}
int main(void) {
    ferry_queue *q = ferry_queue_open(NULL);
    float *largest = ferry_alloc_pinned(q, sizeof *largest);
    *largest = 0;
    ferry_launch(q, ferry_with_groups(ferry_range(64), 64), combine, largest);
    ferry_launch(q, ferry_with_groups(ferry_range(64), 64), find_lowest);
    assert(ferry_wait(q) == FERRY_OK && *largest == 63);
}
END

FERRY_DEVICE=cpu fragment 'void finish' finish.cu <<'END'
@block
__global__ void add_lanes() {
    __shared__ int sums[32];
    sums[threadIdx.x] = threadIdx.x;
    __syncthreads();
    finish(sums, threadIdx.x);
    assert(threadIdx.x || sums[0] == 31 * 16);
}
int main() {
    add_lanes<<<1, 32>>>();
    return cudaDeviceSynchronize();
}
END

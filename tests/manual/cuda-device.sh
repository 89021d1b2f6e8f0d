# shellcheck shell=bash
save 'unsigned lane_id' lane.h
FERRY_DEVICE=cpu fragment swap_pairs swap.cu <<'END'
#include "lane.h"
@block
__global__ void number(int *values) { values[threadIdx.x] = lane_id(); }
int main() {
    int *values;
    cudaMallocHost(&values, 32 * sizeof *values);
    number<<<1, 32>>>(values);
    swap_pairs<<<1, 32>>>(values);
    assert(cudaDeviceSynchronize() == cudaSuccess && values[4] == 5 && values[5] == 104);
}
END

leave_out 'different sides of a branch' 'it needs a device whose lanes run in step, and tests/vendors/meetings.sh gets it'

cat >app.cu <<'END'
#line 2
__global__ void needs(int *id) { asm("mov.u32 %0, %%smid;" : "=r"(*id)); }
END
output "'%smid'" ferry show --target gfx942 app.cu

// The second argument of __launch_bounds__ limits the registers, as it does with nvcc.
// SHOW: --target sm_90
// CHECK: .reqntid
// CHECK: .minnctapersm 6
template <int blocks> __global__ void __launch_bounds__(256, blocks) clear(float *values) {
    values[threadIdx.x] = 0;
}

template __global__ void clear<6>(float *);

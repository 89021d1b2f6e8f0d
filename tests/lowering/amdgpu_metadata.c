// The metadata of code object version 5, from LLVM's "User Guide for AMDGPU Backend". The one
// argument is the launch's block, in which the kernel's own follow a header of 128 bytes.
//
// SHOW: --target gfx1100 --group 16,4
// CHECK: s_load_b{{.*}}, 0x80
// CHECK: s_barrier
// CHECK: .amdhsa_wavefront_size32 1
// CHECK: amdhsa.kernels:
// CHECK-NEXT: .args:
// CHECK-NEXT: .offset: 0
// CHECK-NEXT: .size: 144
// CHECK-NEXT: .value_kind: by_value
// CHECK-NEXT: .group_segment_fixed_size: 256
// CHECK-NEXT: .kernarg_segment_align: 16
// CHECK-NEXT: .kernarg_segment_size: 144
// CHECK: .max_flat_workgroup_size: 64
// CHECK-NEXT: .name: mirror__ferry
// CHECK-NEXT: .private_segment_fixed_size: 0
// CHECK-NEXT: .reqd_workgroup_size:
// CHECK-NEXT: - 16
// CHECK-NEXT: - 4
// CHECK-NEXT: - 1
// CHECK: .symbol: mirror__ferry.kd
// CHECK: .uses_dynamic_stack: false
// CHECK: .wavefront_size: 32
// CHECK: amdhsa.target: amdgcn-amd-amdhsa--gfx1100
// CHECK-NEXT: amdhsa.version:
// CHECK-NEXT: - 1
// CHECK-NEXT: - 2
#include <ferry.h>

FERRY_KERNEL void mirror(float *cells, float scale) {
    FERRY_LOCAL float staged[64];
    size_t i = 16 * ferry_local_id(1) + ferry_local_id(0);
    staged[i] = cells[i];
    ferry_barrier();
    cells[i] = scale * staged[63 - i];
}

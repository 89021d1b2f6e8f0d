// Nothing of the OpenMP runtime is left in a simple loop.
// SHOW: --target sm_90
// CHECK: .entry triad_
// CHECK: .reqntid 256, 1, 1
// CHECK-NOT: {{\.shared|\.local|bar\.sync|call|div|trap}}
// CHECK: ld.global.b64
// CHECK-NEXT: ld.global.b64
// CHECK-NEXT: fma.rn.f64
// CHECK-NEXT: st.global.b64
// CHECK-NOT: {{\.shared|\.local|bar\.sync|call|div|trap}}
void triad(long n, double s, const double *b, const double *c, double *a) {
#pragma omp target teams distribute parallel for
    for (long i = 0; i < n; i++)
        a[i] = b[i] + s * c[i];
}

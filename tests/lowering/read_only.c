// A load is read-only if the kernel stores nothing that may alias its type.
// SHOW: --target sm_90
// CHECK-LABEL: .entry gather_
// CHECK: ld.global.nc.b64
// CHECK: ld.global.nc.b32
// CHECK: ld.global.b64
// CHECK-LABEL: .entry store_bytes_
// CHECK-NOT: ld.global.nc
struct table {
    const int *index;
};

void gather(int n, const struct table *table, const double *in, double *out) {
#pragma omp target teams distribute parallel for
    for (int i = 0; i < n; i++)
        out[i] = in[table->index[i]];
}

void store_bytes(int n, const int *in, char *out) {
#pragma omp target teams distribute parallel for
    for (int i = 0; i < n; i++)
        out[i] = (char)in[i];
}

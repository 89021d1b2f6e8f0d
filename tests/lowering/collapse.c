// The counters of collapsed loops need no 64-bit division, with debug information or without.
// SHOW: --target sm_80 -g
// CHECK: .entry count_
// CHECK-NOT: {{(div|rem)\.[su]64}}
// CHECK: atom.global.add
// CHECK-NOT: {{(div|rem)\.[su]64}}
void count(int n, int *bins) {
#pragma omp target teams distribute parallel for collapse(3)
    for (int z = 0; z < n; z++)
        for (int y = 0; y < n; y++)
            for (int x = 0; x < n; x++)
#pragma omp atomic
                bins[z ^ y ^ x]++;
}

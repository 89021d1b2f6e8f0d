// On the CPU one thread combines the results of its team, and of all teams, behind one barrier. The
// other barrier is in the reduction of the `parallel` region.
// SHOW: --target cpu --after simplify
// CHECK-COUNT-2: call void @__ferry_barrier(
// CHECK-NOT: call void @__ferry_barrier(
#include <omp.h>

int count_threads(int n) {
    int sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum)
    for (int i = 0; i < n; i++)
        sum += omp_get_thread_num();
    return sum;
}

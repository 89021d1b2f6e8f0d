// The elements of a private array stay in registers through a loop with hundreds of accesses, even
// if later code needs the array in memory.
//
// SHOW: --target sm_90
// CHECK: bar.sync
// CHECK-NOT: ld.local
// CHECK: bar.sync
#include <ferry.h>

enum { ROWS = 6, COLUMNS = 16 };

FERRY_KERNEL void accumulate(int rounds, const float (*weights)[ROWS][COLUMNS], float *out) {
    float sums[ROWS][COLUMNS] = {0};
    for (int round = 0; round < rounds; round++) {
        ferry_barrier();
        for (int row = 0; row < ROWS; row++)
            for (int column = 0; column < COLUMNS; column++)
                sums[row][column] += weights[round][row][column];
    }
    ferry_barrier();
    out[ferry_global_id(0)] = sums[rounds % ROWS][ferry_global_id(0) % COLUMNS];
}

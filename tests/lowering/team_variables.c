// Of a team's variables, only the one that its threads write is in shared memory.
// SHOW: --target sm_90
// CHECK: .reqntid 64, 1, 1
// CHECK-NOT: .local
// CHECK: .shared .align 16 .b8 team[256];
// CHECK-NOT: {{\.shared \.align|\.local}}
#include <omp.h>

void reverse(int offset, float *values) {
#pragma omp target teams
    {
        float copy[64];
        int start = offset + 64 * omp_get_team_num();
#pragma omp parallel num_threads(64)
        {
            int me = omp_get_thread_num();
            copy[me] = values[start + me];
#pragma omp barrier
            values[start + me] = copy[63 - me];
        }
    }
}

// The source of regions.o: mappings, a device variable, a reduction and teams with serial code.
#include <omp.h>
#include <stdio.h>

#pragma omp declare target
static int step = 2;
#pragma omp end declare target

int main(void) {
    int values[64], sum = 0, rows[4], on_host = 1;
#pragma omp target data map(alloc : values)
    {
#pragma omp target teams distribute parallel for reduction(+ : sum)
        for (int i = 0; i < 64; i++)
            sum += values[i] = step * i;
#pragma omp target teams distribute map(from : rows, on_host)
        for (int row = 0; row < 4; row++) {
            int own = 0;
#pragma omp parallel for reduction(+ : own)
            for (int i = 0; i < 16; i++)
                own += values[16 * row + i];
            rows[row] = own;
            if (row == 0)
                on_host = omp_is_initial_device();
        }
    }
    printf("all is %s\n", sum == 4032 && rows[3] == 1776 && !on_host ? "well" : "wrong");
}

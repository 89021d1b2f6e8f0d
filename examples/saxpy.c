// A first C kernel: y += a * x.
//
//     ferry run saxpy.c
#include <ferry.h>
#include <stdio.h>

enum { N = 1000000 };

FERRY_KERNEL void saxpy(float a, const float *x, float *y) {
    size_t i = ferry_global_id(0);
    y[i] += a * x[i];
}

int main(void) {
    static float values[N];
    for (int i = 0; i < N; i++)
        values[i] = (float)i;

    ferry_queue *q = ferry_queue_open(NULL);
    float *x = ferry_alloc(q, sizeof values), *y = ferry_alloc(q, sizeof values);
    ferry_copy(q, x, values, sizeof values);
    ferry_fill(q, y, &(float){1}, sizeof(float), N);
    ferry_launch(q, ferry_range(N), saxpy, 2.0F, x, y);
    ferry_copy(q, values, y, sizeof values);
    if (ferry_wait(q) != FERRY_OK) {
        fprintf(stderr, "%s\n", ferry_last_error());
        return 1;
    }

    int wrong = 0;
    for (int i = 0; i < N; i++)
        wrong += values[i] != 2.0F * (float)i + 1;
    printf("%d of %d wrong on %s\n", wrong, N, ferry_queue_device(q)->name);
    ferry_free(q, x);
    ferry_free(q, y);
    ferry_queue_close(q);
    return wrong != 0;
}

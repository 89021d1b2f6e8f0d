// The source of kernels.o: a struct as an argument, a device variable, groups, maths and printing.
#include <ferry.h>
#include <math.h>
#include <stdio.h>

typedef struct line {
    float slope;
    short offset;
} line;

FERRY_GLOBAL int total = 1;

FERRY_KERNEL void reverse(line through, const float *in, float *out) {
    FERRY_LOCAL float tile[8];
    size_t own = ferry_local_id(0);
    tile[own] = through.slope * sqrtf(in[own]) + (float)through.offset;
    ferry_barrier();
    out[own] = tile[7 - own];
    ferry_atomic_add(&total, 1, FERRY_RELAXED, FERRY_SCOPE_DEVICE);
}

FERRY_KERNEL void judge(const float *out) {
    printf("all is %s\n", total == 9 && out[0] == 17 && out[7] == 3 ? "well" : "wrong");
}

int main(void) {
    const float squares[8] = {0, 1, 4, 9, 16, 25, 36, 49};
    ferry_queue *q = ferry_queue_open(NULL);
    float *in = ferry_alloc(q, sizeof squares), *out = ferry_alloc(q, sizeof squares);
    ferry_copy(q, in, squares, sizeof squares);
    ferry_launch(q, ferry_with_groups(ferry_range(8), 8), reverse, (line){2, 3}, in, out);
    ferry_event_free(ferry_event_record(q));
    ferry_launch(q, ferry_range(1), judge, out);
    if (ferry_queue_close(q) == FERRY_OK)
        return 0;
    puts(ferry_last_error());
    return 1;
}

# shellcheck shell=bash
cat >twice.c <<'END'
#include <ferry.h>
FERRY_EXTERNAL int twice(int value) { return 2 * value; }
END
cat >main.c <<'END'
#include <assert.h>
#include <ferry.h>
FERRY_EXTERNAL int twice(int value);
FERRY_KERNEL void answer(void) { assert(twice(21) == 42); }
int main(void) {
    ferry_queue *q = ferry_queue_open(NULL);
    ferry_launch(q, ferry_range(1), answer);
    return ferry_wait(q);
}
END
slow ferry-cc -c main.c
slow ferry-cc -c twice.c -o kernels.o
commands 'gcc main.o'
slow ./a.out
commands libtwice.so
slow ./main

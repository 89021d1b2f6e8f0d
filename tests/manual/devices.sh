# shellcheck shell=bash
leave_out 'ferry selftest hip:0' "it needs an AMD GPU, and ferry.md's example runs the same on cpu"
leave_out "uses 'double'" 'it needs a GPU without double'

fragment 'bool done' lock.c <<'END'
FERRY_KERNEL void count(int *lock, int *total) {
@block
}
int main(void) {
    ferry_queue *q = ferry_queue_open(NULL);
    int *both = ferry_alloc_pinned(q, 2 * sizeof *both);
    both[0] = both[1] = 0;
    ferry_launch(q, ferry_with_groups(ferry_range(128), 64), count, both, both + 1);
    assert(ferry_wait(q) == FERRY_OK && both[1] == 128);
}
END

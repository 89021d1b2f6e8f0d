# shellcheck shell=bash
save 'void scale' scale.h

fragment 'void transpose' transpose.c <<'END'
@head
int main(void) {
    enum { n = 32 };
    ferry_queue *q = ferry_queue_open(NULL);
    float *in = ferry_alloc_pinned(q, 2 * n * n * sizeof *in), *out = in + n * n;
    for (int i = 0; i < n * n; i++)
        in[i] = i;
@tail
    assert(ferry_wait(q) == FERRY_OK && out[20 * n + 3] == 3 * n + 20);
}
END

fragment ferry_last_error scale.c <<'END'
#include "scale.h"
int main(void) {
    float values[] = {1, 2, 3};
    size_t bytes = sizeof values, count = 3;
    ferry_queue *q = ferry_queue_open(NULL);
    float *on_device = ferry_alloc_pinned(q, bytes);
@block
    assert(on_device[2] == 6);
}
END

# This runs on the test driver, and a queue of Ferry's lends the other library its stream.
take ferry_native_handle
program streams.c <<'END'
static void their_library_set_stream(void *stream) { assert(stream); }
int main(void) {
    ferry_queue *q = ferry_queue_open(NULL);
    void *theirs;
    ferry_native_handle(ferry_queue_open(NULL), FERRY_NATIVE_STREAM, &theirs);
@block
    assert(shared && ferry_queue_close(shared) == FERRY_OK);
}
END
slow prints "" "${checkout:?}/tests/vendors/on.sh" cuda sm_80 ferry run streams.c

#!/usr/bin/env bash
# cuda_family.sh EXERCISE: where the drivers of CUDA's shape have limits and habits of their own.
# shellcheck source=tests/driver/common.sh
. "$(dirname "$0")/../driver/common.sh"

exercise=$1
on() { "$(dirname "$0")/on.sh" "$@"; }

TEST_DRIVER_VERSION=11020 fails "that of CUDA 11.2, and Ferry needs that of 11.3" on cuda sm_70 "$exercise"
TEST_DRIVER_VERSION=11030 prints "all is well" on cuda sm_86 "$exercise"
TEST_DRIVER_VERSION=11080 prints "all is well" on cuda sm_89 "$exercise"
TEST_DRIVER_VERSION=12000 prints "all is well" on cuda sm_90 "$exercise"

for processor in gfx90c gfx1010 gfx1152; do
    prints "all is well" on hip $processor "$exercise"
done
fails "Test GPU 0 is gfx803, and Ferry compiles for" on hip gfx803 "$exercise"
TEST_DRIVER_FIRST=gfx941 prints "hip:0        Test GPU 1" on hip gfx90a ferry devices
output=$(on hip gfx1300 env -u FERRY_DEVICE ferry devices)
[[ $output != *" hip:0 "* ]] || die "a GPU without a target is offered: $output"

# All that LLVM lists from gfx9 on, with each kind of primitive.
cat >primitives.c <<'END'
#include <ferry.h>
#include <stdio.h>
FERRY_KERNEL void k(float *x) {
    ferry_barrier();
    printf("%f %d", ferry_broadcast(ferry_sub_group(), x[ferry_global_id(0)], 1), (int)ferry_clock());
}
END
ferry-cc -O2 -c primitives.c
processors=$(llc -mtriple=amdgcn -mcpu=help </dev/null 2>&1 | grep -oP '^  \Kgfx(9|1\d)\w\w(?= +- Select)' | paste -sd,)
[[ $processors == *gfx1153* ]] || die "LLVM lists $processors"
ferry show --target "$processors" --save images primitives.o >/dev/null

# The program's own choice of a context or a device outlasts Ferry's calls.
cat >guest.c <<'END'
#include <ferry.h>
#include <stdio.h>
#ifdef HIP
int hipSetDevice(int device), hipGetDevice(int *device);
static void choose(int device) { hipSetDevice(device < 0 ? 0 : device); }
static long chosen(void) { int device; return hipGetDevice(&device), device; }
#else
int cuDevicePrimaryCtxRetain(long *context, int device), cuCtxSetCurrent(long context), cuCtxGetCurrent(long *context);
static void choose(int device) {
    long context = 0;
    if (device >= 0) cuDevicePrimaryCtxRetain(&context, device);
    cuCtxSetCurrent(context);
}
static long chosen(void) { long context; return cuCtxGetCurrent(&context), context; }
#endif
FERRY_KERNEL void k(int *x) { *x = 1; }
#define STEP(call) if (!(call) || chosen() != own) return puts(#call), 1
int main(void) {
    for (int device = 0; device >= -1; device--) {
        choose(device);
        long own = chosen();
        ferry_queue *q;
        ferry_event *e;
        int *x, y;
        STEP(q = ferry_queue_open(NULL));
        STEP(x = ferry_alloc(q, 4));
        STEP(ferry_launch(q, ferry_range(1), k, x) == FERRY_OK);
        STEP(ferry_copy(q, &y, x, 4) == FERRY_OK);
        STEP(e = ferry_event_record(q));
        STEP((ferry_event_free(e), ferry_queue_close(q) == FERRY_OK));
    }
    puts("unchanged");
}
END
drivers=$prefix/tests/vendors
ferry-cc guest.c -L"$drivers/cuda" -l:libcuda.so.1 -o guest
prints unchanged on cuda sm_80 env FERRY_DEVICE=cuda:1 ./guest
ferry-cc -DHIP guest.c -L"$drivers" -l:libamdhip64.so.6 -o guest
prints unchanged on hip gfx90a env FERRY_DEVICE=hip:1 ./guest

# Only the check of a wrapped stream asks for its context, so a driver may lack that function.
mkdir lacking
LC_ALL=C sed s/cuStreamGetCtx/cuStreamGetXyz/g "$drivers/cuda/libcuda.so.1" >lacking/libcuda.so.1
LC_ALL=C sed s/hipStreamGetDevice/hipStreamGetXyzzyx/g "$drivers/libamdhip64.so.6" >lacking/libamdhip64.so.6
LD_LIBRARY_PATH=lacking FERRY_DEVICE=cuda TEST_DRIVER_TARGET=sm_80 prints "all is well" "$exercise"
LD_LIBRARY_PATH=lacking FERRY_DEVICE=hip TEST_DRIVER_TARGET=gfx90a prints "all is well" "$exercise"

# Hints reach the driver only for shared memory, and its refusal is no error.
cat >hints.cpp <<'END'
#include <cstdio>
#include <sycl/queue.hpp>
#include <sycl/usm.hpp>
int main() {
    sycl::queue q;
    char *shared = sycl::malloc_shared<char>(100, q), *own = sycl::malloc_device<char>(100, q), plain;
    for (char *memory : {own, &plain, (char *)nullptr, shared + 10, shared + 100})
        q.prefetch(memory, 1000);
    for (int advice : {0, 1 << 1, 1 << 2, 1 << 3 | 1 << 11, 1 << 7, 1 << 14, 1})
        q.mem_advise(shared, 100, advice), q.mem_advise(own, 100, advice);
    q.wait_and_throw();
    std::puts("done");
}
END
ferry-c++ -fsycl hints.cpp -o hints
hints="[prefetch 90 to 1]$(printf '[advice %s for %s]' 1 1 2 1 3 1 5 -1 4 -1 2 1 4 1 6 1 6 -1 4 -1)done"
prints "$hints" on cuda sm_80 env FERRY_DEVICE=cuda:1 ./hints
prints "$hints" on hip gfx90a env FERRY_DEVICE=hip:1 ./hints
TEST_DRIVER_FAILS=cuMemAdvise prints "to 0]done" on cuda sm_80 sh -c './hints 2>/dev/null'

# With two versions of HIP installed, Ferry takes the program's.
for own in 6 7; do
    mkdir $own
    cp "$drivers/libamdhip64.so.6" $own/libamdhip64.so.$own
    echo 'int unrelated;' | ferry-cc -shared -x c - -o $own/libamdhip64.so.$((own == 6 ? 7 : 6))
    ferry-cc -DHIP guest.c -L$own -l:libamdhip64.so.$own -o guest
    LD_LIBRARY_PATH=$own FERRY_DEVICE=hip prints unchanged ./guest
done

cat >amd.c <<'END'
#include <ferry.h>
#include <stdio.h>
static int paths(int n) { return n < 2 ? 1 : paths(n - 1) * paths(n - 2) + 1; }
FERRY_KERNEL void recurse(int *n) { *n = paths(*n); }
FERRY_KERNEL void add(float *x, double *y) {
    ferry_atomic_add(x + ferry_global_id(0), 1, FERRY_RELAXED, FERRY_SCOPE_DEVICE);
    ferry_atomic_add(y, 1, FERRY_RELAXED, FERRY_SCOPE_DEVICE);
}
int main(int argc, char **argv) {
    ferry_queue *q = ferry_queue_open("hip:0");
    float *own = ferry_alloc(q, 64);
    void *others[] = {ferry_alloc_pinned(q, 8), ferry_alloc_shared(q, 8), ferry_alloc(ferry_queue_open("hip:1"), 8)};
    if (argc > 1)
        ferry_launch(q, ferry_range(1), recurse, (int *)own);
    for (int i = 0; i < 3; i++)
        ferry_launch(q, ferry_range(1), add, own + i, others[i]);
    ferry_launch(q, ferry_range(1), add, others[0], (double *)own);
    return ferry_wait(q) ? puts(ferry_last_error()), 1 : 0;
}
END
ferry-cc -O2 amd.c -o amd
TEST_DRIVER_LOG=allocations prints "$(printf 'own other \n%.0s' 1 2 3)"$'\nother own' on hip gfx90a ./amd
FERRY_STACK_SIZE=15K on hip gfx90a ./amd recurse
FERRY_STACK_SIZE=32K fails "32768 more that FERRY_STACK_SIZE sets, but HIP gives at most 16384" on hip gfx90a ./amd recurse

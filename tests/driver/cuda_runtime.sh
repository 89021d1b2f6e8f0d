#!/usr/bin/env bash
# CUDA's runtime API under its own symbols and HIP's names, from C, and beside the other languages.
# shellcheck source=tests/driver/common.sh
source "$(dirname "$0")/common.sh"
root=$(dirname "$(dirname "$(command -v ferry)")")

# libferry defines all that the headers declare, and nothing under a vendor's name.
nm -D --defined-only --format=just-symbols "$root/lib/libferry.so.0" | sort >exported
if grep -E '^(_*cu|_*hip)' exported; then exit 1; fi
for flag in -UNOTHING -DCUDA_API_PER_THREAD_DEFAULT_STREAM; do
    ferry-cc -E -P $flag -include cuda/cuda_runtime.h -include cuda/cuda_profiler_api.h -x c /dev/null |
        sed 's/" *"//g' | grep -oP '__asm__\("\K\w+' | sort -u >declared
    prints ferry_cudaMemcpy cat declared
    if comm -23 declared exported | grep .; then exit 1; fi
done

cat >mixed.c <<'END'
#define HIP_API_PER_THREAD_DEFAULT_STREAM
#include <ferry.h>
#include <hip/hip_runtime.h>
#include <omp.h>
#define OK(call) if ((call) != hipSuccess) return printf("%s: %s\n", #call, ferry_last_error())
FERRY_KERNEL void triple(int *value) { *value *= 3; }
int main(void) {
    int *value, *far, *pinned, *mapped = omp_target_alloc(sizeof(int), 0);
    ferry_queue *queue;
    hipGraph_t graph;
    hipGraphExec_t executable;
    hipPointerAttribute_t found;
    OK(hipMalloc((void **)&value, sizeof *value));
    OK(hipHostMalloc((void **)&pinned, sizeof *pinned, hipHostMallocDefault));
    OK(hipMemsetD32(value, 400, 1));
    OK(ferry_cuda_queue(0, &queue));
    ferry_launch(queue, ferry_range(1), triple, value);
    OK(hipStreamSynchronize(0));
#pragma omp target is_device_ptr(value, mapped)
    *mapped = *value + 34;
    OK(hipPointerGetAttributes(&found, mapped));

    // Only a thread's own default stream can be captured.
    OK(hipStreamBeginCapture(0, hipStreamCaptureModeGlobal));
    OK(hipMemcpyDtoDAsync(value, mapped, sizeof *value, 0));
    OK(hipStreamEndCapture(hipStreamPerThread, &graph));
    OK(hipGraphInstantiateWithFlags(&executable, graph, 0));
    OK(hipGraphLaunch(executable, 0));

    // These two devices know nothing of each other.
    OK(hipSetDevice(1));
    OK(hipMalloc((void **)&far, sizeof *far));
    OK(hipMemcpyPeer(far, 1, value, 0, sizeof *far));
    OK(hipMemcpyDtoH(pinned, far, sizeof *far));
    printf("%d %d %s\n", *pinned, found.type == hipMemoryTypeDevice, hipGetErrorName(hipSetDevice(2)));
}
END
ferry-cc -O1 -fopenmp -Wall -Wextra -Werror mixed.c -o mixed
prints "1234 1 hipErrorInvalidDevice" env FERRY_DEVICE=check,cpu ./mixed
prints "there is no device 1" env FERRY_DEVICE=cpu sh -c './mixed || true'

echo 'int main(void) { return cudaIpcCloseMemHandle(0); }' >lacking.c
fails cudaIpcCloseMemHandle ferry-cc -include cuda/cuda.h lacking.c

# Host code may use OpenMP, and gets wrapped integers as it does from gcc. The declaration is CCCL's.
cat >host.cu <<'END'
#include <omp.h>
extern "C" __host__ __device__ void __assert_fail(const char *, const char *, unsigned, const char *) noexcept;
int main(int argc, char **) {
    int count = argc << 17, *squares = new int[count];
    for (int i = 0; i < count; i++)
        squares[i] = (int)((unsigned)i * (unsigned)i);
    asm volatile("" : : "r"(squares) : "memory");
    for (int i = 0; i < count; i++)
        if (squares[i] != i * i)
            return 1;
    return omp_get_max_threads() < 1;
}
END
ferry-c++ -O2 -fopenmp -DNDEBUG host.cu -o host
./host

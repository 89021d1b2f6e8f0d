// What the calls of CUDA's runtime API cost. Both nvcc and Ferry build this file.
#include "cuda_timing.h"

#include <string.h>

enum { BATCH = 100 };

__global__ void count_up(int *counter) {
    ++*counter;
}

static void launches(cudaStream_t stream) {
    int *counter, counted;
    cudaMalloc(&counter, sizeof *counter);
    cudaMemset(counter, 0, sizeof *counter);
    measure("launch_and_wait", CALLS, [&] {
        count_up<<<1, 1>>>(counter);
        cudaDeviceSynchronize();
    });
    measure("the_same_in_a_stream", CALLS, [&] {
        count_up<<<1, 1, 0, stream>>>(counter);
        cudaStreamSynchronize(stream);
    });
    measure("launch", CALLS, [&] { count_up<<<1, 1>>>(counter); });

    cudaGraph_t graph;
    cudaGraphExec_t executable;
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    for (int i = 0; i < BATCH; i++)
        count_up<<<1, 1, 0, stream>>>(counter);
    cudaStreamEndCapture(stream, &graph);
    cudaGraphInstantiate(&executable, graph);
    measure("graph_of_100", 10, [&] { cudaGraphLaunch(executable, stream); });
    cudaMemcpy(&counted, counter, sizeof counted, cudaMemcpyDeviceToHost);
    require(counted == ROUNDS * (3 * CALLS + 10 * BATCH), "counting");
}

static void copies(const char *size, size_t bytes, int count) {
    char *on_device, *pinned, name[64];
    char *pageable = (char *)malloc(bytes);
    cudaMalloc(&on_device, bytes);
    cudaMallocHost(&pinned, bytes);
    for (char *host : {pageable, pinned}) {
        const char *kind = host == pinned ? "pinned" : "pageable";
        char value = *kind + kind[1];
        memset(host, value, bytes);
        snprintf(name, sizeof name, "upload_%s_%s", size, kind);
        measure(name, count, [&] { cudaMemcpy(on_device, host, bytes, cudaMemcpyHostToDevice); });
        memset(host, 0, bytes);
        snprintf(name, sizeof name, "download_%s_%s", size, kind);
        measure(name, count, [&] { cudaMemcpy(host, on_device, bytes, cudaMemcpyDeviceToHost); });
        require((size_t)std::count(host, host + bytes, value) == bytes, name);
    }
    snprintf(name, sizeof name, "fill_%s", size);
    measure(name, count, [&] { cudaMemset(on_device, 1, bytes); });
    cudaFree(on_device);
    cudaFreeHost(pinned);
    free(pageable);
}

static void allocations(cudaStream_t stream) {
    void *memory;
    measure("allocate_1M", 20, [&] {
        cudaMalloc(&memory, 1 << 20);
        cudaFree(memory);
    });
    measure("allocate_1M_pinned", 4, [&] {
        cudaMallocHost(&memory, 1 << 20);
        cudaFreeHost(memory);
    });
    measure("allocate_1M_async", CALLS, [&] {
        cudaMallocAsync(&memory, 1 << 20, stream);
        cudaFreeAsync(memory, stream);
    });
}

static void events(cudaStream_t stream) {
    cudaEvent_t start, stop, untimed;
    float milliseconds;
    cudaEventCreate(&start);
    cudaEventCreate(&stop);
    cudaEventCreate(&untimed, cudaEventDisableTiming);
    measure("record_event", CALLS, [&] { cudaEventRecord(start, stream); });
    measure("time_with_events", CALLS, [&] {
        cudaEventRecord(start);
        cudaEventRecord(stop);
        cudaEventSynchronize(stop);
        cudaEventElapsedTime(&milliseconds, start, stop);
    });
    measure("order_by_event", CALLS, [&] {
        cudaEventRecord(untimed, stream);
        cudaStreamWaitEvent(cudaStreamPerThread, untimed);
    });
    measure("query_stream", CALLS, [&] { cudaStreamQuery(stream); });
}

int main(void) {
    cudaStream_t stream;
    cudaStreamCreate(&stream);
    launches(stream);
    copies("4", 4, CALLS);
    copies("256K", 256 << 10, 40);
    copies("4M", 4 << 20, 4);
    copies("64M", 64 << 20, 1);
    allocations(stream);
    events(stream);
}

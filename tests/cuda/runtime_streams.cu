// The runtime API's streams, events, host functions, pools and graphs.
#include "runtime_check.h"

#include <stdint.h>
#include <stdlib.h>

// A gate holds up a stream until the host opens it.
struct gate {
    bool is_open = false;

    explicit gate(cudaStream_t stream) {
        OK(cudaLaunchHostFunc(stream, wait, this));
    }
    void open() {
        __atomic_store_n(&is_open, true, __ATOMIC_SEQ_CST);
    }
    static void wait(void *own) {
        for (int i = 0; i < 20000 && !__atomic_load_n(&((gate *)own)->is_open, __ATOMIC_SEQ_CST);
             i++)
            usleep(100);
    }
};

static cudaStream_t first, second, apart;
static int *number, *other;

static void test_default_stream(void) {
    gate before(first);
    append_digit<<<1, 1, 0, first>>>(number, 1);
    append_digit<<<1, 1>>>(number, 2);
    append_digit<<<1, 1, 0, second>>>(number, 3);
    append_digit<<<1, 1, 0, cudaStreamLegacy>>>(number, 4);
    append_digit<<<1, 1, 0, cudaStreamPerThread>>>(number, 5);
    append_digit<<<1, 1, 0, apart>>>(other, 6);
    OK(cudaStreamSynchronize(apart));
    EXPECT(cudaErrorNotReady, cudaStreamQuery(second));
    EXPECT(cudaErrorNotReady, cudaStreamQuery(0));
    before.open();
    CHECK(take_number(number) == 12345 && take_number(other) == 6);
    OK(cudaStreamQuery(second));

    gate alone(first);
    EXPECT(cudaErrorNotReady, cudaStreamQuery(0));
    alone.open();
    OK(cudaStreamSynchronize(0));
    OK(cudaStreamQuery(first));
}

static void test_events(void) {
    cudaEvent_t start, stop, untimed;
    float milliseconds = -1;
    OK(cudaEventCreate(&start));
    OK(cudaEventCreate(&stop));
    OK(cudaEventCreate(&untimed, cudaEventDisableTiming));
    OK(cudaEventQuery(start));
    OK(cudaStreamWaitEvent(apart, start));
    EXPECT(cudaErrorInvalidResourceHandle, cudaEventElapsedTime(&milliseconds, start, stop));
    OK(cudaEventRecord(start, first));
    gate before(first);
    append_digit<<<1, 1, 0, first>>>(number, 1);
    OK(cudaEventRecord(untimed, first));
    OK(cudaStreamWaitEvent(apart, untimed));
    OK(cudaEventRecord(untimed, second)); // which does not change the wait
    append_digit<<<1, 1, 0, apart>>>(number, 2);
    OK(cudaEventRecord(stop, apart));
    EXPECT(cudaErrorNotReady, cudaEventQuery(stop));
    EXPECT(cudaErrorNotReady, cudaEventElapsedTime(&milliseconds, start, stop));
    before.open();
    OK(cudaEventSynchronize(stop));
    OK(cudaEventElapsedTime(&milliseconds, start, stop));
    CHECK(milliseconds > 0 && take_number(number) == 12);
    EXPECT(cudaErrorInvalidResourceHandle, cudaEventElapsedTime(&milliseconds, start, untimed));
    OK(cudaEventDestroy(start));
    OK(cudaEventDestroy(stop));
    OK(cudaEventDestroy(untimed));
}

static void append_nine(void *pointer) {
    *(int *)pointer = 10 * *(int *)pointer + 9;
}

// The stream is destroyed while it has work.
static void test_host_functions(void) {
    int *pinned;
    cudaStream_t brief;
    OK(cudaMallocHost(&pinned, sizeof *pinned));
    *pinned = 0;
    OK(cudaStreamCreate(&brief));
    append_digit<<<1, 1, 0, brief>>>(pinned, 1);
    OK(cudaLaunchHostFunc(brief, append_nine, pinned));
    append_digit<<<1, 1, 0, brief>>>(pinned, 2);
    OK(cudaStreamAddCallback(
        brief, [](cudaStream_t, cudaError_t, void *data) { append_nine(data); }, pinned, 0));
    OK(cudaStreamDestroy(brief));
    OK(cudaDeviceSynchronize());
    CHECK(*pinned == 1929);
    OK(cudaFreeHost(pinned));
}

static void *work_in_thread(void *result) {
    int *own;
    bool is_fine = !cudaMallocAsync(&own, sizeof *own, cudaStreamPerThread) &&
                   !cudaMemsetAsync(own, 0, sizeof *own, cudaStreamPerThread);
    for (int digit = 1; digit <= 6; digit++)
        append_digit<<<1, 1, 0, digit % 2 ? cudaStreamPerThread : 0>>>(own, digit);
    is_fine &= !cudaMemcpy(result, own, sizeof *own, cudaMemcpyDeviceToHost);
    return is_fine && !cudaFreeAsync(own, 0) && !cudaGetLastError() ? result : NULL;
}

static void test_threads(void) {
    pthread_t threads[4];
    int results[4];
    for (int i = 0; i < 4; i++)
        pthread_create(&threads[i], NULL, work_in_thread, &results[i]);
    for (int i = 0; i < 4; i++) {
        void *ended;
        pthread_join(threads[i], &ended);
        CHECK(ended && results[i] == 123456);
    }
}

// Memory that one stream has freed must not serve another while it is in use.
static void test_pools(void) {
    cudaMemPool_t pool;
    uint64_t used = 1;
    int *early, *late;
    OK(cudaDeviceSynchronize());
    OK(cudaDeviceGetDefaultMemPool(&pool, 0));
    OK(cudaMallocAsync(&early, sizeof *early, first));
    OK(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrUsedMemCurrent, &used));
    CHECK(used >= sizeof *early);
    OK(cudaMemsetAsync(early, 0, sizeof *early, first));
    gate before(first);
    append_digit<<<1, 1, 0, first>>>(early, 4);
    OK(cudaMemcpyAsync(number, early, sizeof *early, cudaMemcpyDeviceToDevice, first));
    OK(cudaFreeAsync(early, first));
    OK(cudaMallocAsync(&late, sizeof *late, apart));
    OK(cudaMemsetAsync(late, 1, sizeof *late, apart));
    OK(cudaFreeAsync(late, apart));
    before.open();
    CHECK(take_number(number) == 4);
    OK(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrUsedMemCurrent, &used));
    CHECK(used == 0);
}

static cudaGraph_t capture_digits(int digit) {
    cudaEvent_t event;
    cudaGraph_t graph = NULL;
    int *scratch;
    OK(cudaEventCreate(&event));
    OK(cudaStreamBeginCapture(first, cudaStreamCaptureModeGlobal));
    append_digit<<<1, 1, 0, first>>>(number, digit);
    OK(cudaEventRecord(event, first));
    OK(cudaStreamWaitEvent(apart, event));
    append_digit<<<1, 1, 0, apart>>>(number, 2);
    append_digit<<<1, 1, 0, first>>>(other, 3);
    OK(cudaEventRecord(event, apart));
    OK(cudaStreamWaitEvent(first, event));
    if (digit == 0) {
        OK(cudaMallocAsync(&scratch, sizeof *scratch, first));
        OK(cudaMemcpyAsync(scratch, other, sizeof *other, cudaMemcpyDefault, first));
        OK(cudaMemcpyAsync(number, scratch, sizeof *other, cudaMemcpyDefault, first));
        OK(cudaFreeAsync(scratch, first));
    }
    OK(cudaStreamEndCapture(first, &graph));
    OK(cudaEventDestroy(event));
    return graph;
}

static void test_capture(void) {
    cudaGraph_t graph = capture_digits(1), changed = capture_digits(5), longer = capture_digits(0);
    cudaGraphExec_t executable;
    cudaGraphExecUpdateResultInfo info;
    size_t count = 0;
    CHECK(take_number(number) == 0);
    OK(cudaGraphGetNodes(graph, NULL, &count));
    CHECK(count == 3);
    OK(cudaGraphGetEdges(graph, NULL, NULL, NULL, &count));
    CHECK(count == 2);
    OK(cudaGraphInstantiate(&executable, graph));
    OK(cudaGraphDestroy(graph));
    OK(cudaGraphLaunch(executable, apart));
    OK(cudaGraphLaunch(executable, second));
    OK(cudaGraphExecUpdate(executable, changed, &info));
    OK(cudaGraphLaunch(executable, 0));
    CHECK(take_number(number) == 121252 && take_number(other) == 333);
    EXPECT(cudaErrorGraphExecUpdateFailure, cudaGraphExecUpdate(executable, longer, &info));
    CHECK(info.result == cudaGraphExecUpdateErrorTopologyChanged);
    OK(cudaGraphExecDestroy(executable));
    OK(cudaGraphInstantiate(&executable, longer));
    OK(cudaGraphLaunch(executable, first));
    OK(cudaGraphLaunch(executable, first));
    OK(cudaGraphExecDestroy(executable));
    OK(cudaGraphDestroy(changed));
    OK(cudaGraphDestroy(longer));
    CHECK(take_number(number) == 33 && take_number(other) == 33);
}

static void test_bad_captures(void) {
    cudaGraph_t graph;
    cudaEvent_t event;
    cudaStreamCaptureStatus status;
    EXPECT(cudaErrorStreamCaptureUnsupported,
           cudaStreamBeginCapture(0, cudaStreamCaptureModeGlobal));
    EXPECT(cudaErrorIllegalState, cudaStreamEndCapture(first, &graph));
    OK(cudaStreamBeginCapture(first, cudaStreamCaptureModeGlobal));
    EXPECT(cudaErrorStreamCaptureUnsupported, cudaStreamSynchronize(first));
    OK(cudaStreamIsCapturing(first, &status));
    CHECK(status == cudaStreamCaptureStatusInvalidated);
    EXPECT(cudaErrorStreamCaptureInvalidated, cudaStreamEndCapture(first, &graph));

    OK(cudaStreamBeginCapture(first, cudaStreamCaptureModeGlobal));
    EXPECT(cudaErrorStreamCaptureImplicit, cudaMemsetAsync(number, 0, sizeof *number, 0));
    EXPECT(cudaErrorStreamCaptureInvalidated, cudaStreamEndCapture(first, &graph));

    OK(cudaEventCreate(&event));
    OK(cudaStreamBeginCapture(first, cudaStreamCaptureModeGlobal));
    OK(cudaEventRecord(event, first));
    OK(cudaStreamWaitEvent(apart, event));
    append_digit<<<1, 1, 0, apart>>>(number, 1);
    EXPECT(cudaErrorStreamCaptureUnjoined, cudaStreamEndCapture(first, &graph));
    OK(cudaEventDestroy(event));
    CHECK(take_number(number) == 0);
}

// The nodes are added in a random order, and edges then chain them by their digits.
static void test_nodes(unsigned seed) {
    enum { DIGITS = 6 };
    cudaGraph_t graph, outer;
    cudaGraphNode_t nodes[DIGITS] = {}, clear, child, copy, call;
    int digit, *pinned;
    void *arguments[] = {&number, &digit};
    cudaKernelNodeParams launch = {};
    launch.func = (void *)append_digit, launch.kernelParams = arguments;
    OK(cudaMallocHost(&pinned, sizeof *pinned));
    OK(cudaGraphCreate(&graph, 0));
    for (int added = 0; added < DIGITS;)
        if (!nodes[digit = rand_r(&seed) % DIGITS] && ++added)
            OK(cudaGraphAddKernelNode(&nodes[digit], graph, NULL, 0, &launch));
    OK(cudaGraphAddDependencies(graph, nodes, nodes + 1, NULL, DIGITS - 1));

    cudaMemsetParams fill = {number, 0, 7, sizeof *number, 1, 1};
    cudaHostNodeParams host = {append_nine, pinned};
    cudaGraphExec_t executable;
    OK(cudaGraphCreate(&outer, 0));
    OK(cudaGraphAddMemsetNode(&clear, outer, NULL, 0, &fill));
    OK(cudaGraphAddChildGraphNode(&child, outer, &clear, 1, graph));
    OK(cudaGraphAddMemcpyNode1D(&copy, outer, &child, 1, pinned, number, 4, cudaMemcpyDefault));
    OK(cudaGraphAddHostNode(&call, outer, &copy, 1, &host));
    OK(cudaGraphInstantiate(&executable, outer));
    OK(cudaGraphLaunch(executable, first));
    CHECK(take_number(number) == 7012345 && *pinned == 70123459);
    OK(cudaGraphExecDestroy(executable));

    OK(cudaGraphInstantiate(&executable, graph));
    digit = 8;
    OK(cudaGraphExecKernelNodeSetParams(executable, nodes[0], &launch));
    OK(cudaGraphNodeSetEnabled(executable, nodes[2], 0));
    OK(cudaGraphLaunch(executable, first));
    CHECK(take_number(number) == 81345);
    OK(cudaGraphKernelNodeGetParams(nodes[4], &launch));
    CHECK(launch.func == (void *)append_digit && *(int *)launch.kernelParams[1] == 4);
    OK(cudaGraphExecDestroy(executable));
    OK(cudaGraphAddDependencies(graph, nodes + DIGITS - 1, nodes, NULL, 1));
    EXPECT(cudaErrorInvalidValue, cudaGraphInstantiate(&executable, graph));
    OK(cudaGraphDestroy(graph));
    OK(cudaGraphDestroy(outer));
    OK(cudaFreeHost(pinned));
}

int main(void) {
    int least, greatest, priority;
    unsigned flags;
    number = new_number(), other = new_number();
    OK(cudaDeviceGetStreamPriorityRange(&least, &greatest));
    OK(cudaStreamCreate(&first));
    OK(cudaStreamCreate(&second));
    OK(cudaStreamCreateWithPriority(&apart, cudaStreamNonBlocking, -100));
    OK(cudaStreamGetPriority(apart, &priority));
    OK(cudaStreamGetFlags(apart, &flags));
    CHECK(priority == greatest && flags == cudaStreamNonBlocking);
    cudaStreamAttrValue given = {}, kept = {};
    given.accessPolicyWindow = {number, 0, 0.5f, cudaAccessPropertyNormal,
                                cudaAccessPropertyNormal};
    OK(cudaStreamSetAttribute(apart, cudaStreamAttributeAccessPolicyWindow, &given));
    OK(cudaStreamGetAttribute(apart, cudaStreamAttributeAccessPolicyWindow, &kept));
    CHECK(kept.accessPolicyWindow.hitRatio == 0.5f);

    // A driver may wait for the device to be idle when it loads a kernel.
    append_digit<<<1, 1>>>(number, 1);
    CHECK(take_number(number) == 1);

    test_default_stream();
    test_events();
    test_host_functions();
    test_threads();
    test_pools();
    test_capture();
    test_bad_captures();
    for (unsigned seed = 1; seed <= 4; seed++)
        test_nodes(seed);
    return failures != 0;
}

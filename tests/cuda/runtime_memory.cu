// The runtime API's devices, memory, copies, variables, kernels' attributes and errors.
#include "runtime_check.h"

#include <assert.h>
#include <cuda.h>
#include <stdint.h>
#include <stdlib.h>

__constant__ int table[4] = {1, 2, 3, 4};
__device__ int total = 7;
__device__ int *to_total = &total;

enum { THREADS = 64, LARGE_SHARED_BYTES = 60 << 10 };

// With a negative index, it fails its assertion.
__global__ void __launch_bounds__(2 * THREADS) add_table(char zero, int index) {
    extern __shared__ int staged[];
    __shared__ int fixed[8];
    assert(index >= 0);
    if (threadIdx.x != 0)
        return;
    for (int i = 0; i < 4; i++)
        fixed[i] = staged[index + i] = table[i];
    *to_total += staged[index + 1 + zero] + fixed[3 + zero];
}

static void test_devices(void) {
    int count = 0, ordinal = -1, value = 0;
    cudaDeviceProp properties;
    OK(cudaGetDeviceCount(&count));
    OK(cudaGetDevice(&ordinal));
    CHECK(count > 0 && ordinal == 0);
    EXPECT(cudaErrorInvalidDevice, cudaSetDevice(count));
    EXPECT(cudaErrorInvalidDevice, cudaGetDeviceProperties(&properties, -1));
    OK(cudaGetDeviceProperties(&properties, 0));
    CHECK(*properties.name && properties.warpSize == 32 && properties.major >= 7);
    OK(cudaDeviceGetAttribute(&value, cudaDevAttrMultiProcessorCount, 0));
    CHECK(value > 0 && value == properties.multiProcessorCount);
    OK(cudaDeviceCanAccessPeer(&value, 0, 0));
    CHECK(value == 0);
    size_t unused = 0, all = 0;
    OK(cudaMemGetInfo(&unused, &all));
    CHECK(unused > 0 && unused <= all && all == properties.totalGlobalMem);
    OK(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 128 << 20));
    OK(cudaDeviceGetLimit(&all, cudaLimitMallocHeapSize));
    CHECK(all == 128 << 20);
}

static void test_last_error(void) {
    int count;
    CHECK(cudaSetDevice(-1) == cudaErrorInvalidDevice);
    CHECK(cudaGetDeviceCount(&count) == cudaSuccess);
    CHECK(cudaPeekAtLastError() == cudaErrorInvalidDevice);
    pthread_t other;
    void *seen = &count;
    pthread_create(&other, NULL, [](void *) { return (void *)cudaGetLastError(); }, NULL);
    pthread_join(other, &seen);
    CHECK(!seen && cudaGetLastError() == cudaErrorInvalidDevice && !cudaGetLastError());
    CHECK(strcmp(cudaGetErrorName(cudaErrorAssert), "cudaErrorAssert") == 0);
    CHECK(strcmp(cudaGetErrorString(cudaErrorMemoryAllocation), "out of memory") == 0);
}

static cudaMemoryType type_of(const void *memory) {
    cudaPointerAttributes found = {};
    OK(cudaPointerGetAttributes(&found, memory));
    return found.type;
}

static void test_allocations(void) {
    int on_stack = 0, *on_device = &on_stack, *pinned, *managed, *mapped;
    OK(cudaMalloc(&on_device, 0));
    CHECK(!on_device);
    EXPECT(cudaErrorMemoryAllocation, cudaMalloc(&on_device, (size_t)1 << 50));
    OK(cudaMalloc(&on_device, 64));
    OK(cudaHostAlloc(&pinned, 64, cudaHostAllocMapped));
    OK(cudaMallocManaged(&managed, 64));
    CHECK((uintptr_t)on_device % 256 == 0);
    CHECK(type_of(on_device + 1) == cudaMemoryTypeDevice && type_of(pinned) == cudaMemoryTypeHost);
    CHECK(type_of(managed) == cudaMemoryTypeManaged);
    CHECK(type_of(&on_stack) == cudaMemoryTypeUnregistered);
    OK(cudaHostGetDevicePointer(&mapped, pinned, 0));
    *pinned = 1, *managed = 2;
    cudaMemLocation there = {cudaMemLocationTypeDevice, 0}, here = {cudaMemLocationTypeHost, 0};
    OK(cudaMemAdvise(managed, 64, cudaMemAdviseSetPreferredLocation, there));
    OK(cudaMemPrefetchAsync(managed, 64, there, 0));
    append_digit<<<1, 1>>>(mapped, 3);
    append_digit<<<1, 1>>>(managed, 4);
    OK(cudaMemPrefetchAsync(managed, 64, here, 0));
    EXPECT(cudaErrorInvalidValue, cudaFree(on_device + 1));
    EXPECT(cudaErrorInvalidValue, cudaFree(pinned));
    EXPECT(cudaErrorInvalidValue, cudaFreeHost(on_device));
    OK(cudaFree(on_device)); // which waits for the device
    CHECK(*pinned == 13);
    OK(cudaDeviceSynchronize());
    CHECK(*managed == 24);
    EXPECT(cudaErrorInvalidValue, cudaFree(on_device));
    OK(cudaFreeHost(pinned));
    OK(cudaFree(managed));
    OK(cudaFree(NULL));
}

static void test_registered(void) {
    int *memory = (int *)aligned_alloc(4096, 4096), *mapped;
    OK(cudaHostRegister(memory, 4096, cudaHostRegisterMapped));
    EXPECT(cudaErrorHostMemoryAlreadyRegistered, cudaHostRegister(memory, 4096, 0));
    CHECK(type_of(memory + 5) == cudaMemoryTypeHost);
    memory[5] = 6;
    if (cudaHostGetDevicePointer(&mapped, memory + 5, 0) == cudaErrorNotSupported) {
        cudaGetLastError();
    } else {
        append_digit<<<1, 1>>>(mapped, 7);
        OK(cudaDeviceSynchronize());
        CHECK(memory[5] == 67);
    }
    OK(cudaHostUnregister(memory));
    EXPECT(cudaErrorHostMemoryNotRegistered, cudaHostUnregister(memory));
    free(memory);
}

static void test_copies(void) {
    int value = 5, *first = new_number(), *second = new_number();
    OK(cudaMemcpyAsync(first, &value, sizeof value, cudaMemcpyHostToDevice));
    value = 9; // pageable memory has been read by now
    OK(cudaMemcpy(second, first, sizeof value, cudaMemcpyDeviceToDevice));
    OK(cudaMemcpyAsync(&value, second, sizeof value, cudaMemcpyDefault));
    CHECK(value == 5);
    OK(cudaMemcpy(NULL, NULL, 0, cudaMemcpyHostToDevice));
    EXPECT(cudaErrorInvalidValue, cudaMemcpy(NULL, &value, sizeof value, cudaMemcpyHostToDevice));
    EXPECT(cudaErrorInvalidValue, cudaMemset(first, 0, 8 << 20));
    // NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange): the mistake that is tested
    EXPECT(cudaErrorInvalidMemcpyDirection, cudaMemcpy(first, &value, 4, (cudaMemcpyKind)7));
    EXPECT(cudaErrorInvalidPitchValue, cudaMemcpy2D(first, 1, &value, 2, 2, 2, cudaMemcpyDefault));
    OK(cudaFree(first));
    OK(cudaFree(second));
}

// Random boxes are filled and copied, on the device and in a model on the host.
static void test_boxes(void) {
    enum { SIDE = 6 };
    unsigned char model[SIDE][SIDE][SIDE], source[SIDE][SIDE][SIDE], result[SIDE][SIDE][SIDE];
    cudaExtent whole = make_cudaExtent(SIDE, SIDE, SIDE);
    cudaPitchedPtr memory;
    OK(cudaMalloc3D(&memory, whole));
    OK(cudaMemset3D(memory, 0x101, whole));
    memset(model, 1, sizeof model);
    unsigned seed = 1;
    for (unsigned i = 0; i < SIDE * SIDE * SIDE; i++)
        ((unsigned char *)source)[i] = (unsigned char)i;
    for (int round = 0; round < 24; round++) {
        size_t size[3], to[3], from[3];
        for (int d = 0; d < 3; d++) {
            size[d] = 1 + rand_r(&seed) % SIDE;
            to[d] = rand_r(&seed) % (SIDE - size[d] + 1);
            from[d] = rand_r(&seed) % (SIDE - size[d] + 1);
        }
        cudaMemcpy3DParms copy = {};
        copy.srcPtr = make_cudaPitchedPtr(source, SIDE, SIDE, SIDE), copy.dstPtr = memory;
        copy.srcPos = make_cudaPos(from[0], from[1], from[2]);
        copy.dstPos = make_cudaPos(to[0], to[1], to[2]);
        copy.extent = make_cudaExtent(size[0], size[1], size[2]);
        copy.kind = cudaMemcpyHostToDevice;
        cudaPitchedPtr corner = memory;
        corner.ptr = (char *)memory.ptr + (to[2] * SIDE + to[1]) * memory.pitch + to[0];
        OK(round % 2 ? cudaMemcpy3D(&copy) : cudaMemset3DAsync(corner, round, copy.extent));
        for (size_t i = 0; i < size[0] * size[1] * size[2]; i++) {
            size_t x = i % size[0], y = i / size[0] % size[1], z = i / size[0] / size[1];
            model[to[2] + z][to[1] + y][to[0] + x] =
                round % 2 ? source[from[2] + z][from[1] + y][from[0] + x] : (unsigned char)round;
        }
        OK(cudaMemcpy2D(result, SIDE, memory.ptr, memory.pitch, SIDE, (size_t)SIDE * SIDE,
                        cudaMemcpyDeviceToHost));
        CHECK(memcmp(result, model, sizeof model) == 0);
    }
    OK(cudaFree(memory.ptr));
}

static int read_total(void) {
    int value = -1;
    OK(cudaMemcpyFromSymbol(&value, total, sizeof value));
    return value;
}

static void test_symbols(void) {
    int value = 20;
    size_t bytes = 0;
    void *address;
    OK(cudaGetSymbolSize(&bytes, table));
    CHECK(bytes == 4 * sizeof(int) && read_total() == 7);
    OK(cudaMemcpyToSymbol(table, &value, sizeof value, sizeof value));
    EXPECT(cudaErrorInvalidValue, cudaMemcpyToSymbol(table, &value, sizeof value, bytes));
    EXPECT(cudaErrorInvalidSymbol, cudaMemcpyToSymbol(value, &value, sizeof value));
    add_table<<<1, THREADS, 16>>>(0, 0);
    CHECK(read_total() == 7 + 20 + 4);
    OK(cudaGetSymbolAddress(&address, total));
    OK(cudaMemset(address, 0, sizeof value));
    CHECK(read_total() == 0);
}

static void test_kernels(void) {
    cudaDeviceProp device;
    cudaFuncAttributes found;
    OK(cudaGetDeviceProperties(&device, 0));
    OK(cudaFuncGetAttributes(&found, add_table));
    CHECK(found.maxThreadsPerBlock == 2 * THREADS && found.ptxVersion >= 70);
    CHECK(found.ptxVersion <= 10 * device.major + device.minor);
    CHECK(found.sharedSizeBytes >= 16 && found.sharedSizeBytes <= 64);
    char zero = 0;
    int index = 0, blocks = 0, threads = 0, fewest = 0;
    void *arguments[] = {&zero, &index};
    CHECK(cudaLaunchKernel(add_table, 0, 1, arguments) && cudaGetLastError());
    CHECK(cudaLaunchKernel(add_table, 1, 2048, arguments) && cudaGetLastError());
    CHECK(cudaLaunchKernel(add_table, 1, 4 * THREADS, arguments) && cudaGetLastError());
    CHECK(cudaLaunchKernel((void *)read_total, 1, 1, arguments) && cudaGetLastError());
    if (device.sharedMemPerBlockOptin > LARGE_SHARED_BYTES + 1024) {
        OK(cudaFuncSetAttribute(add_table, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                LARGE_SHARED_BYTES));
        index = LARGE_SHARED_BYTES / sizeof(int) - 4;
        OK(cudaLaunchKernel(add_table, 1, THREADS, arguments, LARGE_SHARED_BYTES));
        CHECK(read_total() == 24);
    }
    OK(cudaOccupancyMaxPotentialBlockSize(&fewest, &threads, add_table, 16, THREADS));
    OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, add_table, THREADS, 16));
    CHECK(threads == THREADS && blocks > 0 && fewest == blocks * device.multiProcessorCount);
    index = 0;
    if (device.cooperativeLaunch) {
        OK(cudaLaunchCooperativeKernel(add_table, 1, THREADS, arguments, 16));
        EXPECT(cudaErrorCooperativeLaunchTooLarge,
               cudaLaunchCooperativeKernel(add_table, fewest + 1, THREADS, arguments, 16));
    }
}

static void test_reset(void) {
    int *number = new_number();
    OK(cudaDeviceReset());
    CHECK(type_of(number) == cudaMemoryTypeUnregistered);
    number = new_number();
    append_digit<<<1, 1>>>(number, 8);
    CHECK(take_number(number) == 8);
    add_table<<<1, THREADS, 16>>>(0, 0);
    CHECK(read_total() == 7 + 2 + 4);
}

// This comes last, since the error sticks.
static void test_fault(void) {
    void *memory;
    add_table<<<1, THREADS, 16>>>(0, -1);
    CHECK(cudaDeviceSynchronize() == cudaErrorAssert);
    CHECK(cudaGetLastError() == cudaErrorAssert);
    CHECK(cudaMalloc(&memory, 4) == cudaErrorAssert);
    CHECK(cudaStreamSynchronize(0) == cudaErrorAssert);
}

int main(void) {
    test_devices();
    test_last_error();
    test_allocations();
    test_registered();
    test_copies();
    test_boxes();
    test_symbols();
    test_kernels();
    test_reset();
    test_fault();
    return failures != 0;
}

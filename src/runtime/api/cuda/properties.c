// A device's attributes and properties. NVIDIA's driver gives its own. For other devices they
// follow from what the core knows, or are what a program may safely assume.
#include "runtime/api/cuda/kernels.h"
#include "runtime/devices/common/driver_calls.h"

#include <stdio.h>
#include <string.h>

// This marks a feature for which Ferry has no functions, so that it is 0 on every device.
enum { LACKING = -1 };

// Other vendors' devices have this compute capability, or any higher one that the program asks for.
enum { LEAST_CAPABILITY = 75 };

typedef struct field {
    uint16_t offset, size; // in cudaDeviceProp
    int usual;             // the value, unless derive() has one
} field;

#define FIELD(name, attribute, usual) \
    [cudaDevAttr##                    \
        attribute] = {offsetof(cudaDeviceProp, name), sizeof((cudaDeviceProp){0}.name), usual}

static const field fields[] = {
    FIELD(maxThreadsPerBlock, MaxThreadsPerBlock, 0),
    FIELD(maxThreadsDim[0], MaxBlockDimX, 0),
    FIELD(maxThreadsDim[1], MaxBlockDimY, 0),
    FIELD(maxThreadsDim[2], MaxBlockDimZ, 0),
    FIELD(maxGridSize[0], MaxGridDimX, INT32_MAX),
    FIELD(maxGridSize[1], MaxGridDimY, UINT16_MAX),
    FIELD(maxGridSize[2], MaxGridDimZ, UINT16_MAX),
    FIELD(sharedMemPerBlock, MaxSharedMemoryPerBlock, 0),
    FIELD(sharedMemPerBlockOptin, MaxSharedMemoryPerBlockOptin, 0),
    FIELD(sharedMemPerMultiprocessor, MaxSharedMemoryPerMultiprocessor, 0),
    FIELD(reservedSharedMemPerBlock, ReservedSharedMemoryPerBlock, 0),
    FIELD(totalConstMem, TotalConstantMemory, 65536),
    FIELD(memPitch, MaxPitch, INT32_MAX),
    FIELD(textureAlignment, TextureAlignment, 512),
    FIELD(texturePitchAlignment, TexturePitchAlignment, 32),
    FIELD(surfaceAlignment, SurfaceAlignment, 512),
    FIELD(major, ComputeCapabilityMajor, 0),
    FIELD(minor, ComputeCapabilityMinor, 0),
    FIELD(multiProcessorCount, MultiProcessorCount, 0),
    FIELD(warpSize, WarpSize, WARP_SIZE),
    FIELD(regsPerBlock, MaxRegistersPerBlock, 65536),
    FIELD(regsPerMultiprocessor, MaxRegistersPerMultiprocessor, 65536),
    FIELD(maxThreadsPerMultiProcessor, MaxThreadsPerMultiProcessor, 0),
    FIELD(maxBlocksPerMultiProcessor, MaxBlocksPerMultiprocessor, BLOCKS_PER_UNIT),
    FIELD(clockRate, ClockRate, 0),
    FIELD(memoryClockRate, MemoryClockRate, 0),
    FIELD(memoryBusWidth, GlobalMemoryBusWidth, 0),
    FIELD(l2CacheSize, L2CacheSize, 0),
    FIELD(singleToDoublePrecisionPerfRatio, SingleToDoublePrecisionPerfRatio, 2),
    FIELD(maxTexture1D, MaxTexture1DWidth, 131072),
    FIELD(maxTexture1DLinear, MaxTexture1DLinearWidth, 1 << 28),
    FIELD(maxTexture2D[0], MaxTexture2DWidth, 131072),
    FIELD(maxTexture2D[1], MaxTexture2DHeight, 65536),
    FIELD(maxTexture2DLinear[0], MaxTexture2DLinearWidth, 131072),
    FIELD(maxTexture2DLinear[1], MaxTexture2DLinearHeight, 65000),
    FIELD(maxTexture2DLinear[2], MaxTexture2DLinearPitch, 2097120),
    FIELD(maxTexture3D[0], MaxTexture3DWidth, 16384),
    FIELD(maxTexture3D[1], MaxTexture3DHeight, 16384),
    FIELD(maxTexture3D[2], MaxTexture3DDepth, 16384),
    FIELD(maxTexture1DLayered[0], MaxTexture1DLayeredWidth, 32768),
    FIELD(maxTexture1DLayered[1], MaxTexture1DLayeredLayers, 2048),
    FIELD(maxTexture2DLayered[0], MaxTexture2DLayeredWidth, 32768),
    FIELD(maxTexture2DLayered[1], MaxTexture2DLayeredHeight, 32768),
    FIELD(maxTexture2DLayered[2], MaxTexture2DLayeredLayers, 2048),
    FIELD(maxSurface1D, MaxSurface1DWidth, 32768),
    FIELD(maxSurface2D[0], MaxSurface2DWidth, 131072),
    FIELD(maxSurface2D[1], MaxSurface2DHeight, 65536),
    FIELD(maxSurface3D[0], MaxSurface3DWidth, 16384),
    FIELD(maxSurface3D[1], MaxSurface3DHeight, 16384),
    FIELD(maxSurface3D[2], MaxSurface3DDepth, 16384),
    FIELD(pciBusID, PciBusId, 0),
    FIELD(pciDeviceID, PciDeviceId, 0),
    FIELD(pciDomainID, PciDomainId, 0),
    FIELD(isMultiGpuBoard, IsMultiGpuBoard, 0),
    FIELD(multiGpuBoardGroupID, MultiGpuBoardGroupID, 0),
    FIELD(computeMode, ComputeMode, 0),
    FIELD(integrated, Integrated, 0),
    FIELD(tccDriver, TccDriver, 0),
    FIELD(ECCEnabled, EccEnabled, 0),
    FIELD(kernelExecTimeoutEnabled, KernelExecTimeout, 0),
    FIELD(deviceOverlap, GpuOverlap, 1),
    FIELD(asyncEngineCount, AsyncEngineCount, 1),
    FIELD(concurrentKernels, ConcurrentKernels, 1),
    FIELD(streamPrioritiesSupported, StreamPrioritiesSupported, 0),
    FIELD(computePreemptionSupported, ComputePreemptionSupported, 0),
    FIELD(cooperativeLaunch, CooperativeLaunch, 0),
    FIELD(globalL1CacheSupported, GlobalL1CacheSupported, 1),
    FIELD(localL1CacheSupported, LocalL1CacheSupported, 1),
    FIELD(unifiedAddressing, UnifiedAddressing, 1),
    FIELD(canMapHostMemory, CanMapHostMemory, 1),
    FIELD(managedMemory, ManagedMemory, 1),
    FIELD(concurrentManagedAccess, ConcurrentManagedAccess, 0),
    FIELD(directManagedMemAccessFromHost, DirectManagedMemAccessFromHost, 0),
    FIELD(pageableMemoryAccess, PageableMemoryAccess, 0),
    FIELD(pageableMemoryAccessUsesHostPageTables, PageableMemoryAccessUsesHostPageTables, 0),
    FIELD(hostNativeAtomicSupported, HostNativeAtomicSupported, 0),
    FIELD(hostRegisterSupported, HostRegisterSupported, 1),
    FIELD(canUseHostPointerForRegisteredMem, CanUseHostPointerForRegisteredMem, 0),
    FIELD(memoryPoolsSupported, MemoryPoolsSupported, 1),
    FIELD(persistingL2CacheMaxSize, MaxPersistingL2CacheSize, LACKING),
    FIELD(accessPolicyMaxWindowSize, MaxAccessPolicyWindowSize, LACKING),
    FIELD(cooperativeMultiDeviceLaunch, CooperativeMultiDeviceLaunch, LACKING),
    FIELD(clusterLaunch, ClusterLaunch, LACKING),
    FIELD(memoryPoolSupportedHandleTypes, MemoryPoolSupportedHandleTypes, LACKING),
    FIELD(ipcEventSupported, IpcEventSupport, LACKING),
};

static uint64_t derive(const context *owner, cudaDeviceAttr attribute) {
    device *target = owner->device;
    bool is_built_in = target->back_end->is_built_in;
    switch (attribute) {
    case cudaDevAttrMaxThreadsPerBlock:
    case cudaDevAttrMaxBlockDimX:
    case cudaDevAttrMaxBlockDimY:
        return target->info.max_group_size;
    case cudaDevAttrMaxBlockDimZ:
        return smaller(target->max_group_depth, target->info.max_group_size);
    case cudaDevAttrMaxSharedMemoryPerBlock:
    case cudaDevAttrMaxSharedMemoryPerBlockOptin:
    case cudaDevAttrMaxSharedMemoryPerMultiprocessor:
        return target->info.local_memory_bytes;
    case cudaDevAttrComputeCapabilityMajor:
        return larger(kernels_capability(), LEAST_CAPABILITY) / 10;
    case cudaDevAttrComputeCapabilityMinor:
        return larger(kernels_capability(), LEAST_CAPABILITY) % 10;
    case cudaDevAttrMultiProcessorCount:
        return target->info.compute_units;
    case cudaDevAttrMaxThreadsPerMultiProcessor:
        return threads_per_unit(owner->device);
    case cudaDevAttrClockRate:
        return 1000 * device_read_property(target, PROPERTY_CLOCK_MEGAHERTZ);
    case cudaDevAttrMemoryClockRate:
        return 1000 * device_read_property(target, PROPERTY_MEMORY_MEGAHERTZ);
    case cudaDevAttrGlobalMemoryBusWidth:
        return device_read_property(target, PROPERTY_BUS_BITS);
    case cudaDevAttrL2CacheSize:
        return device_read_property(target, PROPERTY_CACHE_BYTES);
    case cudaDevAttrEccEnabled:
        return device_read_property(target, PROPERTY_CORRECTS_ERRORS);
    case cudaDevAttrStreamPrioritiesSupported:
        return owner->extras->greatest_priority != NULL;
    case cudaDevAttrCooperativeLaunch:
        return can_cooperate(owner->device);
    case cudaDevAttrPageableMemoryAccess:
        return reaches_all_memory(target);
    case cudaDevAttrConcurrentManagedAccess:
    case cudaDevAttrDirectManagedMemAccessFromHost:
    case cudaDevAttrHostNativeAtomicSupported:
    case cudaDevAttrCanUseHostPointerForRegisteredMem:
        return is_built_in;
    default:
        return (uint64_t)fields[attribute].usual;
    }
}

static int read_attribute(const context *owner, cudaDeviceAttr attribute) {
    int value = 0;
    if (fields[attribute].usual == LACKING)
        return value;
    driver_call_begin(owner->device);
    bool is_read = owner->extras->read_attribute &&
                   owner->extras->read_attribute(owner->device, (int)attribute, &value);
    driver_call_end(owner->device, FERRY_OK);
    return is_read ? value : (int)smaller(derive(owner, attribute), INT32_MAX);
}

cudaError_t cudaDeviceGetAttribute(int *value, cudaDeviceAttr attribute, int ordinal) {
    context *owner;
    CUDA_TRY(context_at(ordinal, &owner));
    REQUIRE(value && attribute < LENGTH(fields) && fields[attribute].size);
    *value = read_attribute(owner, attribute);
    return cudaSuccess;
}

// The identifier tells apart the devices of one machine.
static void identify(const device *target, cudaDeviceProp *properties) {
    char text[sizeof target->name + sizeof target->id + 32];
    snprintf(text, sizeof text, "%s %s %d:%d", target->name, target->id, properties->pciDomainID,
             properties->pciBusID);
    digest hash = digest_of(text_span(text));
    memcpy(&properties->uuid, &hash, sizeof properties->uuid);
    snprintf(properties->name, sizeof properties->name, "%s", target->name);
    snprintf(properties->gcnArchName, sizeof properties->gcnArchName, "%s", target->target);
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp *properties, int ordinal) {
    context *owner;
    REQUIRE(properties);
    CUDA_TRY(context_at(ordinal, &owner));
    *properties = (cudaDeviceProp){.totalGlobalMem = owner->device->info.memory_bytes};
    for (unsigned i = cudaDevAttrMaxThreadsPerBlock; i < LENGTH(fields); i++) {
        void *member = (uint8_t *)properties + fields[i].offset;
        if (fields[i].size == sizeof(size_t))
            *(size_t *)member = (size_t)read_attribute(owner, i);
        else if (fields[i].size)
            *(int *)member = read_attribute(owner, i);
    }
    properties->maxSharedMemoryPerMultiProcessor = properties->sharedMemPerMultiprocessor;
    properties->clockInstructionRate = properties->clockRate;
    identify(owner->device, properties);
    return cudaSuccess;
}

cudaError_t cudaDeviceGetPCIBusId(char *text, int length, int ordinal) {
    context *owner;
    REQUIRE(text && length > 0);
    CUDA_TRY(context_at(ordinal, &owner));
    snprintf(text, (size_t)length, "%04X:%02X:%02X.0",
             (unsigned)read_attribute(owner, cudaDevAttrPciDomainId),
             (unsigned)read_attribute(owner, cudaDevAttrPciBusId),
             (unsigned)read_attribute(owner, cudaDevAttrPciDeviceId));
    return cudaSuccess;
}

// The best device has the wanted name, capability and memory, or else as many of them as any.
cudaError_t cudaChooseDevice(int *ordinal, const cudaDeviceProp *wanted) {
    int count, best = -1;
    REQUIRE(ordinal && wanted);
    CUDA_TRY(contexts_count(&count));
    for (int i = 0; i < count; i++) {
        cudaDeviceProp found;
        CUDA_TRY(cudaGetDeviceProperties(&found, i));
        int score = (strncmp(found.name, wanted->name, sizeof found.name) == 0) +
                    (10 * found.major + found.minor >= 10 * wanted->major + wanted->minor) +
                    (found.totalGlobalMem >= wanted->totalGlobalMem);
        if (score > best) {
            best = score;
            *ordinal = i;
        }
    }
    return cudaSuccess;
}

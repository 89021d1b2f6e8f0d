// Textures, surfaces and arrays. This also builds with nvcc, whose texture units are the reference,
// and goes on after a failure so that one run shows all differences.
#include <math.h>
#include <stdio.h>
#include <string.h>

static int failures;

static void check_at(bool holds, const char *text, int line) {
    if (!holds)
        fprintf(stderr, "line %d: failed: %s\n", line, text);
    failures += !holds;
}
#define CHECK(...) check_at((__VA_ARGS__), #__VA_ARGS__, __LINE__)
#define OK(...) CHECK((__VA_ARGS__) == cudaSuccess)

enum { ROOM = 64 };
static float *results;

// Runs a kernel with one thread, and compares what it leaves in `results`.
template <class Kernel, size_t Count>
static void expect(int line, Kernel kernel, cudaTextureObject_t handle,
                   const float (&wanted)[Count]) {
    kernel<<<1, 1>>>(handle, results);
    OK(cudaDeviceSynchronize());
    for (size_t i = 0; i < Count; i++) {
        if (fabsf(results[i] - wanted[i]) <= 1e-4F)
            continue;
        fprintf(stderr, "line %d: result %zu is %g, not %g\n", line, i, results[i], wanted[i]);
        failures++;
    }
    OK(cudaDestroyTextureObject(handle));
}
#define EXPECT(kernel, handle, ...) expect(__LINE__, kernel, handle, {__VA_ARGS__})

static cudaTextureDesc sampling(cudaTextureAddressMode x, cudaTextureAddressMode y, bool is_linear,
                                bool is_normalized) {
    cudaTextureDesc how = {};
    how.addressMode[0] = x;
    how.addressMode[1] = how.addressMode[2] = y;
    how.filterMode = is_linear ? cudaFilterModeLinear : cudaFilterModePoint;
    how.normalizedCoords = is_normalized;
    how.borderColor[0] = -8;
    return how;
}

static cudaResourceDesc resource_of(cudaArray_t array) {
    cudaResourceDesc resource = {};
    resource.resType = cudaResourceTypeArray;
    resource.res.array.array = array;
    return resource;
}

static cudaTextureObject_t texture_of(const cudaResourceDesc &resource,
                                      const cudaTextureDesc &how) {
    cudaTextureObject_t made = 0;
    OK(cudaCreateTextureObject(&made, &resource, &how, NULL));
    return made;
}

// Each float is its own index.
static cudaArray_t numbered_array(size_t width, size_t height, size_t depth, unsigned flags) {
    float numbers[ROOM];
    for (int i = 0; i < ROOM; i++)
        numbers[i] = (float)i;
    const cudaChannelFormatDesc texel = cudaCreateChannelDesc<float>();
    cudaMemcpy3DParms copy = {};
    OK(cudaMalloc3DArray(&copy.dstArray, &texel, make_cudaExtent(width, height, depth), flags));
    copy.extent = make_cudaExtent(width, height ? height : 1, depth ? depth : 1);
    copy.srcPtr = make_cudaPitchedPtr(numbers, width * sizeof(float), width, copy.extent.height);
    copy.kind = cudaMemcpyHostToDevice;
    OK(cudaMemcpy3D(&copy));
    return copy.dstArray;
}

template <class Texel> static __device__ float first_of(Texel texel) {
    return (float)texel.x;
}
static __device__ float first_of(float texel) {
    return texel;
}

template <class Texel> static __global__ void fetch(cudaTextureObject_t texture, float *out) {
    for (int x = -1; x < 4; x++)
        *out++ = first_of(tex1Dfetch<Texel>(texture, x));
}

static __global__ void fetch_channels(cudaTextureObject_t texture, float *out) {
    float4 texel;
    tex1Dfetch(&texel, texture, 0);
    memcpy(out, &texel, sizeof texel);
}

static void test_linear_memory() {
    const unsigned short stored[] = {0x3c00, 0xc000, 0x0001, 0x8000, 0x7fff, 0x00ff};
    cudaResourceDesc resource = {};
    resource.resType = cudaResourceTypeLinear;
    OK(cudaMalloc(&resource.res.linear.devPtr, sizeof stored));
    OK(cudaMemcpy(resource.res.linear.devPtr, stored, sizeof stored, cudaMemcpyHostToDevice));
    const auto as = [&](cudaChannelFormatDesc texel, size_t bytes, bool is_normalized) {
        cudaTextureDesc how = {};
        how.readMode = is_normalized ? cudaReadModeNormalizedFloat : cudaReadModeElementType;
        resource.res.linear.desc = texel;
        resource.res.linear.sizeInBytes = bytes;
        return texture_of(resource, how);
    };
    EXPECT(fetch<short2>, as(cudaCreateChannelDesc<short2>(), 12, false), 0, 0x3c00, 1, 0x7fff, 0);
    EXPECT(fetch<int1>, as(cudaCreateChannelDesc<short>(), 6, false), 0, 0x3c00, -0x4000, 1, 0);
    EXPECT(fetch<float>, as(cudaCreateChannelDescHalf(), 4, false), 0, 1, -2, 0, 0);
    EXPECT(fetch<float>, as(cudaCreateChannelDesc<short>(), 8, true), 0, 0x3c00 / 32767.0F,
           -0x4000 / 32767.0F, 0, -1);
    EXPECT(fetch_channels, as(cudaCreateChannelDesc<uchar4>(), 8, true), 0, 0x3c / 255.0F, 0,
           0xc0 / 255.0F);
    EXPECT(fetch_channels, as(cudaCreateChannelDescHalf2(), 8, false), 1, -2, 0, 0);
    const cudaTextureObject_t texture = as(cudaCreateChannelDesc<float>(), 8, false);
    cudaResourceDesc found;
    OK(cudaGetTextureObjectResourceDesc(&found, texture));
    CHECK(found.resType == cudaResourceTypeLinear && found.res.linear.sizeInBytes == 8);
    OK(cudaDestroyTextureObject(texture));
    OK(cudaFree(resource.res.linear.devPtr));
}

// The image has 4 x 2 texels. A scale makes the coordinates normalized.
template <int Scale> static __global__ void sample_plane(cudaTextureObject_t texture, float *out) {
    const float2 places[] = {
        {1.75F, 0.5F}, {-0.75F, 1.25F}, {4.25F, 0.5F}, {2.5F, -1.25F}, {0.8F, 0.5F}};
    for (const float2 at : places)
        *out++ = tex2D<float>(texture, at.x / (Scale ? 4 : 1), at.y / (Scale ? 2 : 1));
}

static __global__ void gather(cudaTextureObject_t texture, float *out) {
    const float4 texels = tex2Dgather<float4>(texture, 2, 1);
    memcpy(out, &texels, sizeof texels);
}

static void test_sampling() {
    const auto wrap = cudaAddressModeWrap, clamp = cudaAddressModeClamp,
               mirror = cudaAddressModeMirror, border = cudaAddressModeBorder;
    cudaArray_t array = numbered_array(4, 2, 0, cudaArrayTextureGather);
    const cudaResourceDesc plane = resource_of(array);
    // A weight has eight bits, so 0.3 becomes this.
    const float coarse = 77 / 256.0F;
    EXPECT(sample_plane<0>, texture_of(plane, sampling(wrap, clamp, false, false)), 1, 4, 3, 2, 0);
    EXPECT(sample_plane<0>, texture_of(plane, sampling(border, clamp, false, false)), 1, -8, -8, 2,
           0);
    EXPECT(sample_plane<1>, texture_of(plane, sampling(wrap, wrap, false, true)), 1, 7, 0, 2, 0);
    EXPECT(sample_plane<1>, texture_of(plane, sampling(wrap, mirror, false, true)), 1, 7, 0, 6, 0);
    EXPECT(sample_plane<0>, texture_of(plane, sampling(clamp, clamp, true, false)), 1.25F, 3, 3, 2,
           coarse);
    EXPECT(sample_plane<0>, texture_of(plane, sampling(border, border, true, false)), 1.25F, -8,
           -5.25F, -8, coarse);
    EXPECT(sample_plane<1>, texture_of(plane, sampling(wrap, wrap, true, true)), 1.25F, 5.75F,
           0.75F, 3, coarse);
    EXPECT(sample_plane<1>, texture_of(plane, sampling(mirror, mirror, true, true)), 1.25F, 3.25F,
           3, 5, coarse);
    EXPECT(gather, texture_of(plane, sampling(clamp, clamp, false, false)), 5, 6, 2, 1);

    cudaResourceDesc rows = {};
    rows.resType = cudaResourceTypePitch2D;
    rows.res.pitch2D.desc = cudaCreateChannelDesc<float>();
    rows.res.pitch2D.width = 4;
    rows.res.pitch2D.height = 2;
    OK(cudaMallocPitch(&rows.res.pitch2D.devPtr, &rows.res.pitch2D.pitchInBytes, 16, 2));
    OK(cudaMemcpy2DFromArray(rows.res.pitch2D.devPtr, rows.res.pitch2D.pitchInBytes, array, 0, 0,
                             16, 2, cudaMemcpyDeviceToDevice));
    EXPECT(sample_plane<0>, texture_of(rows, sampling(clamp, clamp, true, false)), 1.25F, 3, 3, 2,
           coarse);
    cudaTextureObject_t refused;
    const cudaTextureDesc how = sampling(clamp, clamp, true, false);
    rows.res.pitch2D.desc = cudaCreateChannelDesc<int>();
    CHECK(cudaCreateTextureObject(&refused, &rows, &how, NULL) == cudaErrorInvalidFilterSetting);
    rows.res.pitch2D.desc = cudaCreateChannelDesc<float3>();
    CHECK(cudaCreateTextureObject(&refused, &rows, &how, NULL) ==
          cudaErrorInvalidChannelDescriptor);
    OK(cudaFree(rows.res.pitch2D.devPtr));
    OK(cudaFreeArray(array));
}

static __global__ void sample_line(cudaTextureObject_t texture, float *out) {
    *out = tex1D<float>(texture, 2.75F);
}
static __global__ void sample_volume(cudaTextureObject_t texture, float *out) {
    *out = tex3D<float>(texture, 1, 0.75F, 2);
}
static __global__ void sample_lines(cudaTextureObject_t texture, float *out) {
    out[0] = tex1DLayered<float>(texture, 1, 1);
    out[1] = tex1DLayered<float>(texture, 0, 7);
}
static __global__ void sample_planes(cudaTextureObject_t texture, float *out) {
    *out = tex2DLayered<float>(texture, 1, 1.5F, 2);
}
static __global__ void sample_cube(cudaTextureObject_t texture, float *out) {
    for (int sign = 2; sign >= -2; sign -= 4) {
        *out++ = texCubemap<float>(texture, (float)sign, 1, -1);
        *out++ = texCubemap<float>(texture, 1, (float)sign, -1);
        *out++ = texCubemap<float>(texture, 1, -1, (float)sign);
    }
}

static void test_shapes() {
    const cudaTextureDesc linear =
                              sampling(cudaAddressModeClamp, cudaAddressModeClamp, true, false),
                          point = sampling(cudaAddressModeClamp, cudaAddressModeClamp, false, true);
    cudaArray_t arrays[] = {numbered_array(4, 0, 0, 0), numbered_array(2, 2, 3, 0),
                            numbered_array(2, 0, 3, cudaArrayLayered),
                            numbered_array(2, 2, 3, cudaArrayLayered),
                            numbered_array(2, 2, 6, cudaArrayCubemap)};
    EXPECT(sample_line, texture_of(resource_of(arrays[0]), linear), 2.25F);
    EXPECT(sample_volume, texture_of(resource_of(arrays[1]), linear), 7);
    EXPECT(sample_lines, texture_of(resource_of(arrays[2]), linear), 2.5F, 4);
    EXPECT(sample_planes, texture_of(resource_of(arrays[3]), linear), 10.5F);
    EXPECT(sample_cube, texture_of(resource_of(arrays[4]), point), 1, 9, 19, 4, 15, 22);
    cudaExtent extent;
    OK(cudaArrayGetInfo(NULL, &extent, NULL, arrays[2]));
    CHECK(extent.width == 2 && extent.height == 0 && extent.depth == 3);
    for (cudaArray_t array : arrays)
        OK(cudaFreeArray(array));
}

static __global__ void use_surface(cudaSurfaceObject_t surface, float *out) {
    surf2Dread(out, surface, 4, 1);
    out[1] = surf2Dread<float>(surface, 16, 0, cudaBoundaryModeZero);
    out[2] = surf2Dread<float>(surface, 64, -3, cudaBoundaryModeClamp);
    surf2Dwrite(make_float2(20, 21), surface, 8, 1);
    surf2Dwrite(22.0F, surface, 0, 2, cudaBoundaryModeZero);
}

static void test_surfaces() {
    cudaArray_t array = numbered_array(4, 2, 0, cudaArraySurfaceLoadStore), other;
    const cudaResourceDesc resource = resource_of(array);
    cudaSurfaceObject_t surface = 0;
    OK(cudaCreateSurfaceObject(&surface, &resource));
    use_surface<<<1, 1>>>(surface, results);
    OK(cudaDeviceSynchronize());
    OK(cudaDestroySurfaceObject(surface));
    CHECK(results[0] == 5 && results[1] == 0 && results[2] == 3);
    cudaChannelFormatDesc texel;
    OK(cudaGetChannelDesc(&texel, array));
    OK(cudaMallocArray(&other, &texel, 3, 2));
    OK(cudaMemcpy2DArrayToArray(other, 0, 0, array, 4, 0, 12, 2));
    float rows[2][3] = {{-1}};
    OK(cudaMemcpy2DToArray(other, 4, 0, rows, 12, 4, 1, cudaMemcpyHostToDevice));
    OK(cudaMemcpy2DFromArray(rows, 12, other, 0, 0, 12, 2, cudaMemcpyDeviceToHost));
    CHECK(rows[0][0] == 1 && rows[0][1] == -1 && rows[1][0] == 5 && rows[1][2] == 21);
    CHECK(cudaMemcpy2DFromArray(rows, 12, other, 4, 0, 12, 1, cudaMemcpyDeviceToHost) ==
          cudaErrorInvalidValue);
    OK(cudaFreeArray(array));
    OK(cudaFreeArray(other));
}

int main() {
    OK(cudaMallocHost(&results, ROOM * sizeof(float)));
    test_linear_memory();
    test_sampling();
    test_shapes();
    test_surfaces();
    OK(cudaFreeHost(results));
    return failures != 0;
}

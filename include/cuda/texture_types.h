// The types that describe arrays, textures and surfaces. Any C or C++ compiler can read this.
#ifndef FERRY_CUDA_TEXTURE_TYPES_H
#define FERRY_CUDA_TEXTURE_TYPES_H

#include "driver_types.h"

typedef unsigned long long cudaTextureObject_t, cudaSurfaceObject_t;

#define cudaArrayDefault 0x0
#define cudaArrayLayered 0x1
#define cudaArraySurfaceLoadStore 0x2
#define cudaArrayCubemap 0x4
#define cudaArrayTextureGather 0x8

typedef enum cudaChannelFormatKind {
    cudaChannelFormatKindSigned,
    cudaChannelFormatKindUnsigned,
    cudaChannelFormatKindFloat,
    cudaChannelFormatKindNone,
} cudaChannelFormatKind;

// The numbers are bits.
typedef struct cudaChannelFormatDesc {
    int x, y, z, w;
    cudaChannelFormatKind f;
} cudaChannelFormatDesc;

typedef enum cudaResourceType {
    cudaResourceTypeArray = 0,
    cudaResourceTypeLinear = 2,
    cudaResourceTypePitch2D = 3,
} cudaResourceType;

typedef struct cudaResourceDesc {
    cudaResourceType resType;
    union {
        struct {
            cudaArray_t array;
        } array;
        struct {
            void *devPtr;
            cudaChannelFormatDesc desc;
            size_t sizeInBytes;
        } linear;
        struct {
            void *devPtr;
            cudaChannelFormatDesc desc;
            size_t width, height, pitchInBytes;
        } pitch2D;
    } res;
} cudaResourceDesc;

// Views are not implemented, so only a null pointer to one can be given.
typedef struct cudaResourceViewDesc cudaResourceViewDesc;

typedef enum cudaTextureAddressMode {
    cudaAddressModeWrap,
    cudaAddressModeClamp,
    cudaAddressModeMirror,
    cudaAddressModeBorder,
} cudaTextureAddressMode;

typedef enum cudaTextureFilterMode {
    cudaFilterModePoint,
    cudaFilterModeLinear,
} cudaTextureFilterMode;

typedef enum cudaTextureReadMode {
    cudaReadModeElementType,
    cudaReadModeNormalizedFloat,
} cudaTextureReadMode;

typedef enum cudaSurfaceBoundaryMode {
    cudaBoundaryModeZero,
    cudaBoundaryModeClamp,
    cudaBoundaryModeTrap,
} cudaSurfaceBoundaryMode;

// The members from maxAnisotropy to disableTrilinearOptimization concern only mipmaps.
typedef struct cudaTextureDesc {
    cudaTextureAddressMode addressMode[3];
    cudaTextureFilterMode filterMode;
    cudaTextureReadMode readMode;
    int sRGB;
    float borderColor[4];
    int normalizedCoords;
    unsigned maxAnisotropy;
    cudaTextureFilterMode mipmapFilterMode;
    float mipmapLevelBias, minMipmapLevelClamp, maxMipmapLevelClamp;
    int disableTrilinearOptimization, seamlessCubemap;
} cudaTextureDesc;

// A texture or surface object is the address of one of these in device memory. Objects of programs
// hold its layout, and that of the handle's low bits below.
typedef struct ferry_texture_ {
    void *start;
    size_t row_pitch, slice_pitch;
    int size[3]; // layers and the faces of a cube are slices
    unsigned mode[3];
    unsigned border[4];
} ferry_texture_;

// The low bits have what decides the code of a fetch, so that a kernel that is specialized for its
// arguments has no tests left. These are the fields' first bits.
enum {
    FERRY_TEXTURE_ENCODING_ = 0, // a cudaChannelFormatKind, and 3 more for normalized integers
    FERRY_TEXTURE_BYTES_ = 3,    // the logarithm of a channel's size
    FERRY_TEXTURE_CHANNELS_ = 5, // the logarithm of their number
    FERRY_TEXTURE_LINEAR_ = 7,
    FERRY_TEXTURE_NORMALIZED_ = 8,
    FERRY_TEXTURE_MODE_ = 9, // of all dimensions, unless the next is set
    FERRY_TEXTURE_MIXED_ = 11,
    FERRY_TEXTURE_ADDRESS_ = 12,
};

#endif

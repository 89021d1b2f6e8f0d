// Restates the copies to and from an array's first slice as copies of plain memory.
#include "runtime/api/cuda/arrays.h"

// These two find a place in an array's first slice, where `x` counts bytes. Rows must lie within
// the array's, but a run of bytes goes on in the next row.
static cudaError_t find_rows(cudaArray_const_t array, size_t x, size_t y, size_t row_bytes,
                             size_t rows, void **start) {
    REQUIRE(array && fits(x, row_bytes, array->memory.pitch) && fits(y, rows, array->size.height));
    *start = (uint8_t *)array->memory.ptr + y * array->memory.pitch + x;
    return cudaSuccess;
}

static cudaError_t find_run(cudaArray_const_t array, size_t x, size_t y, size_t bytes,
                            void **start) {
    CUDA_TRY(find_rows(array, x, y, 0, 0, start));
    size_t pitch = array->memory.pitch;
    REQUIRE(fits(y * pitch + x, bytes, array->size.height * pitch));
    return cudaSuccess;
}

cudaError_t cudaMemcpy2DToArray(cudaArray_t to, size_t x, size_t y, const void *from, size_t pitch,
                                size_t row_bytes, size_t rows, cudaMemcpyKind kind) {
    void *start;
    CUDA_TRY(find_rows(to, x, y, row_bytes, rows, &start));
    return cudaMemcpy2D(start, to->memory.pitch, from, pitch, row_bytes, rows, kind);
}

cudaError_t cudaMemcpy2DToArrayAsync(cudaArray_t to, size_t x, size_t y, const void *from,
                                     size_t pitch, size_t row_bytes, size_t rows,
                                     cudaMemcpyKind kind, cudaStream_t handle) {
    void *start;
    CUDA_TRY(find_rows(to, x, y, row_bytes, rows, &start));
    return cudaMemcpy2DAsync(start, to->memory.pitch, from, pitch, row_bytes, rows, kind, handle);
}

cudaError_t cudaMemcpy2DFromArray(void *to, size_t pitch, cudaArray_const_t from, size_t x,
                                  size_t y, size_t row_bytes, size_t rows, cudaMemcpyKind kind) {
    void *start;
    CUDA_TRY(find_rows(from, x, y, row_bytes, rows, &start));
    return cudaMemcpy2D(to, pitch, start, from->memory.pitch, row_bytes, rows, kind);
}

cudaError_t cudaMemcpy2DFromArrayAsync(void *to, size_t pitch, cudaArray_const_t from, size_t x,
                                       size_t y, size_t row_bytes, size_t rows, cudaMemcpyKind kind,
                                       cudaStream_t handle) {
    void *start;
    CUDA_TRY(find_rows(from, x, y, row_bytes, rows, &start));
    return cudaMemcpy2DAsync(to, pitch, start, from->memory.pitch, row_bytes, rows, kind, handle);
}

cudaError_t cudaMemcpy2DArrayToArray(cudaArray_t to, size_t to_x, size_t to_y,
                                     cudaArray_const_t from, size_t from_x, size_t from_y,
                                     size_t row_bytes, size_t rows, cudaMemcpyKind kind) {
    void *start;
    CUDA_TRY(find_rows(from, from_x, from_y, row_bytes, rows, &start));
    return cudaMemcpy2DToArray(to, to_x, to_y, start, from->memory.pitch, row_bytes, rows, kind);
}

cudaError_t cudaMemcpyToArray(cudaArray_t to, size_t x, size_t y, const void *from, size_t bytes,
                              cudaMemcpyKind kind) {
    void *start;
    CUDA_TRY(find_run(to, x, y, bytes, &start));
    return cudaMemcpy(start, from, bytes, kind);
}

cudaError_t cudaMemcpyToArrayAsync(cudaArray_t to, size_t x, size_t y, const void *from,
                                   size_t bytes, cudaMemcpyKind kind, cudaStream_t handle) {
    void *start;
    CUDA_TRY(find_run(to, x, y, bytes, &start));
    return cudaMemcpyAsync(start, from, bytes, kind, handle);
}

cudaError_t cudaMemcpyFromArray(void *to, cudaArray_const_t from, size_t x, size_t y, size_t bytes,
                                cudaMemcpyKind kind) {
    void *start;
    CUDA_TRY(find_run(from, x, y, bytes, &start));
    return cudaMemcpy(to, start, bytes, kind);
}

cudaError_t cudaMemcpyFromArrayAsync(void *to, cudaArray_const_t from, size_t x, size_t y,
                                     size_t bytes, cudaMemcpyKind kind, cudaStream_t handle) {
    void *start;
    CUDA_TRY(find_run(from, x, y, bytes, &start));
    return cudaMemcpyAsync(to, start, bytes, kind, handle);
}

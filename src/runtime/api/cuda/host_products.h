// Products of mixed types on the host. BLAS computes them in float or double, on converted copies
// of whatever has another type.
#ifndef FERRY_RUNTIME_API_CUDA_HOST_PRODUCTS_H
#define FERRY_RUNTIME_API_CUDA_HOST_PRODUCTS_H

#include "runtime/api/cuda/library_elements.h"
#include "runtime/api/cuda/library_host.h"

// It lies by columns. In a batch, `data` is the first member or a list of them all.
typedef struct matrix {
    void *data;
    word type, rows, columns, pitch, stride;
    bool is_list;
} matrix;

typedef struct product {
    host_job job;
    word operations[2], count, scalar_type, working_type, epilogue;
    matrix factors[2], addend, result, bias, auxiliary;
    unsigned alpha, beta; // their parameters
} product;

// An epilogue with this bit uses the auxiliary matrix.
enum { SAVES_OR_READS = CUBLASLT_EPILOGUE_GELU_AUX ^ CUBLASLT_EPILOGUE_GELU };

static inline matrix shaped(word rows, word columns, bool is_turned) {
    return (matrix){.rows = is_turned ? columns : rows, .columns = is_turned ? rows : columns};
}

// The first sets `working_type`, or fails if BLAS cannot serve the product's types.
outcome product_choose_type(const library_call *call, product *own);
outcome product_submit(library_call *call, product *own);

#endif

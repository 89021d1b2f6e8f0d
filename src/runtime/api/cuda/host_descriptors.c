// Turns the descriptors of cuBLASLt into a product on the host.
#include "runtime/api/cuda/host_products.h"

outcome host_attribute(library_call *call) {
    word slot = call->words[1], bytes = call->words[3], value = 0;
    if ((uint64_t)slot >= SLOT_STREAM || (uint64_t)bytes > sizeof value)
        return fail(UNSUPPORTED, "on %s it lacks attribute %d", call->owner->device->id, (int)slot);
    if (!call->words[2])
        return fail(BAD_VALUE, "the value's address is NULL");
    memcpy(&value, pointer_at(call, 2), (size_t)bytes);
    call->self->values[slot] = value;
    call->self->given |= UINT64_C(1) << slot;
    return DONE;
}

static word value_or(const library_object *object, unsigned slot, word otherwise) {
    return object->given >> slot & 1 ? object->values[slot] : otherwise;
}

// A matrix by rows is the transposed one by columns.
static matrix laid_out(const library_object *layout, void *data) {
    const word *values = layout->values;
    matrix made = shaped(values[CUBLASLT_MATRIX_LAYOUT_ROWS], values[CUBLASLT_MATRIX_LAYOUT_COLS],
                         values[CUBLASLT_MATRIX_LAYOUT_ORDER]);
    made.data = data;
    made.type = values[CUBLASLT_MATRIX_LAYOUT_TYPE];
    made.pitch = values[CUBLASLT_MATRIX_LAYOUT_LD];
    made.stride = values[CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET];
    return made;
}

static bool is_served(const library_object *described, library_object *const layouts[4]) {
    static const unsigned unserved[] = {CUBLASLT_MATMUL_DESC_TRANSC,
                                        CUBLASLT_MATMUL_DESC_A_SCALE_POINTER,
                                        CUBLASLT_MATMUL_DESC_B_SCALE_POINTER,
                                        CUBLASLT_MATMUL_DESC_C_SCALE_POINTER,
                                        CUBLASLT_MATMUL_DESC_D_SCALE_POINTER,
                                        CUBLASLT_MATMUL_DESC_AMAX_D_POINTER,
                                        CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_SCALE_POINTER,
                                        CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_AMAX_POINTER};
    const word *values = described->values, epilogue = values[CUBLASLT_MATMUL_DESC_EPILOGUE],
               activation = epilogue & ~CUBLASLT_EPILOGUE_BIAS,
               order = layouts[3]->values[CUBLASLT_MATRIX_LAYOUT_ORDER];
    bool is_plain = values[CUBLASLT_MATMUL_DESC_POINTER_MODE] <= CUBLASLT_POINTER_MODE_DEVICE &&
                    order == layouts[2]->values[CUBLASLT_MATRIX_LAYOUT_ORDER];
    for (size_t i = 0; i < LENGTH(unserved); i++)
        is_plain &= !values[unserved[i]];
    for (size_t i = 0; i < 4; i++)
        is_plain &= layouts[i]->values[CUBLASLT_MATRIX_LAYOUT_ORDER] <= CUBLASLT_ORDER_ROW &&
                    !layouts[i]->values[CUBLASLT_MATRIX_LAYOUT_PLANE_OFFSET] &&
                    !(layouts[i]->given >> (CUBLASLT_MATRIX_LAYOUT_PLANE_OFFSET + 1));
    return is_plain && (epilogue <= CUBLASLT_EPILOGUE_DEFAULT ||
                        (!order && (activation <= CUBLASLT_EPILOGUE_RELU ||
                                    (activation & ~SAVES_OR_READS) == CUBLASLT_EPILOGUE_GELU ||
                                    epilogue == CUBLASLT_EPILOGUE_DGELU)));
}

static void describe_epilogue(const library_object *described, product *own) {
    const word *values = described->values;
    own->epilogue = values[CUBLASLT_MATMUL_DESC_EPILOGUE];
    own->bias = (matrix){(void *)values[CUBLASLT_MATMUL_DESC_BIAS_POINTER],
                         value_or(described, CUBLASLT_MATMUL_DESC_BIAS_DATA_TYPE, own->result.type),
                         .stride = values[CUBLASLT_MATMUL_DESC_BIAS_BATCH_STRIDE]};
    own->auxiliary =
        (matrix){(void *)values[CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_POINTER],
                 value_or(described, CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_DATA_TYPE, own->result.type),
                 .pitch = values[CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_LD],
                 .stride = values[CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_BATCH_STRIDE]};
}

static bool fits_blas(const matrix *given) {
    return given->rows >= 0 && given->pitch >= given->rows + !given->rows &&
           (uint64_t)(given->pitch | given->columns) <= INT_MAX;
}

static outcome check_shapes(const product *own) {
    const matrix *factors = own->factors, *result = &own->result;
    matrix left = shaped(factors[0].rows, factors[0].columns, own->operations[0]),
           right = shaped(factors[1].rows, factors[1].columns, own->operations[1]);
    return left.columns == right.rows && left.rows == result->rows &&
                   right.columns == result->columns && own->addend.rows == result->rows &&
                   own->addend.columns == result->columns && fits_blas(&factors[0]) &&
                   fits_blas(&factors[1]) && fits_blas(&own->addend) && fits_blas(result)
               ? DONE
               : fail(BAD_VALUE, "the matrices' shapes do not fit together");
}

// A result by rows is the product of the transposed factors, in the other order.
static outcome describe(const library_call *call, library_object *const layouts[4],
                        void *const data[4], product *own) {
    const library_object *described = pointer_at(call, 1);
    const word is_by_rows = layouts[3]->values[CUBLASLT_MATRIX_LAYOUT_ORDER];
    bool can_serve = is_served(described, layouts);
    own->scalar_type = described->values[CUBLASLT_MATMUL_DESC_SCALE_TYPE];
    for (word i = 0; can_serve && i < 2; i++) {
        word given = described->values[CUBLASLT_MATMUL_DESC_TRANSA + i];
        bool flips = layouts[i]->values[CUBLASLT_MATRIX_LAYOUT_ORDER] != is_by_rows;
        own->factors[i ^ is_by_rows] = laid_out(layouts[i], data[i]);
        own->operations[i ^ is_by_rows] = flips ? !given : given;
        can_serve = given <= (flips && is_complex(own->scalar_type) ? CUBLAS_OP_T : CUBLAS_OP_C);
    }
    if (!can_serve)
        return fail(UNSUPPORTED, "on %s it lacks scales, and this epilogue, order or pointer mode",
                    call->owner->device->id);
    own->addend = laid_out(layouts[2], data[2]);
    own->result = laid_out(layouts[3], data[3]);
    own->count = value_or(layouts[3], CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, 1);
    own->job.has_device_scalars = described->values[CUBLASLT_MATMUL_DESC_POINTER_MODE];
    describe_epilogue(described, own);
    LIBRARY_TRY(check_shapes(own));
    return product_choose_type(call, own);
}

// There is one algorithm.
outcome host_heuristic(library_call *call) {
    library_object *const layouts[] = {pointer_at(call, 2), pointer_at(call, 3),
                                       pointer_at(call, 4), pointer_at(call, 5)};
    cublasLtMatmulHeuristicResult_t *result = pointer_at(call, 8);
    if (call->words[7] < 1 || !result)
        return fail(BAD_VALUE, "there is no room for a result");
    LIBRARY_TRY(describe(call, layouts, (void *const[4]){0}, &(product){0}));
    *result = (cublasLtMatmulHeuristicResult_t){.wavesCount = 1};
    *(int *)pointer_at(call, 9) = 1;
    return DONE;
}

outcome host_described_product(library_call *call) {
    library_object *const layouts[] = {pointer_at(call, 4), pointer_at(call, 6),
                                       pointer_at(call, 9), pointer_at(call, 11)};
    void *const data[] = {pointer_at(call, 3), pointer_at(call, 5), pointer_at(call, 8),
                          pointer_at(call, 10)};
    product own = {.alpha = 2, .beta = 7};
    LIBRARY_TRY(describe(call, layouts, data, &own));
    if ((own.epilogue & CUBLASLT_EPILOGUE_BIAS && !own.bias.data) ||
        (own.epilogue & SAVES_OR_READS && !own.auxiliary.data))
        return fail(BAD_VALUE, "the epilogue lacks its array");
    return product_submit(call, &own);
}

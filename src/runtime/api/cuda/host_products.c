#include "runtime/api/cuda/host_products.h"

#include <stdlib.h>

// Matrices

static matrix member_of(matrix batch, word member) {
    batch.data = batch.is_list
                     ? ((void **)batch.data)[member]
                     : (void *)((word)batch.data + member * batch.stride * type_bytes(batch.type));
    return batch;
}

static void *column_of(const matrix *whole, word column) {
    return (void *)((word)whole->data + column * whole->pitch * type_bytes(whole->type));
}

static void convert(const matrix *to, const matrix *from) {
    const word to_type = to->type, from_type = from->type, rows = to->rows;
    for (word column = 0; to->data != from->data && column < to->columns; column++) {
        void *written = column_of(to, column), *read = column_of(from, column);
        if (to_type == from_type)
            memcpy(written, read, (size_t)rows * type_bytes(to_type));
        else
            for (word row = 0; row < rows; row++)
                store_element(to_type, written, row, load_element(from_type, read, row));
    }
}

static size_t bytes_as(word type, const matrix *given) {
    return given->type == type ? 0 : (size_t)(given->rows * given->columns) * type_bytes(type);
}

// Returns the matrix itself if it has that type, or else one at `room`, which it advances.
static matrix stand_in(word type, const matrix *given, uint8_t **room) {
    matrix made = {*room, type, given->rows, given->columns, .pitch = given->rows + !given->rows};
    *room += bytes_as(type, given);
    return given->type == type ? *given : made;
}

// Products

static double gelu(double x, bool wants_slope) {
    const double scale = 0.7978845608028654, cubic = 0.044715,
                 curve = tanh(scale * x * (1 + cubic * x * x));
    return wants_slope ? (1 + curve + x * (1 - curve * curve) * scale * (1 + 3 * cubic * x * x)) / 2
                       : x * (1 + curve) / 2;
}

static double finish_element(const product *own, double value, const matrix *bias, void *auxiliary,
                             word row) {
    if (own->epilogue == CUBLASLT_EPILOGUE_DGELU)
        return value * gelu(load_element(own->auxiliary.type, auxiliary, row), true);
    if (own->epilogue & CUBLASLT_EPILOGUE_BIAS)
        value += load_element(bias->type, bias->data, row);
    if (own->epilogue & SAVES_OR_READS)
        store_element(own->auxiliary.type, auxiliary, row, value);
    if (own->epilogue & CUBLASLT_EPILOGUE_RELU)
        return fmax(value, 0);
    return own->epilogue & CUBLASLT_EPILOGUE_GELU ? gelu(value, false) : value;
}

static void apply_epilogue(const product *own, const matrix *sums, word member) {
    matrix bias = member_of(own->bias, member), auxiliary = member_of(own->auxiliary, member);
    for (word column = 0; column < sums->columns; column++) {
        void *values = column_of(sums, column), *others = column_of(&auxiliary, column);
        for (word row = 0; row < sums->rows; row++)
            store_element(
                sums->type, values, row,
                finish_element(own, load_element(sums->type, values, row), &bias, others, row));
    }
}

static void read_scalar(const product *own, unsigned index, cuDoubleComplex *value) {
    matrix from = {(void *)(word)job_scalar(&own->job, index), own->scalar_type, .rows = 1};
    convert(&(matrix){value, own->working_type, 1, .columns = 1}, &from);
}

static void multiply(const product *own, word member, uint8_t *room) {
    const word type = own->working_type;
    matrix factors[2], addend = member_of(own->addend, member),
                       result = member_of(own->result, member),
                       sums = stand_in(type, &result, &room);
    cuDoubleComplex alpha, beta;
    read_scalar(own, own->alpha, &alpha);
    read_scalar(own, own->beta, &beta);
    const word depth = is_zero_scalar(type, &alpha) ? 0
                       : own->operations[0]         ? own->factors[0].rows
                                                    : own->factors[0].columns;
    for (int i = 0; i < 2; i++) {
        matrix given = member_of(own->factors[i], member);
        factors[i] = stand_in(type, &given, &room);
        if (depth)
            convert(&factors[i], &given);
    }
    if (addend.data && (is_complex(type) || load_element(type, &beta, 0) != 0))
        convert(&sums, &addend);
    BLAS_CALL(own->job.functions[0], &"NTC"[own->operations[0]], &"NTC"[own->operations[1]],
              &sums.rows, &sums.columns, &depth, &alpha, factors[0].data, &factors[0].pitch,
              factors[1].data, &factors[1].pitch, &beta, sums.data, &sums.pitch);
    if (own->epilogue > CUBLASLT_EPILOGUE_DEFAULT)
        apply_epilogue(own, &sums, member);
    convert(&result, &sums);
}

static outcome run_product(host_job *job) {
    const product *own = (product *)job;
    const word type = own->working_type;
    uint8_t *room = malloc(1 + bytes_as(type, &own->factors[0]) + bytes_as(type, &own->factors[1]) +
                           bytes_as(type, &own->result));
    if (!room)
        return fail(NO_MEMORY, "the host is out of memory");
    for (word member = 0; member < own->count; member++)
        multiply(own, member, room);
    free(room);
    return DONE;
}

// Sums of integers are exact in a double.
outcome product_choose_type(const library_call *call, product *own) {
    const word scalar = own->scalar_type,
               types[] = {
                   scalar,           own->factors[0].type, own->factors[1].type, own->addend.type,
                   own->result.type, own->bias.type,       own->auxiliary.type};
    own->working_type = scalar == CUDA_R_16F   ? CUDA_R_32F
                        : scalar == CUDA_R_32I ? CUDA_R_64F
                                               : scalar;
    for (size_t i = 0; i < LENGTH(types); i++) {
        bool is_unused = i > 4 && own->epilogue <= CUBLASLT_EPILOGUE_DEFAULT;
        if (!is_unused &&
            (!type_bytes(types[i]) || own->result.type == CUDA_R_8I || scalar == CUDA_R_8I ||
             scalar == CUDA_R_16BF ||
             ((is_complex(types[i]) || is_complex(scalar)) && (types[i] != scalar || i > 4))))
            return fail(UNSUPPORTED, "on %s it cannot multiply these types, of which one is %d",
                        call->owner->device->id, (int)types[i]);
    }
    return DONE;
}

outcome product_submit(library_call *call, product *own) {
    own->job.run = run_product;
    own->job.scalar_bytes = type_bytes(own->scalar_type);
    LIBRARY_TRY(blas_find(call, own->working_type, "gemm", &own->job.functions[0]));
    return host_submit_job(call, &own->job, sizeof *own);
}

// The products of cuBLAS

static word scalar_type_for(word compute, word result) {
    if (is_complex(result))
        return result;
    switch (compute & ~1) {
    case CUBLAS_COMPUTE_16F:
        return CUDA_R_16F;
    case CUBLAS_COMPUTE_64F:
        return CUDA_R_64F;
    case CUBLAS_COMPUTE_32I:
        return CUDA_R_32I;
    default:
        return CUDA_R_32F;
    }
}

// A matrix's type, leading dimension and stride follow it.
static void read_argument(const library_call *call, unsigned index, product *own, matrix **latest) {
    const parameter *given = &call->called->parameters[index];
    word value = call->words[index];
    if (given->kind == KIND_ARRAY || given->kind == KIND_ARRAYS) {
        *latest = !*latest ? own->factors : *latest == own->factors ? *latest + 1 : &own->result;
        (*latest)->data = (void *)value;
        (*latest)->type = given->type;
        (*latest)->is_list = given->kind == KIND_ARRAYS;
    } else if (given->kind == KIND_SCALAR) {
        *(*latest ? &own->beta : &own->alpha) = index;
        own->scalar_type = given->type;
    } else if (given->kind == KIND_COUNT) {
        own->count = value;
    } else if (given->kind == KIND_COMPUTE) {
        own->scalar_type = scalar_type_for(value, own->result.type);
    } else if (*latest && given->kind != KIND_ALGORITHM) {
        *(given->kind == KIND_TYPE    ? &(*latest)->type
          : given->kind == KIND_PITCH ? &(*latest)->pitch
                                      : &(*latest)->stride) = value;
    }
}

outcome host_product(library_call *call) {
    const word *words = call->words;
    product own = {
        .operations = {words[1], words[2]},
        .count = 1,
        .factors = {shaped(words[3], words[5], words[1]), shaped(words[5], words[4], words[2])},
        .result = shaped(words[3], words[4], false)};
    matrix *latest = NULL;
    for (unsigned i = 0; i < call->count; i++)
        read_argument(call, i, &own, &latest);
    own.addend = own.result;
    LIBRARY_TRY(product_choose_type(call, &own));
    return product_submit(call, &own);
}

// Blocks of the vectors are converted, and their products are added up as doubles.
static outcome run_dot(host_job *job) {
    enum { BLOCK = 1024 };
    const word *words = job->call.words, type = words[3] == CUDA_R_64F ? CUDA_R_64F : CUDA_R_32F;
    double sum = 0, storage[2][BLOCK], part;
    for (word first = 0; first < words[1]; first += BLOCK) {
        word length = (word)smaller(BLOCK, (uint64_t)(words[1] - first));
        matrix blocks[2];
        for (size_t i = 0; i < 2; i++) {
            const word *vector = words + 2 + 3 * i;
            matrix given = {(void *)vector[0], vector[1], 1, length, .pitch = vector[2]};
            given.data = (void *)(vector[0] +
                                  vector_index(first, words[1], vector[2]) * type_bytes(vector[1]));
            blocks[i] = stand_in(type, &given, &(uint8_t *){(uint8_t *)storage[i]});
            convert(&blocks[i], &given);
            if (blocks[i].pitch < 0) // BLAS takes the lowest address
                blocks[i].data = column_of(&blocks[i], length - 1);
        }
        blas_call(job->functions[0],
                  (const void *const[MAX_PARAMETERS]){&length, blocks[0].data, &blocks[0].pitch,
                                                      blocks[1].data, &blocks[1].pitch},
                  5, type, &part);
        sum += load_element(type, &part, 0);
    }
    store_element(words[9], (void *)words[8], 0, sum);
    return DONE;
}

static outcome require_reals(const library_call *call) {
    for (unsigned i = 0; i < call->count; i++) {
        const word type = call->words[i];
        if (kind_at(call, i) == KIND_TYPE && (uint64_t)type > CUDA_R_16F && type != CUDA_R_16BF)
            return fail(UNSUPPORTED, "on %s it needs reals", call->owner->device->id);
    }
    return DONE;
}

outcome host_dot(library_call *call) {
    const word *words = call->words, type = words[3];
    host_job job = {.run = run_dot};
    LIBRARY_TRY(require_reals(call));
    if (words[6] != type || words[9] != type)
        return fail(UNSUPPORTED, "the vectors and the result must have one type");
    LIBRARY_TRY(blas_find(call, type == CUDA_R_64F ? type : CUDA_R_32F, "dot", &job.functions[0]));
    return host_submit_job(call, &job, sizeof job);
}

// A long double has the range for the square of any double.
static outcome run_norm(host_job *job) {
    const word *words = job->call.words;
    long double sum = 0;
    for (word i = 0; words[4] > 0 && i < words[1]; i++) {
        long double value = (long double)load_element(words[3], (void *)words[2], i * words[4]);
        sum += value * value;
    }
    store_element(words[6], (void *)words[5], 0, (double)sqrtl(sum));
    return DONE;
}

outcome host_norm(library_call *call) {
    host_job job = {.run = run_norm};
    LIBRARY_TRY(require_reals(call));
    return host_submit_job(call, &job, sizeof job);
}

// ScalEx writes a multiple of its vector back, and AxpyEx adds that to a second one.
static outcome run_multiple(host_job *job) {
    const bool adds = kind_at(&job->call, 7) == KIND_ARRAY;
    const word *words = job->call.words, *from = words + 4, *to = adds ? words + 7 : from;
    const double factor = load_element(words[3], job_scalar(job, 2), 0);
    for (word i = 0; (adds ? factor != 0 : from[2] > 0) && i < words[1]; i++) {
        double value =
            factor * load_element(from[1], (void *)from[0], vector_index(i, words[1], from[2]));
        const word index = vector_index(i, words[1], to[2]);
        store_element(to[1], (void *)to[0], index,
                      adds ? value + load_element(to[1], (void *)to[0], index) : value);
    }
    return DONE;
}

outcome host_multiple(library_call *call) {
    host_job job = {.run = run_multiple, .scalar_bytes = type_bytes(call->words[3])};
    LIBRARY_TRY(require_reals(call));
    return host_submit_job(call, &job, sizeof job);
}

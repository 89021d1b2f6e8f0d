// Serves cuBLAS with the host's BLAS and LAPACK, through their Fortran interface. That takes the
// same arguments in the same order, but all by their addresses.
#include "runtime/api/cuda/library_elements.h"
#include "runtime/api/cuda/library_host.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static library_file blas = {
    "",
    {"libopenblas.so.0", "libblas.so.3"},
    "Install OpenBLAS (Debian: libopenblas0), or name a BLAS with 32-bit integers in FERRY_BLAS.",
    .setting = "FERRY_BLAS"};

outcome host_blas(library_call *call) {
    return file_open(&blas, call->owner->device);
}

outcome blas_find(const library_call *call, word type, const char *name, any_function **found) {
    static const char letters[] = {
        [CUDA_R_32F] = 's', [CUDA_R_64F] = 'd', [CUDA_C_32F] = 'c', [CUDA_C_64F] = 'z'};
    char symbol[32];
    snprintf(symbol, sizeof symbol, "%c%s_", letters[type], name);
    return file_find(&blas, call->owner->device, symbol, "", found);
}

void blas_call(any_function *function, const void *const addresses[MAX_PARAMETERS], unsigned count,
               word type, void *result) {
    word words[MAX_PARAMETERS];
    for (unsigned i = 0; i < MAX_PARAMETERS; i++)
        words[i] = i < count ? (word)addresses[i] : 1;
    if (!result)
        CALL_WITH_WORDS(void, function, words);
    else if (type == CUDA_R_32I)
        *(int *)result = CALL_WITH_WORDS(int, function, words);
    else if (type == CUDA_R_32F)
        *(float *)result = CALL_WITH_WORDS(float, function, words);
    else if (type == CUDA_R_64F)
        *(double *)result = CALL_WITH_WORDS(double, function, words);
    else if (type == CUDA_C_32F)
        *(float _Complex *)result = CALL_WITH_WORDS(float _Complex, function, words);
    else
        *(double _Complex *)result = CALL_WITH_WORDS(double _Complex, function, words);
}

bool is_zero_scalar(word type, const void *value) {
    const float *floats = value;
    const double *doubles = value;
    if (type == CUDA_R_32F || type == CUDA_C_32F)
        return floats[0] == 0 && (type == CUDA_R_32F || floats[1] == 0);
    return doubles[0] == 0 && (type == CUDA_R_64F || doubles[1] == 0);
}

// Arguments

static word element_type(const library_call *call) {
    unsigned first = 0;
    while (kind_at(call, first) != KIND_ARRAY && kind_at(call, first) != KIND_ARRAYS)
        first++;
    return call->called->parameters[first].type;
}

// An array's stride comes after its leading dimension or increment.
static const void *array_of_member(const library_call *call, unsigned index, word member) {
    word stride = index + 2 < call->count && kind_at(call, index + 2) == KIND_STRIDE
                      ? call->words[index + 2]
                      : 0;
    return (const void *)(call->words[index] +
                          member * stride * type_bytes(call->called->parameters[index].type));
}

// Returns what Fortran takes for an argument, for one member of the batch. The low half of a word
// is its int.
static const void *argument(const host_job *job, unsigned index, word member) {
    static const char *const letters[] = {
        [KIND_OPERATION] = "NTC", [KIND_FILL] = "LU", [KIND_DIAGONAL] = "NU", [KIND_SIDE] = "LR"};
    static const int no_depth = 0;
    const library_call *call = &job->call;
    parameter_kind kind = kind_at(call, index);
    if (kind < LENGTH(letters) && letters[kind])
        return &letters[kind][call->words[index]];
    if (kind == KIND_DEPTH && is_zero_scalar(element_type(call), job_scalar(job, index + 1)))
        return &no_depth;
    if (kind == KIND_SCALAR)
        return job_scalar(job, index);
    if (kind == KIND_ARRAY)
        return array_of_member(call, index, member);
    if (kind == KIND_ARRAYS)
        return ((void *const *)pointer_at(call, index))[member];
    return kind < KIND_LONG ? &call->words[index] : pointer_at(call, index);
}

// The routines below have `job` and `member` at hand.
#define AT(index) argument(job, index, member)

static outcome submit_with(library_call *call, outcome (*run)(host_job *), const char *first,
                           const char *second) {
    host_job job = {.run = run};
    LIBRARY_TRY(blas_find(call, element_type(call), first, &job.functions[0]));
    if (second)
        LIBRARY_TRY(blas_find(call, element_type(call), second, &job.functions[1]));
    return host_submit_job(call, &job, sizeof job);
}

// Routines that BLAS has

static outcome run_direct(host_job *job) {
    const library_call *call = &job->call;
    const parameter *last = &call->called->parameters[call->count - 1];
    void *result = last->kind == KIND_RETURNED ? pointer_at(call, call->count - 1) : NULL;
    if (result && last->type == CUDA_R_32I)
        memset(result, 0, last->bytes); // an index may have 64 bits
    for (word member = 0; member < batch_size(call); member++) {
        const void *addresses[MAX_PARAMETERS];
        unsigned count = 0;
        for (unsigned i = 1; i < call->count - (result || last->kind == KIND_COUNT); i++)
            if (kind_at(call, i) != KIND_STRIDE)
                addresses[count++] = AT(i);
        blas_call(job->functions[0], addresses, count, last->type, result);
    }
    return DONE;
}

// SgemmStridedBatched is sgemm_.
outcome host_direct(library_call *call) {
    const char *name = call->called->name;
    char symbol[16] = {0};
    size_t length = 1 + strcspn(name + 1, "SB_");
    for (size_t i = 0; i < length; i++)
        symbol[i] = (char)tolower(name[i]);
    symbol[length] = '_';
    host_job job = {.run = run_direct};
    LIBRARY_TRY(file_find(&blas, call->owner->device, symbol, "", &job.functions[0]));
    return host_submit_job(call, &job, sizeof job);
}

static outcome run_magnitudes(host_job *job) {
    const word *words = job->call.words, type = job->call.called->parameters[4].type,
               step = 2 * words[3];
    double sum = 0, part;
    for (word i = 0; i < 2; i++) {
        const void *first = (const void *)(words[2] + i * type_bytes(type));
        blas_call(job->functions[0], (const void *const[MAX_PARAMETERS]){&words[1], first, &step},
                  3, type, &part);
        sum += load_element(type, &part, 0);
    }
    store_element(type, pointer_at(&job->call, 4), 0, sum);
    return DONE;
}

// OpenBLAS 0.3.21 gets short complex vectors wrong with AVX-512, so their parts are added up apart.
outcome host_magnitudes(library_call *call) {
    if (!is_complex(element_type(call)))
        return host_direct(call);
    host_job job = {.run = run_magnitudes};
    LIBRARY_TRY(blas_find(call, call->called->parameters[4].type, "asum", &job.functions[0]));
    return host_submit_job(call, &job, sizeof job);
}

// Copies one matrix of the call to another. The leading dimension of each follows it.
static void copy_matrix(const host_job *job, word member, unsigned to, unsigned from, word rows,
                        word columns) {
    const word *words = job->call.words, bytes = type_bytes(element_type(&job->call));
    for (word column = 0; AT(to) != AT(from) && column < columns; column++)
        memcpy((void *)((word)AT(to) + column * words[to + 1] * bytes),
               (const uint8_t *)AT(from) + column * words[from + 1] * bytes,
               (size_t)(rows * bytes));
}

// BLAS works in place.
static outcome run_triangular_product(host_job *job) {
    const word member = 0;
    copy_matrix(job, member, 12, 10, job->call.words[5], job->call.words[6]);
    BLAS_CALL(job->functions[0], AT(1), AT(2), AT(3), AT(4), AT(5), AT(6), AT(7), AT(8), AT(9),
              AT(12), AT(13));
    return DONE;
}

outcome host_triangular_product(library_call *call) {
    return submit_with(call, run_triangular_product, "trmm", NULL);
}

// A diagonal matrix on the left is a band that has no other elements. If its increment is negative,
// the columns are taken backwards instead.
static outcome run_diagonal_product(host_job *job) {
    const word member = 0, *words = job->call.words, bytes = type_bytes(element_type(&job->call));
    const word zero = 0, one = 1, pitch = labs(words[7]), direction = words[7] < 0 ? -1 : 1;
    copy_matrix(job, member, 8, 4, words[2], words[3]);
    for (word i = 0; i < words[3]; i++) {
        const void *column = (const void *)(words[8] + i * words[9] * bytes);
        const word factor = words[6] + vector_index(i, words[3], words[7]) * bytes;
        if (words[1] == CUBLAS_SIDE_LEFT && pitch)
            BLAS_CALL(job->functions[0], "U", "N", "N", AT(2), &zero, AT(6), &pitch, column,
                      &direction);
        else
            BLAS_CALL(job->functions[1], AT(2), (const void *)factor, column, &one);
    }
    return DONE;
}

outcome host_diagonal_product(library_call *call) {
    return submit_with(call, run_diagonal_product, "tbmv", "scal");
}

// Computes the rectangle of syrkx's result that starts at a row and a column.
static void multiply_block(const host_job *job, const word first[2], const word lengths[2]) {
    const word member = 0, *words = job->call.words, type = element_type(&job->call),
               bytes = type_bytes(type), is_turned = words[2] != CUBLAS_OP_N,
               depth = is_zero_scalar(type, AT(5)) ? 0 : words[4];
    BLAS_CALL(job->functions[0], &"NT"[is_turned], &"TN"[is_turned], &lengths[0], &lengths[1],
              &depth, AT(5), (void *)(words[6] + first[0] * (is_turned ? words[7] : 1) * bytes),
              AT(7), (void *)(words[8] + first[1] * (is_turned ? words[9] : 1) * bytes), AT(9),
              AT(10), (void *)(words[11] + (first[0] + first[1] * words[12]) * bytes), AT(12));
}

// A triangle is its diagonal, and squares beside that whose widths are powers of two.
static outcome run_half_product(host_job *job) {
    const word size = job->call.words[3], is_lower = job->call.words[1] == CUBLAS_FILL_MODE_LOWER;
    for (word i = 0; i < size; i++) {
        const word width = i & -i, rest = width < size - i ? width : size - i;
        const word first[] = {i - width, i, i - width}, lengths[] = {width, rest, width};
        multiply_block(job, (word[]){i, i}, (word[]){1, 1});
        multiply_block(job, first + is_lower, lengths + is_lower);
    }
    return DONE;
}

outcome host_half_product(library_call *call) {
    return submit_with(call, run_half_product, "gemm", NULL);
}

// Sums of matrices, with OpenBLAS's extensions

// The term's scalar, matrix and leading dimension start at parameter 5 or 8.
static void write_term(const host_job *job, unsigned term, const void *to, const void *pitch) {
    const word member = 0;
    const unsigned first = 5 + 3 * term, is_turned = job->call.words[1 + term] != CUBLAS_OP_N;
    BLAS_CALL(job->functions[0], "C", AT(1 + term), AT(3 + is_turned), AT(4 - is_turned), AT(first),
              AT(first + 1), AT(first + 2), to, pitch);
}

// A term whose scalar is zero is not read. The second is set aside first, since either may be the
// result's own matrix.
static outcome run_matrix_sum(host_job *job) {
    static const float float_one[2] = {1};
    static const double double_one[2] = {1};
    const word member = 0, *words = job->call.words, type = element_type(&job->call),
               bytes = type_bytes(type);
    const void *one =
        type == CUDA_R_32F || type == CUDA_C_32F ? (const void *)float_one : double_one;
    bool has_first = !is_zero_scalar(type, AT(5)), has_second = !is_zero_scalar(type, AT(8));
    if (!words[3] || !words[4])
        return DONE;
    void *second = has_first && has_second ? malloc((size_t)(words[3] * words[4] * bytes)) : NULL;
    if (has_first && has_second && !second)
        return fail(NO_MEMORY, "the host is out of memory");
    if (second)
        write_term(job, 1, second, AT(3));
    if (has_first || has_second)
        write_term(job, !has_first, AT(11), AT(12));
    for (word column = 0; !has_first && !has_second && column < words[4]; column++)
        memset((void *)(words[11] + column * words[12] * bytes), 0, (size_t)(words[3] * bytes));
    if (second)
        BLAS_CALL(job->functions[1], AT(3), AT(4), one, second, AT(3), one, AT(11), AT(12));
    free(second);
    return DONE;
}

outcome host_matrix_sum(library_call *call) {
    return submit_with(call, run_matrix_sum, "omatcopy", "geadd");
}

// Batches of LAPACK's routines

static int *ints_of_member(const host_job *job, unsigned index, word member, word count) {
    return (int *)pointer_at(&job->call, index) + member * count;
}

static outcome require_pivots(const library_call *call, unsigned index) {
    return call->words[index]
               ? DONE
               : fail(UNSUPPORTED, "on %s it needs an array of pivots", call->owner->device->id);
}

static outcome run_factors(host_job *job) {
    for (word member = 0; member < batch_size(&job->call); member++) {
        int ignored;
        BLAS_CALL(job->functions[0], AT(1), AT(1), AT(2), AT(3),
                  ints_of_member(job, 4, member, job->call.words[1]),
                  AT(5) ? ints_of_member(job, 5, member, 1) : &ignored);
    }
    return DONE;
}

outcome host_factors(library_call *call) {
    LIBRARY_TRY(require_pivots(call, 4));
    return submit_with(call, run_factors, "getrf", NULL);
}

static outcome run_solutions(host_job *job) {
    for (word member = 0; member < batch_size(&job->call); member++)
        BLAS_CALL(job->functions[0], AT(1), AT(2), AT(3), AT(4), AT(5),
                  ints_of_member(job, 6, member, job->call.words[2]), AT(7), AT(8), &(int){0});
    return DONE;
}

outcome host_solutions(library_call *call) {
    LIBRARY_TRY(require_pivots(call, 6));
    return submit_with(call, run_solutions, "getrs", NULL);
}

static outcome run_inverses(host_job *job) {
    const word size = job->call.words[1], room = size + 1;
    void *work = malloc((size_t)room * sizeof(cuDoubleComplex));
    if (!work)
        return fail(NO_MEMORY, "the host is out of memory");
    for (word member = 0; member < batch_size(&job->call); member++) {
        int ignored;
        copy_matrix(job, member, 5, 2, size, size);
        BLAS_CALL(job->functions[0], AT(1), AT(5), AT(6), ints_of_member(job, 4, member, size),
                  work, &room, AT(7) ? ints_of_member(job, 7, member, 1) : &ignored);
    }
    free(work);
    return DONE;
}

outcome host_inverses(library_call *call) {
    LIBRARY_TRY(require_pivots(call, 4));
    return submit_with(call, run_inverses, "getri", NULL);
}

enum { SMALL_SIZE = 32 };

static outcome run_small_inverses(host_job *job) {
    const word size = job->call.words[1], room = SMALL_SIZE;
    cuDoubleComplex work[SMALL_SIZE];
    int pivots[SMALL_SIZE];
    for (word member = 0; member < batch_size(&job->call); member++) {
        int *problem = ints_of_member(job, 6, member, 1);
        copy_matrix(job, member, 4, 2, size, size);
        BLAS_CALL(job->functions[0], AT(1), AT(1), AT(4), AT(5), pivots, problem);
        BLAS_CALL(job->functions[1], AT(1), AT(4), AT(5), pivots, work, &room, problem);
    }
    return DONE;
}

outcome host_small_inverses(library_call *call) {
    if (call->words[1] > SMALL_SIZE || !call->words[6])
        return fail(BAD_VALUE, "it needs at most %d rows, and an array of results", SMALL_SIZE);
    return submit_with(call, run_small_inverses, "getrf", "getri");
}

static outcome run_reflectors(host_job *job) {
    const word room = job->call.words[2] + 1;
    void *work = malloc((size_t)room * sizeof(cuDoubleComplex));
    if (!work)
        return fail(NO_MEMORY, "the host is out of memory");
    for (word member = 0; member < batch_size(&job->call); member++)
        BLAS_CALL(job->functions[0], AT(1), AT(2), AT(3), AT(4), AT(5), work, &room, &(int){0});
    free(work);
    return DONE;
}

outcome host_reflectors(library_call *call) {
    return submit_with(call, run_reflectors, "geqrf", NULL);
}

static outcome run_least_squares(host_job *job) {
    const word room = 2 * job->call.words[3] + job->call.words[4] + 1;
    void *work = malloc((size_t)room * sizeof(cuDoubleComplex));
    if (!work)
        return fail(NO_MEMORY, "the host is out of memory");
    for (word member = 0; member < batch_size(&job->call); member++) {
        int ignored;
        BLAS_CALL(job->functions[0], "N", AT(2), AT(3), AT(4), AT(5), AT(6), AT(7), AT(8), work,
                  &room, AT(10) ? ints_of_member(job, 10, member, 1) : &ignored);
    }
    free(work);
    return DONE;
}

outcome host_least_squares(library_call *call) {
    if (call->words[1] != CUBLAS_OP_N || call->words[2] < call->words[3])
        return fail(UNSUPPORTED, "the matrices must not be transposed or wider than high");
    return submit_with(call, run_least_squares, "gels", NULL);
}

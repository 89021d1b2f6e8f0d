// cuBLAS and cuBLASLt against plain loops, in streams and in graphs.
#include "common.h"

#include <cublasLt.h>
#include <cublas_v2.h>

using std::vector;

static cublasHandle_t blas;

// Seeded shapes, with gaps between the columns and between the members of the batch.
template <class In, class Out, class Multiply> static void test_products(Multiply multiply) {
    for (int trial = 0; trial < 6; trial++) {
        const int m = 1 + pick(9), n = 1 + pick(9), k = 1 + pick(9), pitch = 12, stride = 128;
        const int turn_a = pick(2), turn_b = pick(2), beta = pick(3) - 1, count = 3;
        mirrored<In> a(small_integers<In>(count * stride)), b(small_integers<In>(count * stride));
        mirrored<Out> c(small_integers<Out>(count * stride));
        PASSES(multiply((cublasOperation_t)turn_a, (cublasOperation_t)turn_b, m, n, k, a.device,
                        b.device, beta, c.device, pitch, stride, count));
        vector<Out> found = c.fetch();
        int wrong = 0;
        for (int at = 0; at < count * stride; at++) {
            int first = at - at % stride, i = at % stride % pitch, j = at % stride / pitch;
            float sum = (float)c.host[at] * (float)(i < m && j < n ? beta : 1);
            for (int l = 0; i < m && j < n && l < k; l++)
                sum += 2 * (float)a.host[first + (turn_a ? l + i * pitch : i + l * pitch)] *
                       (float)b.host[first + (turn_b ? j + l * pitch : l + j * pitch)];
            wrong += sum != (float)found[at];
        }
        CHECK(wrong == 0);
    }
}

#define SHAPE(In, Out)                                                                             \
    (cublasOperation_t of_a, cublasOperation_t of_b, int m, int n, int k, In *a, In *b, int times, \
     Out *c, int pitch, int stride, int count)

template <class In, class Out, class Scalar>
static void test_mixed(cudaDataType in, cudaDataType out, cublasComputeType_t compute) {
    test_products<In, Out>([=] SHAPE(In, Out) {
        Scalar alpha = Scalar(2.0F), beta = Scalar((float)times);
        return cublasGemmStridedBatchedEx(blas, of_a, of_b, m, n, k, &alpha, a, in, pitch, stride,
                                          b, in, pitch, stride, &beta, c, out, pitch, stride, count,
                                          compute, CUBLAS_GEMM_DEFAULT);
    });
}

static void test_all_products() {
    test_products<double, double>([] SHAPE(double, double) {
        double alpha = 2, beta = times;
        return cublasDgemmStridedBatched(blas, of_a, of_b, m, n, k, &alpha, a, pitch, stride, b,
                                         pitch, stride, &beta, c, pitch, stride, count);
    });
    test_products<__half, __half>([] SHAPE(__half, __half) {
        __half alpha = 2.0F, beta = (float)times;
        vector<__half *> all;
        for (int i = 0; i < 3 * count; i++)
            all.push_back((i < count ? a : i < 2 * count ? b : c) + i % count * stride);
        mirrored<__half *> lists(all);
        cublasStatus_t status = cublasHgemmBatched(blas, of_a, of_b, m, n, k, &alpha, lists.device,
                                                   pitch, lists.device + count, pitch, &beta,
                                                   lists.device + 2 * count, pitch, count);
        OK(cudaDeviceSynchronize());
        return status;
    });
    test_mixed<__half, float, float>(CUDA_R_16F, CUDA_R_32F, CUBLAS_COMPUTE_32F);
    test_mixed<__nv_bfloat16, __nv_bfloat16, float>(CUDA_R_16BF, CUDA_R_16BF, CUBLAS_COMPUTE_32F);
}

static void test_vectors() {
    mirrored<float> x({3, -4, 0, 12}), y({1, 1, 1, 1}), on_device({2, 0});
    mirrored<cuComplex> z({{1, 2}, {3, -1}});
    mirrored<__half> halves({1.5F, 2.0F, -0.5F, 0.0F});
    float result = 0, two = 2;
    int place = 0;
    cuComplex product = {};
    PASSES(cublasSnrm2(blas, 4, x.device, 1, &result));
    CHECK(fabsf(result - 13) < 1e-5F);
    mirrored<cuComplex> nine(vector<cuComplex>(9, {1, -2}));
    PASSES(cublasScasum(blas, 9, nine.device, 1, &result));
    CHECK(result == 27);
    PASSES(cublasIsamax(blas, 3, x.device, 1, &place));
    PASSES(cublasCdotu(blas, 2, z.device, 1, z.device, 1, &product));
    CHECK(place == 2 && product.x == 5 && product.y == -2);
    PASSES(cublasSaxpy(blas, 2, &two, x.device, 2, y.device, -1));
    CHECK(y.fetch() == vector<float>{1, 7, 1, 1});

    cublasPointerMode_t mode;
    PASSES(cublasSetPointerMode(blas, CUBLAS_POINTER_MODE_DEVICE));
    PASSES(cublasGetPointerMode(blas, &mode));
    PASSES(cublasSscal(blas, 4, on_device.device, y.device, 1));
    PASSES(cublasSdot(blas, 4, x.device, 1, y.device, 1, on_device.device + 1));
    PASSES(cublasDotEx(blas, 3, halves.device, CUDA_R_16F, 1, halves.device, CUDA_R_16F, 1,
                       halves.device + 3, CUDA_R_16F, CUDA_R_32F));
    CHECK(mode == CUBLAS_POINTER_MODE_DEVICE && on_device.fetch()[1] == -26);
    CHECK((float)halves.fetch()[3] == 6.5F);
    PASSES(cublasSetPointerMode(blas, CUBLAS_POINTER_MODE_HOST));
    PASSES(cublasGetVector(2, sizeof(float), x.device + 1, 2, y.host.data(), 3));
    CHECK(y.host == vector<float>{-4, 1, 1, 12});
}

// With a first scalar of zero, the factors are not read.
static void test_no_factors() {
    const float zero = 0, two = 2;
    mirrored<float> unknown(vector<float>(4, NAN)), c({1, 2, 3, 4});
    for (cublasOperation_t of_a : {CUBLAS_OP_N, CUBLAS_OP_T})
        for (cublasOperation_t of_b : {CUBLAS_OP_N, CUBLAS_OP_T})
            PASSES(cublasSgemm(blas, of_a, of_b, 2, 2, 2, &zero, unknown.device, 2, unknown.device,
                               2, &two, c.device, 2));
    PASSES(cublasSgemmEx(blas, CUBLAS_OP_N, CUBLAS_OP_N, 2, 2, 2, &zero, unknown.device, CUDA_R_32F,
                         2, unknown.device, CUDA_R_32F, 2, &two, c.device, CUDA_R_32F, 2));
    CHECK(c.fetch() == vector<float>{32, 64, 96, 128});
    PASSES(cublasSgemm(blas, CUBLAS_OP_N, CUBLAS_OP_N, 2, 2, 2, &zero, unknown.device, 2,
                       unknown.device, 2, &zero, c.device, 2));
    CHECK(c.fetch() == vector<float>(4));
}

static void test_matrices() {
    const double one = 1, two = 2;
    mirrored<double> a({2, 1, 9, 4}), b({1, 2, 3, 4}), c({0, 0, 0, 0});
    PASSES(cublasDtrmm(blas, CUBLAS_SIDE_LEFT, CUBLAS_FILL_MODE_LOWER, CUBLAS_OP_N,
                       CUBLAS_DIAG_NON_UNIT, 2, 2, &one, a.device, 2, b.device, 2, c.device, 2));
    CHECK(c.fetch() == vector<double>{2, 9, 6, 19});
    PASSES(cublasDtrsm(blas, CUBLAS_SIDE_LEFT, CUBLAS_FILL_MODE_LOWER, CUBLAS_OP_N,
                       CUBLAS_DIAG_NON_UNIT, 2, 2, &one, a.device, 2, c.device, 2));
    cublasStatus_t status = cublasDgeam(blas, CUBLAS_OP_T, CUBLAS_OP_N, 2, 2, &one, a.device, 2,
                                        &two, c.device, 2, c.device, 2);
    skip_if(status == CUBLAS_STATUS_NOT_SUPPORTED && !failures); // the BLAS is not OpenBLAS
    PASSES(status);
    CHECK(c.fetch() == vector<double>{4, 13, 7, 12});
    CHECK(cublasDgemv(blas, CUBLAS_OP_N, 2, 2, &one, a.device, 1, b.device, 1, &one, c.device, 1) ==
          CUBLAS_STATUS_INVALID_VALUE);

    mirrored<double> square({1, 2, 2, 2}), right({5, 6}), tall({1, 0, 0, 0, 2, 0}), far({3, 4, 5});
    mirrored<double *> lists({square.device, right.device, c.device, tall.device, far.device});
    mirrored<int> ints({0, 0, 7});
    int info = 7;
    PASSES(cublasDgetrfBatched(blas, 2, lists.device, 2, ints.device, ints.device + 2, 1));
    PASSES(cublasDgetrsBatched(blas, CUBLAS_OP_N, 2, 1, lists.device, 2, ints.device,
                               lists.device + 1, 2, &info, 1));
    PASSES(cublasDgetriBatched(blas, 2, lists.device, 2, ints.device, lists.device + 2, 2,
                               ints.device + 2, 1));
    PASSES(cublasDgelsBatched(blas, CUBLAS_OP_N, 3, 2, 1, lists.device + 3, 3, lists.device + 4, 3,
                              &info, nullptr, 1));
    CHECK(info == 0 && ints.fetch() == vector<int>{2, 2, 0});
    CHECK(right.fetch() == vector<double>{1, 2} && c.fetch() == vector<double>{-1, 1, 1, -0.5});
    CHECK(fabs(far.fetch()[0] - 3) + fabs(far.fetch()[1] - 2) < 1e-12);
}

static void test_wide_forms() {
    const float two = 2;
    int64_t place = -1;
    mirrored<float> x({3, -4, 1, 2}), c(vector<float>(4));
    PASSES(cublasIsamax_64(blas, 4, x.device, 1, &place));
    PASSES(cublasSgemm_64(blas, CUBLAS_OP_N, CUBLAS_OP_T, 2, 2, 2, &two, x.device, 2, x.device, 2,
                          &two, c.device, 2));
    CHECK(place == 2 && c.fetch() == vector<float>{20, -20, -20, 40});

    // This increment is not 1, and the host's BLAS cannot take it.
    cublasStatus_t status = cublasSaxpy_64(blas, 1, &two, x.device, (1LL << 32) + 1, c.device, 1);
    CHECK(status == CUBLAS_STATUS_NOT_SUPPORTED ? c.fetch()[0] == 20 : c.fetch()[0] == 26);
}

static void test_mixed_vectors() {
    const float two = 2;
    __half length;
    mirrored<__half> x({1.5F, 9.0F, 2.0F}), y({1.0F, 2.0F});
    PASSES(cublasScalEx(blas, 2, &two, CUDA_R_32F, x.device, CUDA_R_16F, 2, CUDA_R_32F));
    PASSES(cublasAxpyEx(blas, 2, &two, CUDA_R_32F, x.device, CUDA_R_16F, 2, y.device, CUDA_R_16F, 1,
                        CUDA_R_32F));
    PASSES(cublasNrm2Ex(blas, 2, x.device, CUDA_R_16F, 2, &length, CUDA_R_16F, CUDA_R_32F));
    CHECK((float)length == 5 && (float)y.fetch()[0] == 7 && (float)y.fetch()[1] == 10);
}

// The long vectors are more than one of the host's blocks.
static void test_backward_vectors() {
    const int length = 1500;
    const float two = 2;
    float sum = 0, found = 0;
    mirrored<__half> x({1.0F, 9.0F, 2.0F}), y({1.0F, 3.0F});
    PASSES(cublasAxpyEx(blas, 2, &two, CUDA_R_32F, x.device, CUDA_R_16F, -2, y.device, CUDA_R_16F,
                        1, CUDA_R_32F));
    PASSES(cublasDotEx(blas, 2, x.device, CUDA_R_16F, 2, y.device, CUDA_R_16F, -1, x.host.data(),
                       CUDA_R_16F, CUDA_R_32F));
    CHECK((float)y.fetch()[0] == 5 && (float)x.host[0] == 15);

    mirrored<float> many(small_integers<float>(2 * length));
    for (int i = 0; i < length; i++)
        sum += many.host[2 * (length - 1 - i)] * many.host[i];
    PASSES(cublasDotEx(blas, length, many.device, CUDA_R_32F, -2, many.device, CUDA_R_32F, 1,
                       &found, CUDA_R_32F, CUDA_R_32F));
    CHECK(found == sum);

    mirrored<float> scales({2, 0, 3}), c({1, 1, 1, 1});
    PASSES(cublasSdgmm(blas, CUBLAS_SIDE_LEFT, 2, 2, c.device, 2, scales.device, -2, c.device, 2));
    PASSES(cublasSdgmm(blas, CUBLAS_SIDE_RIGHT, 2, 2, c.device, 2, scales.device, -2, c.device, 2));
    PASSES(cublasSdgmm(blas, CUBLAS_SIDE_LEFT, 2, 2, c.device, 2, scales.device, 0, c.device, 2));
    CHECK(c.fetch() == vector<float>{18, 12, 12, 8});
    PASSES(cublasGetVector_64(2, sizeof(float), c.device, 3, scales.host.data(), 1));
    CHECK(scales.host == vector<float>{18, 8, 3});
}

static void test_half_products() {
    const float two = 2;
    for (int trial = 0; trial < 4; trial++) {
        const int n = 5 + pick(7), k = 1 + pick(9), pitch = 12, is_upper = trial % 2,
                  is_turned = trial / 2;
        const int across = is_turned ? pitch : 1, along = is_turned ? 1 : pitch;
        mirrored<float> a(small_integers<float>(pitch * pitch)),
            b(small_integers<float>(pitch * pitch)), c(small_integers<float>(pitch * pitch));
        PASSES(cublasSsyrkx(blas, (cublasFillMode_t)is_upper, (cublasOperation_t)is_turned, n, k,
                            &two, a.device, pitch, b.device, pitch, &two, c.device, pitch));
        for (int j = 0; j < n; j++)
            for (int i = is_upper ? 0 : j; i < (is_upper ? j + 1 : n); i++) {
                for (int l = 0; l < k; l++)
                    c.host[i + j * pitch] +=
                        a.host[i * across + l * along] * b.host[j * across + l * along];
                c.host[i + j * pitch] *= 2;
            }
        CHECK(c.fetch() == c.host);
    }
}

static void test_decompositions() {
    mirrored<double> a({3, 4, 5, 0}), b({1, 2, 2, 2}), c(vector<double>(4)), scales({2, 0, 3});
    PASSES(cublasDdgmm(blas, CUBLAS_SIDE_LEFT, 2, 2, b.device, 2, scales.device, 2, c.device, 2));
    PASSES(cublasDdgmm(blas, CUBLAS_SIDE_RIGHT, 2, 2, c.device, 2, scales.device, 2, c.device, 2));
    CHECK(c.fetch() == vector<double>{4, 12, 12, 18});

    mirrored<double *> lists({a.device, scales.device, b.device, c.device});
    mirrored<int> problem({7});
    int info = 7;
    PASSES(cublasDgeqrfBatched(blas, 2, 2, lists.device, 2, lists.device + 1, &info, 1));
    PASSES(
        cublasDmatinvBatched(blas, 2, lists.device + 2, 2, lists.device + 3, 2, problem.device, 1));
    CHECK(fabs(a.fetch()[0] + 5) + fabs(a.fetch()[2] + 3) + fabs(scales.fetch()[0] - 1.6) < 1e-12);
    CHECK(info == 0 && problem.fetch()[0] == 0 && c.fetch() == vector<double>{-1, 1, 1, -0.5});

    const cuComplex one = {1, 0};
    mirrored<cuComplex> z({{1, 2}, {0, 0}});
    PASSES(cublasCgemm3m(blas, CUBLAS_OP_N, CUBLAS_OP_N, 1, 1, 1, &one, z.device, 1, z.device, 1,
                         &one, z.device + 1, 1));
    PASSES(cublasCgemmEx(blas, CUBLAS_OP_C, CUBLAS_OP_N, 1, 1, 1, &one, z.device, CUDA_C_32F, 1,
                         z.device, CUDA_C_32F, 1, &one, z.device + 1, CUDA_C_32F, 1));
    CHECK(z.fetch()[1].x == 2 && z.fetch()[1].y == 4);
}

static void test_epilogue() {
    const int size = 8;
    const float one = 1;
    const cublasOperation_t turned = CUBLAS_OP_T;
    const cublasLtEpilogue_t epilogue = CUBLASLT_EPILOGUE_RELU_BIAS;
    mirrored<float> a(small_integers<float>(size * size)), c(small_integers<float>(size * size)),
        d(vector<float>(size * size)), bias(small_integers<float>(size));
    cublasLtHandle_t light;
    cublasLtMatmulDesc_t described;
    cublasLtMatrixLayout_t layout;
    PASSES(cublasLtCreate(&light));
    PASSES(cublasLtMatmulDescCreate(&described, CUBLAS_COMPUTE_32F, CUDA_R_32F));
    PASSES(cublasLtMatrixLayoutCreate(&layout, CUDA_R_32F, size, size, size));
#define SET(name, value)                                                                  \
    PASSES(cublasLtMatmulDescSetAttribute(described, CUBLASLT_MATMUL_DESC_##name, &value, \
                                          sizeof value))
    SET(TRANSA, turned);
    SET(EPILOGUE, epilogue);
    SET(BIAS_POINTER, bias.device);
    PASSES(cublasLtMatmul(light, described, &one, a.device, layout, a.device, layout, &one,
                          c.device, layout, d.device, layout, nullptr, nullptr, 0, nullptr));
    for (int at = 0; at < size * size; at++) {
        float sum = c.host[at] + bias.host[at % size];
        for (int l = 0; l < size; l++)
            sum += a.host[l + at % size * size] * a.host[l + at / size * size];
        d.host[at] = fmaxf(sum, 0);
    }
    CHECK(d.fetch() == d.host);
    PASSES(cublasLtMatrixLayoutDestroy(layout));
    PASSES(cublasLtMatmulDescDestroy(described));
    PASSES(cublasLtDestroy(light));
}

static __global__ void add_one(double *value) {
    *value += 1;
}

// `check` must know that the zero has been written.
static void test_fresh_result() {
    mirrored<double> zero({0});
    double *fresh;
    OK(cudaMalloc(&fresh, sizeof *fresh));
    PASSES(cublasDcopy(blas, 1, zero.device, 1, fresh, 1));
    add_one<<<1, 1>>>(fresh);
    OK(cudaMemcpy(zero.host.data(), fresh, sizeof *fresh, cudaMemcpyDeviceToHost));
    CHECK(zero.host[0] == 1);
    OK(cudaFree(fresh));
}

// Enough launches come in a row for them to be held back. A scalar is read at the call, also in a
// capture, and a graph outlives the handle.
static void test_order(int launches) {
    mirrored<double> value({0});
    cudaStream_t stream;
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    cublasHandle_t own;
    OK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    PASSES(cublasCreate(&own));
    PASSES(cublasSetStream(own, stream));
    auto step = [&](int count, double factor) {
        for (int i = 0; i < count; i++)
            add_one<<<1, 1, 0, stream>>>(value.device);
        PASSES(cublasDscal(own, 1, &factor, value.device, 1));
        *(volatile double *)&factor = 0;
    };
    step(launches, 2);
    step(launches, -1);
    OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    step(3, 2);
    step(1, 0.5);
    OK(cudaStreamEndCapture(stream, &graph));
    OK(cudaGraphInstantiateWithFlags(&executable, graph, 0));
    OK(cudaGraphDestroy(graph));
    PASSES(cublasDestroy(own));
    for (int i = 0; i < 4; i++)
        OK(cudaGraphLaunch(executable, stream));
    OK(cudaStreamSynchronize(stream));
    CHECK(value.fetch()[0] == -3 * launches + 4 * 3.5);
    OK(cudaGraphExecDestroy(executable));
}

int main() {
    cudaStream_t stream;
    skip_if(cublasCreate(&blas) == CUBLAS_STATUS_NOT_INITIALIZED);
    test_order(500);
    test_vectors();
    test_fresh_result();
    test_no_factors();
    test_epilogue();
    OK(cudaStreamCreate(&stream));
    PASSES(cublasSetStream(blas, stream));
    test_vectors();
    test_all_products();
    test_wide_forms();
    test_mixed_vectors();
    test_backward_vectors();
    test_half_products();
    test_matrices();
    test_decompositions();
    PASSES(cublasDestroy(blas));
    return failures != 0;
}

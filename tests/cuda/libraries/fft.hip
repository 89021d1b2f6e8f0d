// cuFFT, under HIP's names, against the definition of the transform.
#include "common.h"

#include <hipfft/hipfftXt.h>

using std::vector;
typedef std::complex<double> number;

// One value of the transform of `rows` by `columns` values, which `at` gives.
template <class Input>
static number defined(int rows, int columns, int k, int l, int sign, Input at) {
    number sum = 0;
    for (int i = 0; i < rows; i++)
        for (int j = 0; j < columns; j++)
            sum += at(i, j) *
                   std::polar(1.0, sign * 2 * M_PI * (1.0 * i * k / rows + 1.0 * j * l / columns));
    return sum;
}

// The input's members are interleaved, and the output has gaps.
static void test_layouts(hipStream_t stream) {
    int sizes[] = {2 + pick(5), 2 + pick(6)}, extents[] = {sizes[0], sizes[1] + 1};
    const int batch = 2, area = extents[0] * extents[1],
              sign = pick(2) ? HIPFFT_FORWARD : HIPFFT_BACKWARD;
    mirrored<double> in(small_integers<double>(2 * batch * area)),
        out(vector<double>(2 * batch * area));
    hipfftHandle plan;
    hipfftResult status =
        hipfftPlanMany(&plan, 2, sizes, sizes, batch, 1, extents, 1, area, HIPFFT_Z2Z, batch);
    skip_if(status == HIPFFT_SETUP_FAILED);
    PASSES(status);
    PASSES(hipfftSetStream(plan, stream));
    PASSES(hipfftExecZ2Z(plan, (hipfftDoubleComplex *)in.device, (hipfftDoubleComplex *)out.device,
                         sign));
    vector<double> found = out.fetch();
    PASSES(hipfftDestroy(plan));
    double error = 0;
    for (int at = 0; at < batch * area; at++)
        if (at % extents[1] < sizes[1])
            error += std::abs(number(found[2 * at], found[2 * at + 1]) -
                              defined(sizes[0], sizes[1], at % area / extents[1], at % extents[1],
                                      sign, [&](int i, int j) {
                                          int place = (i * sizes[1] + j) * batch + at / area;
                                          return number(in.host[2 * place], in.host[2 * place + 1]);
                                      }));
    CHECK(error < 1e-9);
}

// In place, each row of reals is padded. The way back is a graph.
static void test_reals(hipStream_t stream, bool is_in_place) {
    const int rows = 2 + pick(4), columns = 2 + pick(7), half = columns / 2 + 1,
              pitch = is_in_place ? 2 * half : columns;
    mirrored<float> reals(small_integers<float>(rows * pitch)),
        other(vector<float>(2 * rows * half));
    mirrored<float> &spectrum = is_in_place ? reals : other;
    hipfftHandle there, back;
    hipGraph_t graph;
    hipGraphExec_t executable;
    PASSES(hipfftPlan2d(&there, rows, columns, HIPFFT_R2C));
    PASSES(hipfftPlan2d(&back, rows, columns, HIPFFT_C2R));
    PASSES(hipfftSetStream(back, stream));
    OK(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
    PASSES(hipfftExecC2R(back, (hipfftComplex *)spectrum.device, reals.device));
    OK(hipStreamEndCapture(stream, &graph));
    OK(hipGraphInstantiateWithFlags(&executable, graph, 0));
    PASSES(hipfftExecR2C(there, reals.device, (hipfftComplex *)spectrum.device));
    vector<float> found = spectrum.fetch();
    double error = 0;
    for (int at = 0; at < rows * half; at++)
        error += std::abs(number(found[2 * at], found[2 * at + 1]) -
                          defined(rows, columns, at / half, at % half, -1,
                                  [&](int i, int j) { return number(reals.host[i * pitch + j]); }));
    OK(hipGraphLaunch(executable, stream));
    found = reals.fetch();
    for (int at = 0; at < rows * pitch; at++)
        error +=
            at % pitch < columns ? fabsf(found[at] / (float)(rows * columns) - reals.host[at]) : 0;
    CHECK(error < 1e-3);
    OK(hipGraphExecDestroy(executable));
    OK(hipGraphDestroy(graph));
    PASSES(hipfftDestroy(there));
    PASSES(hipfftDestroy(back));
    CHECK(hipfftDestroy(back) == HIPFFT_INVALID_PLAN);
}

// The members of the batch are interleaved in the input, and have a gap between them in the output.
static void test_typed_plan() {
    mirrored<float> in({1, 5, 2, 5, 3, 5, 4, 5}), out(vector<float>(16));
    long long size = 4;
    size_t room;
    hipfftHandle plan;
    PASSES(hipfftCreate(&plan));
    PASSES(hipfftXtMakePlanMany(plan, 1, &size, &size, 2, 1, CUDA_R_32F, &size, 1, 4, CUDA_C_32F, 2,
                                &room, CUDA_C_32F));
    PASSES(hipfftXtExec(plan, in.device, out.device, HIPFFT_FORWARD));
    CHECK(out.fetch() == vector<float>{10, 0, -2, 2, -2, 0, 0, 0, 20, 0, 0, 0, 0, 0, 0, 0});
    PASSES(hipfftDestroy(plan));
}

int main() {
    hipStream_t stream;
    hipfftHandle plan;
    OK(hipStreamCreate(&stream));
    for (int trial = 0; trial < 4; trial++) {
        test_layouts(trial % 2 ? stream : nullptr);
        test_reals(stream, trial % 2);
    }
    test_typed_plan();
    CHECK(hipfftPlan1d(&plan, 0, HIPFFT_C2C, 1) == HIPFFT_INVALID_SIZE);
    return failures != 0;
}

// cuRAND's generators in kernels give NVIDIA's sequences, and the host API gives theirs in its
// order.
#include "common.h"

#include <curand_kernel.h>

using std::vector;

enum { VALUES = 9 };

template <class State> static __global__ void draw(double *values, unsigned long long seed) {
    State state;
    curand_init(seed, 0x50000000123, 1000003, &state);
    *values++ = curand(&state);
    curand_init(7, 3, 1, &state);
    *values++ = curand(&state);
    *values++ = curand_uniform(&state);
    *values++ = curand_uniform_double(&state);
    for (int i = 0; i < 4; i++)
        *values++ = i < 2 ? curand_normal(&state) : curand_normal_double(&state);
    *values = curand(&state);
}

// The values are those of NVIDIA's toolkit 13.0.
template <class State> static void test_sequence(const vector<double> &expected) {
    mirrored<double> values(vector<double>(VALUES, 0.0));
    draw<State><<<1, 1>>>(values.device, 0x123456789abc);
    vector<double> found = values.fetch();
    for (int i = 0; i < VALUES; i++)
        CHECK(fabs(found[i] - expected[i]) < (i == 2 ? 1e-9 : i == 4 || i == 5 ? 1e-5 : 1e-14));
}

// A large mean takes another algorithm than a small one.
static __global__ void draw_others(int *wrong) {
    curandStatePhilox4_32_10_t state, twin;
    curand_init(1, 2, 0, &state);
    for (int i = 0; i < 5; i++, curand(&state)) {
        twin = state;
        uint4 four = curand4(&state);
        *wrong += four.x != curand(&twin) || four.y != curand(&twin) || four.z != curand(&twin) ||
                  four.w != curand(&twin);
    }
    for (double mean = 3; mean < 1000; mean *= 100) {
        double sum = 0, squares = 0, count = 2000;
        for (int i = 0; i < count; i++) {
            double error = curand_poisson(&state, mean) - mean;
            sum += error, squares += error * error;
        }
        *wrong += fabs(sum) > 4 * sqrt(count * mean) || fabs(squares / count / mean - 1) > 0.15;
    }
}

// Each lane is a subsequence, and gives `turn` values at a time.
template <class State>
static __global__ void compare(const unsigned *bits, const float *normals, int offset, int lanes,
                               int turn, int *wrong) {
    State state;
    for (int i = 0; i < 12; i++) {
        int at = offset + i;
        curand_init(7, at / turn % lanes, at / turn / lanes * turn + at % turn, &state);
        *wrong += bits[i] != curand(&state);
    }
    curand_init(7, 1, 0, &state);
    for (int i = 0; i < 2; i++)
        *wrong +=
            fabsf(normals[(turn > 2 ? turn : 2) + i] - (1 + 2 * curand_normal(&state))) > 1e-4F;
}

template <class State> static void test_host_api(curandRngType_t type, int lanes, int turn) {
    mirrored<unsigned> bits(vector<unsigned>(12));
    mirrored<float> normals(vector<float>(8));
    const int offset = 3 * lanes * turn - 6;
    int *wrong = new_number();
    curandGenerator_t generator;
    cudaStream_t stream;
    curandStatus_t status = curandCreateGenerator(&generator, type);
    skip_if(status == CURAND_STATUS_INITIALIZATION_FAILED);
    PASSES(status);
    OK(cudaStreamCreate(&stream));
    PASSES(curandSetStream(generator, stream));
    PASSES(curandSetPseudoRandomGeneratorSeed(generator, 7));
    PASSES(curandGenerateNormal(generator, normals.device, 8, 1, 2));
    PASSES(curandSetGeneratorOffset(generator, offset));
    PASSES(curandGenerate(generator, bits.device, 5));
    PASSES(curandSetPseudoRandomGeneratorSeed(generator, 7));
    PASSES(curandGenerate(generator, bits.device + 5, 7));
    compare<State><<<1, 1, 0, stream>>>(bits.device, normals.device, offset, lanes, turn, wrong);
    CHECK(take_number(wrong) == 0);
    CHECK(type == CURAND_RNG_PSEUDO_PHILOX4_32_10 ||
          curandGenerateNormal(generator, normals.device, 3, 0, 1) ==
              CURAND_STATUS_LENGTH_NOT_MULTIPLE);
    PASSES(curandDestroyGenerator(generator));
}

// Returns one value of 32 bits after each step of a history, which mixes kinds of value with seeds,
// offsets and orders.
static vector<unsigned> draw_history(curandRngType_t type) {
    mirrored<unsigned> bits(vector<unsigned>(5));
    mirrored<double> room(vector<double>(9000));
    curandGenerator_t generator;
    PASSES(curandCreateGenerator(&generator, type));
    PASSES(curandGenerate(generator, bits.device, 1));
    PASSES(curandSetPseudoRandomGeneratorSeed(generator, 7));
    PASSES(curandGenerateUniformDouble(generator, room.device, 8999));
    PASSES(curandSetPseudoRandomGeneratorSeed(generator, 7));
    PASSES(curandGenerate(generator, bits.device + 1, 1));
    PASSES(curandGenerateNormalDouble(generator, room.device, 10, 0, 1));
    PASSES(curandGenerate(generator, bits.device + 2, 1));
    PASSES(curandSetPseudoRandomGeneratorSeed(generator, 8));
    PASSES(curandGenerate(generator, bits.device + 3, 1));
    PASSES(curandSetGeneratorOrdering(generator, CURAND_ORDERING_PSEUDO_LEGACY));
    PASSES(curandSetGeneratorOffset(generator, 40001));
    PASSES(curandGenerate(generator, bits.device + 4, 1));
    PASSES(curandDestroyGenerator(generator));
    return bits.fetch();
}

int main() {
    test_sequence<curandState>({492386797, 2330336254, 0.452994794, 0.29863764537979082,
                                0.300184965, 0.567063749, 0.03046249525251778, 0.91389150037961664,
                                1801996805});
    test_sequence<curandStatePhilox4_32_10_t>(
        {2985473494, 531643458, 0.162713468, 0.59978139796294272, 0.257338971, -0.998946071,
         -0.56195454100487163, 0.99178109849907814, 1292637174});
    test_sequence<curandStateMRG32k3a>({364383396, 2374265601, 0.670354545, 0.75917440272575487,
                                        -0.14819558, 0.340541482, -0.98279907699436087,
                                        0.59730456625661443, 259068129});
    int *wrong = new_number();
    draw_others<<<1, 1>>>(wrong);
    CHECK(take_number(wrong) == 0);
    if (failures)
        return 1;
    test_host_api<curandState>(CURAND_RNG_PSEUDO_DEFAULT, 4096, 1);
    test_host_api<curandStatePhilox4_32_10_t>(CURAND_RNG_PSEUDO_PHILOX4_32_10, 65536, 4);
    test_host_api<curandStateMRG32k3a>(CURAND_RNG_PSEUDO_MRG32K3A, 81920, 1);
    CHECK(draw_history(CURAND_RNG_PSEUDO_XORWOW) ==
          vector<unsigned>{3179217846, 1887683132, 60630951, 1686349610, 460137398});
    CHECK(draw_history(CURAND_RNG_PSEUDO_PHILOX4_32_10) ==
          vector<unsigned>{1713891541, 944871578, 2089876084, 2514399843, 1825995413});
    return failures != 0;
}

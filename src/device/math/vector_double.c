// Instantiates the functions of vector.h and general.h for doubles.
#include "device/math/math.h"

typedef double real;
typedef uint64_t word;
typedef int64_t signed_word;

#define NAMED(name) OWN(name)

enum { FRACTION_BITS = 52, BIAS = 1023 };

// Beyond this angle, three parts of pi are too few.
static const real huge_angle = 0x1p36;

static const real exp_terms[] = {0x1.1f01945744defp-29,
                                 0x1.af5fd60faf6edp-26,
                                 0x1.27e5224e39f81p-22,
                                 0x1.71ddf7bfe1696p-19,
                                 0x1.a01a01878da4ap-16,
                                 0x1.a01a01b01ad84p-13,
                                 0x1.6c16c16c1bd5ap-10,
                                 0x1.111111110f633p-7,
                                 0x1.555555555554bp-5,
                                 0x1.5555555555559p-3,
                                 0x1p-1};
static const real log_terms[] = {0x1.2f0c69ee5b67bp-3, 0x1.39a0f3d184b4bp-3, 0x1.746647a37769ep-3,
                                 0x1.c71c51d81798cp-3, 0x1.2492494239981p-2, 0x1.999999997f74cp-2,
                                 0x1.5555555555594p-1};
static const real log_tail_terms[] = {
    0x1.eb747d70ffd07p-4, 0x1.de265365af232p-4, 0x1.1121117399216p-3, 0x1.3b1360072a407p-3,
    0x1.745d183dd21c2p-3, 0x1.c71c71c564731p-3, 0x1.249249249314fp-2, 0x1.9999999999995p-2};
static const real sine_terms[] = {0x1.5d8f21911b863p-33, -0x1.ae5e57ac15118p-26,
                                  0x1.71de35630b663p-19, -0x1.a01a019bf6526p-13,
                                  0x1.111111110f775p-7,  -0x1.5555555555548p-3};
static const real cosine_terms[] = {-0x1.8fa91d10ea475p-37,
                                    0x1.1ee9e096b5d97p-29,
                                    -0x1.27e4f7f7f90e9p-22,
                                    0x1.a01a019c967fep-16,
                                    -0x1.6c16c16c15045p-10,
                                    0x1.555555555554bp-5,
                                    -0x1p-1};
static const real atan_terms[] = {
    0x1.afb74f6ff0dc7p-17, -0x1.378c28d4611fcp-13, 0x1.ab142c736472cp-11, -0x1.73e1ac9981121p-9,
    0x1.d184075d92e76p-8,  -0x1.c3243b377366bp-7,  0x1.65de72ccc3007p-6,  -0x1.e80748a0a123dp-6,
    0x1.2b8f2b7fff41bp-5,  -0x1.5954cb16232ddp-5,  0x1.82bc298a6e309p-5,  -0x1.ae5540f30b9fdp-5,
    0x1.e1b98b09c185fp-5,  -0x1.110e22c0971ap-4,   0x1.3b1360c434908p-4,  -0x1.745d112a4ea93p-4,
    0x1.c71c71780c139p-4,  -0x1.249249235be91p-3,  0x1.9999999994b3ap-3,  -0x1.555555555551dp-2};
static const real asin_terms[] = {
    0x1.04d5ea8f872c9p-5, -0x1.081a17c7d870bp-6, 0x1.3edcf7a4cca53p-6, 0x1.ad64a717bed48p-8,
    0x1.8e94c8e5380f4p-7, 0x1.c704a3d7113e9p-7,  0x1.1c6b8b7626c87p-6, 0x1.6e89f9a9acd5bp-6,
    0x1.f1c72c042bb48p-6, 0x1.6db6db4305aedp-5,  0x1.333333336de93p-4, 0x1.5555555555391p-3};
static const real pi_parts[] = {0x1.921fb54442d18p+1, 0x1.1a62633145c06p-53,
                                0x1.c1cd129024e08p-106};
static const real ln_2_parts[] = {0x1.62e42fefa39efp-1, 0x1.abc9e3b39803fp-56};
static const real ln_10_parts[] = {0x1.26bb1bbb55516p+1, -0x1.f48ad494ea3e9p-53};
static const real log2_e_parts[] = {0x1.71547652b82fep+0, 0x1.777d0ffda0d24p-56};
static const real log10_e_parts[] = {0x1.bcb7b1526e50ep-2, 0x1.95355baaafad3p-57};
static const real log10_2_parts[] = {0x1.34413509f79ffp-2, -0x1.9dc1da994fd21p-59};
static const real two_thirds_parts[] = {0x1.5555555555555p-1, 0x1.5555555555555p-55};

static const real small_erf_terms[] = {
    0x1.05ffd737fb32ep-34, -0x1.389d4f2641625p-30, 0x1.f7b4bf3b13964p-27, -0x1.5f1ecb6f0764cp-23,
    0x1.b9df224ca4b97p-20, -0x1.f4d1e3183f7aep-17, 0x1.f9a321d5b8e1ep-14, -0x1.c02db3dac435fp-11,
    0x1.565bcd0dbaa38p-8,  -0x1.b82ce31284ep-6,    0x1.ce2f21a042b3p-4,   -0x1.812746b0379e6p-2,
    0x1.06eba8214db69p-3};
static const real erfc_terms[] = {
    -0x1.761e0e5e55029p-27, 0x1.3a04218dba9cep-24,  0x1.0ff849276c468p-24,  -0x1.a24cc07a65a4bp-21,
    0x1.464f240f0426ap-22,  0x1.7cece4a5f3897p-18,  -0x1.78bbcf6e8bc56p-17, -0x1.9919133f3f242p-16,
    0x1.3be16bc417ac3p-13,  -0x1.a1e170addcaaap-13, -0x1.8d4aaa5e485cbp-11, 0x1.49c675d45b6ep-8,
    -0x1.096238736148cp-6,  0x1.3079edeb0464bp-5,   -0x1.0fb06dfea1222p-4,  0x1.7fee004e6a6fcp-4,
    -0x1.9ddb23c3e5976p-4,  0x1.16ecefcfa2cc8p-4,   0x1.f7f5df66fd1p-7,     -0x1.1df1ad154a266p-3,
    0x1.3ba5916e9fd7fp+0};
static const real erfc_bound = 30;

#include "device/math/vector.h"

#include "device/math/general.h"

double OWN(vector_powi)(double x, int n) {
    return OWN(vector_pow)(x, n);
}

// Instantiates the functions of vector.h and general.h for floats.
#include "device/math/math.h"

typedef float real;
typedef uint32_t word;
typedef int32_t signed_word;

#define NAMED(name) OWN(name##f)

enum { FRACTION_BITS = 23, BIAS = 127 };

// Beyond this angle, three parts of pi are too few.
static const real huge_angle = 0x1p20F;

static const real exp_terms[] = {0x1.9e3d8ap-13F, 0x1.6d3f2ep-10F, 0x1.1112fp-7F,
                                 0x1.5554f4p-5F,  0x1.555554p-3F,  0x1p-1F};
static const real log_terms[] = {0x1.31e08cp-2F, 0x1.995ed6p-2F, 0x1.55557ap-1F};
static const real log_tail_terms[] = {0x1.dfa114p-3F, 0x1.24528p-2F, 0x1.999ap-2F};
static const real sine_terms[] = {-0x1.988e74p-13F, 0x1.110524p-7F, -0x1.55554p-3F};
static const real cosine_terms[] = {0x1.993efap-16F, -0x1.6c09c8p-10F, 0x1.555546p-5F, -0x1p-1F};
static const real atan_terms[] = {0x1.7eaa16p-9F, -0x1.0c17b4p-6F, 0x1.61ed38p-5F, -0x1.354fc2p-4F,
                                  0x1.b4de08p-4F, -0x1.230a7ep-3F, 0x1.9978eap-3F, -0x1.5554dcp-2F};
static const real asin_terms[] = {0x1.59be06p-5F, 0x1.8bc438p-6F, 0x1.7488f2p-5F, 0x1.330172p-4F,
                                  0x1.5555cap-3F};
static const real pi_parts[] = {0x1.921fb4p+1F, 0x1.4442dp-23F, 0x1.846988p-47F};
static const real ln_2_parts[] = {0x1.62e43p-1F, -0x1.05c61p-29F};
static const real ln_10_parts[] = {0x1.26bb1cp+1F, -0x1.12aabap-25F};
static const real log2_e_parts[] = {0x1.715476p+0F, 0x1.4ae0cp-26F};
static const real log10_e_parts[] = {0x1.bcb7b2p-2F, -0x1.5b235ep-27F};
static const real log10_2_parts[] = {0x1.344136p-2F, -0x1.ec10cp-27F};
static const real two_thirds_parts[] = {0x1.555556p-1F, -0x1.555556p-26F};

static const real small_erf_terms[] = {0x1.4a569p-14F,  -0x1.a45088p-11F, 0x1.54127p-8F,
                                       -0x1.b7fabap-6F, 0x1.ce2d1p-4F,    -0x1.81273ep-2F,
                                       0x1.06eba8p-3F};
static const real erfc_terms[] = {0x1.5d5e44p-8F,  -0x1.0e3824p-6F, 0x1.2f0f46p-5F, -0x1.0f8d84p-4F,
                                  0x1.800b78p-4F,  -0x1.9ddb7ap-4F, 0x1.16eb52p-4F, 0x1.f7f52ap-7F,
                                  -0x1.1df1aap-3F, 0x1.3ba592p+0F};
static const real erfc_bound = 11;

#include "device/math/vector.h"

#include "device/math/general.h"

// -log(erfc(x)) / x, up to 4
static const real erf_terms[] = {0x1.caf77cp-20F, 0x1.b377b4p-16F, -0x1.5aacb2p-12F,
                                 0x1.31408ep-10F, 0x1.2d606ap-12F, -0x1.3d3b78p-6F,
                                 0x1.a52afep-4F,  0x1.45f27ap-1F,  0x1.20dd76p+0F};

// (2^r - 1) / r, for |r| up to 1/2
static const real exp2_terms[] = {0x1.5bef24p-10F, 0x1.3cea5ap-7F, 0x1.c6b6bp-5F, 0x1.ebf9bcp-3F,
                                  0x1.62e42ap-1F};

float OWN(vector_erff)(float x) {
    float size = choose(ABS(x) > 4, 4, ABS(x)),
          power = size * horner(erf_terms, sizeof erf_terms / sizeof(real), 1, size);
    return WITH_SIGN(OWN(vector_expm1f)(-power), x);
}

// The fast level lets the logarithm's error grow with the exponent. Results below 2^-126.5 are
// zero, and those above 2^127.5 infinite.
float OWN(rough_powf)(float x, float y) {
    float power = y * OWN(vector_log2f)(ABS(x));
    power = choose(power < -BIAS, -BIAS, choose(power > BIAS + 1, BIAS + 1, power));
    float shifted = power + (rounder + BIAS), rest = power - (shifted - (rounder + BIAS));
    return finish_power(
        x, y, FMA(POLYNOMIAL(exp2_terms, rest), rest, 1) * REAL(BITS(shifted) << FRACTION_BITS));
}

float OWN(vector_powif)(float x, int n) {
    return (float)OWN(vector_pow)((double)x, n);
}

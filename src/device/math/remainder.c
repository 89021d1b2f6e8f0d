// Exact remainders, by long division of the significands. A float's are those of the same doubles.
#include "device/math/math.h"

// So many bits of the quotient fit into one 64-bit division.
enum { DIGITS = 53, STEP = 64 - DIGITS };

static uint64_t significand(double x, int *exponent) {
    return (uint64_t)(OWN(frexp)(x, exponent) * 0x1p53);
}

// For x at least y, and both finite and positive. `quotient` gets its lowest bits.
static double divide(double x, double y, uint32_t *quotient) {
    int above, below;
    uint64_t rest = significand(x, &above), divisor = significand(y, &below);
    int left = above - below;
    do {
        int step = left < STEP ? left : STEP;
        *quotient = (*quotient << step) + (uint32_t)((rest << step) / divisor);
        rest = (rest << step) % divisor;
        left -= step;
    } while (left > 0);
    return OWN(ldexp)((double)rest, below - DIGITS);
}

// Of the absolute values.
static double truncated_rest(double x, double y, uint32_t *quotient) {
    x = __builtin_fabs(x), y = __builtin_fabs(y), *quotient = 0;
    if (!(x < INFINITE && y > 0))
        return NOT_A_NUMBER;
    return x < y ? x : divide(x, y, quotient);
}

double OWN(fmod)(double x, double y) {
    uint32_t quotient;
    return __builtin_copysign(truncated_rest(x, y, &quotient), x);
}

// glibc gives three bits of the quotient.
double OWN(remquo)(double x, double y, int *lowest_bits) {
    uint32_t quotient;
    double rest = truncated_rest(x, y, &quotient), to_next = __builtin_fabs(y) - rest;
    bool rounds_up = rest > to_next || (rest == to_next && quotient % 2);
    int bits = (int)((quotient + rounds_up) % 8);
    *lowest_bits = __builtin_signbit(x) == __builtin_signbit(y) ? bits : -bits;
    return (rounds_up ? -to_next : rest) * __builtin_copysign(1, x);
}

double OWN(remainder)(double x, double y) {
    int unused;
    return OWN(remquo)(x, y, &unused);
}

float OWN(fmodf)(float x, float y) {
    return (float)OWN(fmod)((double)x, (double)y);
}

float OWN(remquof)(float x, float y, int *lowest_bits) {
    return (float)OWN(remquo)((double)x, (double)y, lowest_bits);
}

float OWN(remainderf)(float x, float y) {
    return (float)OWN(remainder)((double)x, (double)y);
}

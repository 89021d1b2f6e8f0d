// Every function of <math.h> and <complex.h>, and where it may come from. Ferry's own version of
// `name` is `__own_name` in src/device/math, and a vendor's has the prefix that its target gives.
#include "compiler/libc/libc.h"

#include <string.h>

#define MATH(name, traits) {#name, #name "f", traits, 0}
#define EXACT(name) MATH(name, FOLDS | IS_EXACT)
#define COMPLEX(name) MATH(name, IS_COMPLEX)

enum { ELEMENTARY = FOLDS | HAS_VENDOR };

// clang-format off
static const math_function functions[] = {
    MATH(sin, FOLDS | HAS_FAST),        MATH(asin, ELEMENTARY),
    MATH(cos, FOLDS | HAS_FAST),        MATH(acos, ELEMENTARY),
    MATH(tan, ELEMENTARY | HAS_FAST),   MATH(atan, ELEMENTARY),     MATH(atan2, ELEMENTARY),
    MATH(sinh, ELEMENTARY),             MATH(asinh, HAS_VENDOR),
    MATH(cosh, ELEMENTARY),             MATH(acosh, HAS_VENDOR),
    MATH(tanh, ELEMENTARY),             MATH(atanh, HAS_VENDOR),
    MATH(exp, ELEMENTARY | HAS_FAST),   MATH(log, ELEMENTARY | HAS_FAST),
    MATH(exp2, ELEMENTARY | HAS_FAST),  MATH(log2, ELEMENTARY | HAS_FAST),
    MATH(exp10, ELEMENTARY | HAS_FAST), MATH(log10, ELEMENTARY | HAS_FAST),
    MATH(expm1, HAS_VENDOR),            MATH(log1p, HAS_VENDOR),
    MATH(pow, ELEMENTARY | HAS_FAST),   MATH(powi, 0),
    MATH(cbrt, HAS_VENDOR),             MATH(hypot, HAS_VENDOR),
    MATH(erf, HAS_VENDOR),              MATH(erfc, HAS_VENDOR),
    MATH(tgamma, 0),                    MATH(lgamma, 0),            {"lgamma_r", "lgammaf_r", 0, 0},
    {"sincos", "sincosf", HAS_FAST, 2}, MATH(rsqrt, HAS_VENDOR),

    EXACT(sqrt),  EXACT(fma),   EXACT(fabs),  EXACT(copysign),  EXACT(ceil),  EXACT(floor),
    EXACT(trunc), EXACT(round), EXACT(rint),  EXACT(nearbyint),
    MATH(fmax, 0),      MATH(fmin, 0),       MATH(fdim, 0),
    MATH(fmod, HAS_VENDOR),                  MATH(remainder, 0),  MATH(remquo, 0),
    MATH(lrint, 0),     MATH(llrint, 0),     MATH(lround, 0),     MATH(llround, 0),
    MATH(ldexp, 0),     MATH(scalbn, 0),     MATH(scalbln, 0),    MATH(ilogb, 0),  MATH(logb, 0),
    MATH(nextafter, 0), MATH(nexttoward, 0), MATH(nan, 0),
    {"frexp", "frexpf", 0, 1},               {"modf", "modff", 0, 1},

    COMPLEX(creal), COMPLEX(cimag), COMPLEX(conj),  COMPLEX(cproj),  COMPLEX(cabs),   COMPLEX(carg),
    COMPLEX(cexp),  COMPLEX(clog),  COMPLEX(cpow),  COMPLEX(csqrt),
    COMPLEX(csin),  COMPLEX(ccos),  COMPLEX(ctan),  COMPLEX(casin),  COMPLEX(cacos),  COMPLEX(catan),
    COMPLEX(csinh), COMPLEX(ccosh), COMPLEX(ctanh), COMPLEX(casinh), COMPLEX(cacosh), COMPLEX(catanh),
    {"__muldc3", "__mulsc3", IS_COMPLEX, 0},         {"__divdc3", "__divsc3", IS_COMPLEX, 0},
};
// clang-format on

static bool is_spelled(const char *plain, const char *name, size_t length) {
    return strncmp(plain, name, length) == 0 && !plain[length];
}

// The name need not end after `length` letters.
static const math_function *find_function(const char *name, size_t length) {
    for (const math_function *next = functions; next < functions + LENGTH(functions); next++)
        if (is_spelled(next->narrow, name, length) || is_spelled(next->wide, name, length))
            return next;
    return NULL;
}

// Under -ffast-math, glibc before 2.31 renames a function such as expf() to __expf_finite().
const math_function *math_function_named(const char *name) {
    if (starts_with(name, "__") && ends_with(name + strlen("__"), "_finite"))
        return find_function(name + strlen("__"), strlen(name) - strlen("___finite"));
    return find_function(name, strlen(name));
}

const math_function *math_function_of(LLVMValueRef instruction) {
    if (LLVMGetInstructionOpcode(instruction) == LLVMFRem)
        return math_function_named("fmod");
    LLVMValueRef callee = ir_callee(instruction);
    if (!callee || !LLVMIsDeclaration(callee))
        return NULL;
    const char *name = ir_name(callee);
    if (!LLVMGetIntrinsicID(callee))
        return math_function_named(name);
    name += strlen("llvm.");
    return find_function(name, strcspn(name, "."));
}

// Implements the intrinsic functions and the statements for which flang calls its library.
#include "device/fortran/fortran.h"

#pragma clang diagnostic ignored "-Wpedantic" // complex types, without a hosted library

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type
#define REMAINDERS(kind, type, remainder)                                        \
    type _FortranAModReal##kind(type a, type p, const char *file, int line) {    \
        return remainder(a, p);                                                  \
    }                                                                            \
    type _FortranAModuloReal##kind(type a, type p, const char *file, int line) { \
        type rest = remainder(a, p);                                             \
        return rest != 0 && (rest < 0) != (p < 0) ? rest + p : rest;             \
    }
// NOLINTEND(bugprone-macro-parentheses)

REMAINDERS(4, float, __builtin_fmodf)
REMAINDERS(8, double, __builtin_fmod)

// The sum is of squares relative to the largest element so far, which cannot overflow.
double _FortranANorm2_8(const fortran_descriptor *array, const char *file, int line,
                        int dimension) {
    double largest = 0, sum = 0;
    for (uint64_t i = 0, count = fortran_element_count(array); i < count; i++) {
        const void *element = element_at(array, i);
        double size = __builtin_fabs(array->type == TYPE_REAL_4 ? (double)*(const float *)element
                                                                : *(const double *)element);
        if (size > largest) {
            sum = 1 + sum * (largest / size) * (largest / size);
            largest = size;
        } else if (size != 0) {
            sum += (size / largest) * (size / largest);
        }
    }
    return largest * __builtin_sqrt(sum);
}

float _FortranANorm2_4(const fortran_descriptor *array, const char *file, int line, int dimension) {
    return (float)_FortranANorm2_8(array, file, line, dimension);
}

// The front end passes a complex number as its parts, and takes the result from memory.
void __ferry_fortran_complex_power(double *result, double real, double imaginary, int64_t power) {
    double x = 1, y = 0;
    for (uint64_t left = power < 0 ? -(uint64_t)power : (uint64_t)power; left; left /= 2) {
        double product = x * real - y * imaginary, square = real * real - imaginary * imaginary;
        y = left % 2 ? x * imaginary + y * real : y;
        x = left % 2 ? product : x;
        imaginary *= 2 * real;
        real = square;
    }
    double scale = __builtin_fmax(__builtin_fabs(x), __builtin_fabs(y));
    double size = x / scale * x + y / scale * y;
    result[0] = power < 0 ? x / scale / size : x;
    result[1] = power < 0 ? -y / scale / size : y;
}

int _FortranACharacterCompareScalar1(const uint8_t *one, const uint8_t *other, size_t length,
                                     size_t other_length) {
    for (size_t i = 0; i < length || i < other_length; i++) {
        uint8_t own = i < length ? one[i] : ' ', theirs = i < other_length ? other[i] : ' ';
        if (own != theirs)
            return own < theirs ? -1 : 1;
    }
    return 0;
}

_Noreturn void _FortranAStopStatementText(const char *code, size_t length, bool is_error,
                                          bool is_quiet) {
    char text[96];
    size_t end = 0;
    for (; end < length && end + 1 < sizeof text; end++)
        text[end] = code[end];
    text[end] = 0;
    __ferry_stop(is_error ? "ERROR STOP" : "STOP", text, "", 0);
}

_Noreturn void _FortranAStopStatement(int code, bool is_error, bool is_quiet) {
    char digits[sizeof "-2147483648"], *end = digits + sizeof digits, *start = end;
    for (uint32_t left = code < 0 ? -(uint32_t)code : (uint32_t)code; left; left /= 10)
        *--start = (char)('0' + left % 10);
    if (code < 0)
        *--start = '-';
    _FortranAStopStatementText(start, (size_t)(end - start), is_error, is_quiet);
}

_Noreturn void _FortranAReportFatalUserError(const char *message, const char *file, int line) {
    __ferry_stop(message, "", file, (unsigned)line);
}

// Declares what the device's part of flang's runtime library shares. The names that start with
// _FortranA, and their parameters, are flang's.
#ifndef FERRY_DEVICE_FORTRAN_FORTRAN_H
#define FERRY_DEVICE_FORTRAN_FORTRAN_H

#include "device/libc/libc.h"
#include "format/fortran_descriptor.h"

// These are values of CFI_type_t. Flang gives `logical` of 2 to 8 bytes the codes of int_leastN_t.
enum {
    TYPE_INTEGER_1 = 7,
    TYPE_INTEGER_8 = 10,
    TYPE_LOGICAL_2 = 13,
    TYPE_LOGICAL_8 = 15,
    TYPE_REAL_4 = 27,
    TYPE_REAL_8 = 28,
    TYPE_COMPLEX_4 = 34,
    TYPE_COMPLEX_8 = 35,
    TYPE_LOGICAL_1 = 39,
    TYPE_CHARACTER = 40,
    TYPE_DERIVED = 42,
};

// Elements are numbered in Fortran's order. A scalar stands for every element.
static inline uint8_t *element_at(const fortran_descriptor *array, uint64_t number) {
    uint8_t *element = array->address;
    for (unsigned d = 0; d < array->rank; d++) {
        uint64_t extent = (uint64_t)array->dimensions[d].extent;
        element += (int64_t)(number % extent) * array->dimensions[d].stride;
        number /= extent;
    }
    return element;
}

#endif

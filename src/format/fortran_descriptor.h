// Defines flang's descriptor of an array, which is the CFI_cdesc_t of its <ISO_Fortran_binding.h>.
#ifndef FERRY_FORMAT_FORTRAN_DESCRIPTOR_H
#define FERRY_FORMAT_FORTRAN_DESCRIPTOR_H

#include <stdint.h>

enum { FORTRAN_DESCRIPTOR_VERSION = 20240719, MAX_FORTRAN_RANK = 15, FORTRAN_ALLOCATABLE = 2 };

typedef struct fortran_dimension {
    int64_t lower, extent, stride; // the stride is in bytes
} fortran_dimension;

// Only the first `rank` dimensions exist.
typedef struct fortran_descriptor {
    uint8_t *address;
    uint64_t element_bytes;
    int32_t version;
    uint8_t rank;
    int8_t type;
    uint8_t attribute, extra;
    fortran_dimension dimensions[MAX_FORTRAN_RANK];
} fortran_descriptor;

// In device code, the address of this follows the dimensions of a derived type's descriptor.
typedef struct fortran_type {
    uint8_t needs_no_initialization, needs_no_destruction;
} fortran_type;

static inline uint64_t fortran_element_count(const fortran_descriptor *array) {
    uint64_t count = 1;
    for (unsigned d = 0; d < array->rank; d++)
        count *= array->dimensions[d].extent > 0 ? (uint64_t)array->dimensions[d].extent : 0;
    return count;
}

// Sets `first` to the lowest address of an array that has elements, and returns the bytes from
// there to the end of its highest element.
static inline uint64_t fortran_span(const fortran_descriptor *array, uintptr_t *first) {
    uint64_t bytes = array->element_bytes;
    *first = (uintptr_t)array->address;
    for (unsigned d = 0; d < array->rank; d++) {
        int64_t reach = (array->dimensions[d].extent - 1) * array->dimensions[d].stride;
        *first += (uintptr_t)(reach < 0 ? reach : 0);
        bytes += (uint64_t)(reach < 0 ? -reach : reach);
    }
    return bytes;
}

// The front end gives each output statement of device code this much room for its state.
enum { FORTRAN_OUTPUT_BYTES = 256 };

#endif

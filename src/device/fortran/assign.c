// Implements the allocations and assignments for which flang calls its library.
#include "device/fortran/fortran.h"

void *__ferry_fortran_allocate(uint64_t bytes) {
    void *block = malloc(bytes ? bytes : 1);
    if (!block)
        __ferry_stop("the device's heap has no room for an array",
                     "FERRY_HEAP_SIZE sets the heap's size", "", 0);
    return block;
}

// Returns the size of the array.
static uint64_t make_contiguous(fortran_descriptor *array) {
    uint64_t bytes = array->element_bytes;
    for (unsigned d = 0; d < array->rank; d++) {
        array->dimensions[d].stride = (int64_t)bytes;
        bytes *= (uint64_t)array->dimensions[d].extent;
    }
    return bytes;
}

static void allocate_like(fortran_descriptor *to, const fortran_descriptor *from) {
    for (unsigned d = 0; d < from->rank; d++)
        to->dimensions[d] = from->dimensions[d];
    to->address = __ferry_fortran_allocate(make_contiguous(to));
}

// A shorter string is padded with blanks.
static void copy_element(uint8_t *to, uint64_t room, const uint8_t *from, uint64_t bytes) {
    for (uint64_t i = 0; i < room; i++)
        to[i] = i < bytes ? from[i] : ' ';
}

void _FortranAShallowCopyDirect(const fortran_descriptor *to, const fortran_descriptor *from,
                                const char *file, int line) {
    for (uint64_t i = 0, count = fortran_element_count(to); i < count; i++)
        copy_element(element_at(to, i), to->element_bytes, element_at(from, i),
                     from->element_bytes);
}

static bool overlap(const fortran_descriptor *one, const fortran_descriptor *other) {
    uintptr_t first, other_first;
    uint64_t bytes = fortran_span(one, &first), other_bytes = fortran_span(other, &other_first);
    return first < other_first + other_bytes && other_first < first + bytes;
}

static void copy_through_heap(const fortran_descriptor *to, const fortran_descriptor *from) {
    uint64_t count = fortran_element_count(to), bytes = from->element_bytes;
    uint8_t *saved = __ferry_fortran_allocate(count * bytes);
    for (uint64_t i = 0; i < count; i++)
        copy_element(saved + i * bytes, bytes, element_at(from, i), bytes);
    for (uint64_t i = 0; i < count; i++)
        copy_element(element_at(to, i), to->element_bytes, saved + i * bytes, bytes);
    free(saved);
}

static bool has_other_shape(const fortran_descriptor *to, const fortran_descriptor *from) {
    for (unsigned d = 0; d < from->rank; d++)
        if (to->dimensions[d].extent != from->dimensions[d].extent)
            return true;
    return false;
}

// An array that the host has mapped cannot be freed here, so none is ever allocated anew.
void _FortranAAssign(fortran_descriptor *to, const fortran_descriptor *from, const char *file,
                     int line) {
    if (to->type == TYPE_DERIVED)
        __ferry_stop("this assignment of a derived type is not supported on devices",
                     "assign its components", file, (unsigned)line);
    if (!to->address && to->attribute == FORTRAN_ALLOCATABLE)
        allocate_like(to, from);
    if (has_other_shape(to, from))
        __ferry_stop("an assignment would change the shape of an array",
                     "that is not supported on devices", file, (unsigned)line);
    if (overlap(to, from))
        copy_through_heap(to, from);
    else
        _FortranAShallowCopyDirect(to, from, file, line);
}

void _FortranAAssignTemporary(fortran_descriptor *to, const fortran_descriptor *from,
                              const char *file, int line) {
    _FortranAAssign(to, from, file, line);
}

// These two pass a strided array to a procedure that needs a contiguous one.
void _FortranACopyInAssign(fortran_descriptor *copy, const fortran_descriptor *array,
                           const char *file, int line) {
    __builtin_memcpy(copy, array, __builtin_offsetof(fortran_descriptor, dimensions));
    copy->attribute = FORTRAN_ALLOCATABLE;
    allocate_like(copy, array);
    _FortranAShallowCopyDirect(copy, array, file, line);
}

void _FortranACopyOutAssign(const fortran_descriptor *array, fortran_descriptor *copy,
                            const char *file, int line) {
    if (array)
        _FortranAShallowCopyDirect(array, copy, file, line);
    free(copy->address);
}

static const fortran_type *type_of(const fortran_descriptor *variable) {
    return *(const fortran_type *const *)&variable->dimensions[variable->rank];
}

// Flang calls these two for the temporaries of any derived type.
void _FortranAInitialize(const fortran_descriptor *variable, const char *file, int line) {
    if (!type_of(variable)->needs_no_initialization)
        __ferry_stop("devices cannot make a variable of this derived type",
                     "it has default values, or allocatable or pointer components", file,
                     (unsigned)line);
}

void _FortranADestroy(const fortran_descriptor *variable) {
    if (!type_of(variable)->needs_no_destruction)
        __ferry_stop("devices cannot destroy a variable of this derived type",
                     "it has allocatable components or a final procedure", "", 0);
}

bool _FortranAIsContiguous(const fortran_descriptor *array) {
    int64_t bytes = (int64_t)array->element_bytes;
    bool is_contiguous = true;
    for (unsigned d = 0; d < array->rank; bytes *= array->dimensions[d++].extent)
        is_contiguous &= array->dimensions[d].stride == bytes || array->dimensions[d].extent == 1;
    return is_contiguous || bytes == 0;
}

bool _FortranAPointerIsAssociatedWith(const fortran_descriptor *pointer,
                                      const fortran_descriptor *target) {
    if (!target)
        return pointer->address;
    bool is_same = target->address && pointer->address == target->address &&
                   fortran_element_count(target) > 0 && !has_other_shape(pointer, target);
    for (unsigned d = 0; is_same && d < target->rank; d++)
        is_same = pointer->dimensions[d].stride == target->dimensions[d].stride ||
                  target->dimensions[d].extent == 1;
    return is_same;
}

void _FortranAAllocatableSetBounds(fortran_descriptor *array, int dimension, int64_t lower,
                                   int64_t upper) {
    array->dimensions[dimension].lower = upper < lower ? 1 : lower;
    array->dimensions[dimension].extent = upper < lower ? 0 : upper - lower + 1;
}

// These are the values that `stat=` gets.
enum { NOT_ALLOCATED = 11, ALREADY_ALLOCATED = 12, OUT_OF_MEMORY = 19 };

int _FortranAAllocatableAllocate(fortran_descriptor *array, void *stream, bool has_status,
                                 const void *message, const char *file, int line, void *copier) {
    if (array->type == TYPE_DERIVED)
        __ferry_stop("a derived type cannot be allocated on devices", "", file, (unsigned)line);
    if (array->address && !has_status)
        __ferry_stop("the array is already allocated", "", file, (unsigned)line);
    if (array->address)
        return ALREADY_ALLOCATED;
    uint64_t bytes = make_contiguous(array);
    array->address = has_status ? malloc(bytes ? bytes : 1) : __ferry_fortran_allocate(bytes);
    return array->address ? 0 : OUT_OF_MEMORY;
}

int _FortranAAllocatableDeallocate(fortran_descriptor *array, bool has_status, const void *message,
                                   const char *file, int line) {
    if (!array->address && !has_status)
        __ferry_stop("the array is not allocated", "", file, (unsigned)line);
    int status = array->address ? 0 : NOT_ALLOCATED;
    free(array->address);
    array->address = NULL;
    return status;
}

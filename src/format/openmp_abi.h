// The data that clang's host code passes for OpenMP. The layouts and numbers are LLVM's.
#ifndef FERRY_FORMAT_OPENMP_ABI_H
#define FERRY_FORMAT_OPENMP_ABI_H

#include <stdint.h>
#include <string.h>

// This is LLVM's ident_t. The text is ";file;function;line;column;;".
typedef struct source_location {
    int32_t reserved[4];
    const char *text;
} source_location;

// These are LLVM's OpenMPOffloadMappingFlags.
enum {
    MAP_TO = 0x01,
    MAP_FROM = 0x02,
    MAP_ALWAYS = 0x04,
    MAP_DELETE = 0x08,
    MAP_POINTER_AND_OBJECT = 0x10, // the base is the address of a pointer, which is to be attached
    MAP_PARAMETER = 0x20,
    MAP_RETURN = 0x40, // use_device_ptr and use_device_addr
    MAP_PRIVATE = 0x80,
    MAP_LITERAL = 0x100,
    MAP_IMPLICIT = 0x200,
    MAP_PRESENT = 0x1000,
    MAP_ATTACH = 0x4000, // the base is the address of a pointer, and nothing is mapped
};
#define MAP_LOOKUP UINT64_C(0x80000000) // Ferry's own: other items have done the mapping
#define MAP_KEPT UINT64_C(0x40000000) // Ferry's own: a copy on the heap, which the construct frees
#define MAP_CLOSURE UINT64_C(0x20000000) // Ferry's own: the name is a closure_layout
// These two are Ferry's own too. With the first, the base is a fortran_descriptor. With the second,
// that many of its words after the address follow the kernel's other parameters.
#define MAP_DESCRIBED UINT64_C(0x10000000)
#define MAP_WORDS UINT64_C(0xff00000000)
enum { MAP_WORDS_SHIFT = 32 };
// Ferry's own: the program cannot tell whether this has a copy, so the kernel may use the original.
#define MAP_IN_PLACE UINT64_C(0x8000000)
#define MAP_COMPONENTS UINT64_C(0x4000000) // Ferry's own: a component_table follows the name
#define MAP_NON_CONTIGUOUS UINT64_C(0x100000000000)
#define MAP_MEMBER_OF UINT64_C(0xffff000000000000)

enum { DEFAULT_DEVICE = -1, KERNEL_ARGUMENTS_VERSION = 3 };

// A mapper calls __tgt_push_mapper_component() with the handle, for each part of each element.
typedef void mapper(void *handle, void *base, void *begin, int64_t bytes, uint64_t type,
                    const char *name);

// Ferry adds this to describe a pointer or a reference that is reachable from a closure.
typedef struct capture {
    uint64_t offset;
    uint64_t bytes; // the size of the pointee to map, or 0 if it is only looked up
    uint64_t inner; // how many of the following captures are nested in the pointee
} capture;

typedef struct closure_layout {
    const char *name;
    uint64_t count;
    capture captures[];
} closure_layout;

// Ferry adds this to tell which bytes of a Fortran variable of derived type a kernel may use.
typedef struct component_use {
    uint64_t begin, end;
    uint32_t is_written;
    uint32_t is_array; // the kernel may use only some of its elements
} component_use;

typedef struct component_table {
    uint64_t bytes, count; // the variable's size, and the number of uses
    component_use uses[];
} component_table;

static inline size_t component_table_offset(const char *name) {
    return (strlen(name) / sizeof(uint64_t) + 1) * sizeof(uint64_t);
}

// This is LLVM's descriptor_dim. Its stride is in bytes.
typedef struct section_dimension {
    uint64_t offset, count, stride;
} section_dimension;

// The list items of one construct. Each name is ";name;file;line;column;;".
typedef struct map_list {
    uint32_t count;
    void **bases, **begins;
    const int64_t *sizes;
    const uint64_t *types;
    const char *const *names;
} map_list;

// This is LLVM's KernelArgsTy.
typedef struct kernel_arguments {
    uint32_t version, count;
    void **bases, **begins;
    const int64_t *sizes;
    const uint64_t *types;
    const char *const *names;
    mapper *const *mappers;
    uint64_t trip_count; // of the `distribute` loop, or 0
    uint64_t flags;
    int32_t teams[3], thread_limit[3]; // 0 if not given; teams is -1 without a `teams` construct
    uint32_t group_memory;
} kernel_arguments;

#endif

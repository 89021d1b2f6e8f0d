// One device's data environment: which host memory has a counterpart there, and where.
#ifndef FERRY_RUNTIME_API_OPENMP_TABLE_H
#define FERRY_RUNTIME_API_OPENMP_TABLE_H

#include "runtime/core/device.h"

typedef enum mapping_kind {
    MAPPING_COUNTED,    // owns its memory, and goes with its last reference
    MAPPING_DECLARED,   // a `declare target` variable
    MAPPING_ASSOCIATED, // by omp_target_associate_ptr()
} mapping_kind;

// An attached pointer lies inside a mapping, and its device copy points to device memory.
typedef struct attachment {
    uintptr_t place; // on the host; 0 if there is none
    void *value;
} attachment;

typedef struct host_range {
    uintptr_t begin, end;
} host_range;

typedef struct mapping {
    uintptr_t begin, end;
    uintptr_t base; // the array or struct of which this is a part
    uint8_t *on_device;
    void *allocation; // to be freed or, if it is associated, to be unregistered
    mapping_kind kind;
    uint64_t references;
    uint64_t created_by, counted_by; // the numbers of constructs
    attachment *attachments;         // NULL, or one for every 8 bytes
    bool is_read_only;               // on the host
    bool has_gaps;                   // only the members were mapped, not what lies between them
    host_range *members;
    size_t member_count;
    struct thread_context *writer;   // the context that may still be copying into it
    uint64_t writer_round;           // the round in which that copy completes
    struct thread_context *borrower; // its region may still be running, and holds no reference
    uint64_t borrower_round;         // the round in which that region ends
    struct mapping *next;            // in a list of the table's or of a construct's
} mapping;

typedef struct mapping_table {
    void *by_range, *by_base; // search trees
    mapping *declared;
    uint64_t constructs; // counts the constructs, to give each a number
} mapping_table;

// Returns some mapping that overlaps the range, or NULL.
mapping *table_find(const mapping_table *table, uintptr_t begin, size_t bytes);

// Returns the mapping that the pointer points into, to the base of, or just past the end of.
mapping *table_find_pointee(const mapping_table *table, uintptr_t pointer);

// The range must be free. Returns NULL if memory runs out.
mapping *table_add(mapping_table *table, mapping wanted);

// table_remove() combines table_take_out() and mapping_free().
void table_take_out(mapping_table *table, mapping *gone);
void mapping_free(mapping *gone);
void table_remove(mapping_table *table, mapping *gone);

static inline void *mapping_translate(const mapping *within, uintptr_t address) {
    return (void *)((uintptr_t)within->on_device + (address - within->begin));
}

static inline bool mapping_holds(const mapping *within, uintptr_t begin, size_t bytes) {
    return begin >= within->begin && begin + bytes <= within->end;
}

#endif

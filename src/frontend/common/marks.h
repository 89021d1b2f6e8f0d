// Extracts marked code. The headers of a language mark symbols with annotations, and these are
// copied with all that they reach out of the host's IR, or out of another parse for the host's
// target. The marked code of all languages forms one unit.
#ifndef FERRY_FRONTEND_COMMON_MARKS_H
#define FERRY_FRONTEND_COMMON_MARKS_H

#include "frontend/common/extraction.h"

typedef struct mark_set {
    list all;
    map first; // from a symbol to one of its marks
} mark_set;

// A mark is one annotation, such as a use of FERRY_KERNEL.
typedef struct mark {
    LLVMValueRef symbol, on_host;
    const char *name, *file;
    unsigned line;
    bool is_static;          // as the source declares it
    LLVMValueRef arguments;  // a constant struct, or NULL
    const struct role *role; // NULL for a mark that only qualifies another
    const mark_set *set;
    struct mark *next; // the next mark of the same symbol
    void *kernel;      // what a role's `apply` leaves for its `embed`
} mark;

// A role says what the annotations of one name mean.
typedef struct role {
    const char *name;     // without GENERATED_PREFIX
    const char *spelling; // for messages
    bool of_function;
    bool is_device_code; // false if it only changes a function that device code may call
    void (*apply)(extraction *device, mark *marked);

    // Only a role for kernels has this. It adds the host code that launches what `apply` added.
    void (*embed)(extraction *device, const list *kernels, LLVMValueRef first_handle);

    // Variables whose type's name starts with this get the mark without an annotation.
    const char *implied_by_type;
} role;

// `bitcode` is the host's own or another parse of its source. If the device code calls a function
// that has no body and `final` is false, this changes nothing and returns false.
bool extract_marked_code(host_module *host, const list *roles, span bitcode, bool final);

bool has_annotations(const ir *code);

// Returns marks without roles, which the arena owns. A symbol that is marked in its header too is
// listed twice.
list list_annotations(ir *code);

void replace_body_by_return(const ir *code, LLVMValueRef function, uint64_t number);

// Replaces a variable by one in local memory. The owner is the variable itself or its function,
// and if other files may have that too, they all share the new variable.
void replace_by_local_variable(ir *code, LLVMValueRef variable, LLVMValueRef owner,
                               const char *name);

const mark *find_mark(const mark_set *marks, LLVMValueRef symbol, const char *name);

// Returns one of the mark's arguments, which must be an integer.
uint64_t mark_integer(const mark *marked, unsigned index);

// Returns the symbol's name and the mark's source location, for a message.
const char *describe_mark(ir *code, const mark *marked);

#endif

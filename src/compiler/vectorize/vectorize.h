// Whole-function vectorization: one call of the result runs several work-items, one in each lane.
//
// The function is first structurized into nested `if`s and `do` loops. A uniform branch stays a
// branch, and a divergent one runs under a mask. Until its first visible side effect, the vector
// function may also speculate that its lanes agree, as they do away from the edges of an array. If
// they do not, it bails out and starts over with one lane at a time, or with a second vector
// function that does not speculate.
#ifndef FERRY_COMPILER_VECTORIZE_VECTORIZE_H
#define FERRY_COMPILER_VECTORIZE_VECTORIZE_H

#include "compiler/core/pass.h"

// The widest vector, which only a sub-group may ask for.
enum { MAX_VECTOR_LANES = 64 };

// A convergent call of this intrinsic marks a place that the lanes of a sub-group pass together.
#define LOCKSTEP_MARKER "llvm.sideeffect"

typedef struct vectorize_options {
    LLVMValueRef function; // runs one work-item, and returns nothing or a scalar
    unsigned parameter;    // index of the integer parameter that grows by one per lane
    unsigned width;
    bool has_vectors;     // the target has SIMD; otherwise the result will be scalarized
    bool uses_cost_model; // fail if the cost model finds that the result would not pay
    bool never_bails;
    bool spans_rows; // on a GPU: neighboring threads stay neighbors in memory
} vectorize_options;

// Returns a function with the same parameters, whose result is a vector. On failure it returns
// NULL, and puts the reason in the image's remark.
LLVMValueRef vectorize(compilation *compile, vectorize_options wanted);

// structure.c: returns NULL, or how the instruction may make one work-item depend on the progress
// of another. It does not look into a function that the instruction calls.
const char *obstacle_in(LLVMValueRef instruction, bool may_repeat);

// Declares the elementwise form of a pure function of one operand.
LLVMValueRef declare_vector_form(const ir *code, LLVMValueRef scalar, unsigned width);

size_t count_instructions(LLVMValueRef function);

// Returns an exported copy of the function, simplified for one parameter's value if that is given.
LLVMValueRef copy_function(compilation *compile, LLVMValueRef function, unsigned parameter,
                           LLVMValueRef value);

// sub_groups.c: returns how many 32-bit lanes the widest register of a CPU holds.
unsigned count_register_lanes(const compilation *compile);

// cost.c: these serve a CPU whose request leaves the width open. The first is a quick test, which
// spares most kernels the analysis. The second returns 0 if the group's rows are too short.
bool may_gain_from_vectors(const compilation *compile);
unsigned best_vector_width(const compilation *compile);

#endif

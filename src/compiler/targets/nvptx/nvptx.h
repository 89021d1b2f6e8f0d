// What the files of the NVPTX target share.
#ifndef FERRY_COMPILER_TARGETS_NVPTX_NVPTX_H
#define FERRY_COMPILER_TARGETS_NVPTX_NVPTX_H

#include "compiler/ir/flow.h"
#include "compiler/legalize/legalize.h"
#include "compiler/targets/common/common.h"

// instructions.c: this is part of prepare().
void use_instructions(compilation *compile);

// dot_products.c: this is part of lower().
void form_dot_products(compilation *compile);

// These are parts of finalize(), and each has a file of its own.
void promote_single_rows(const ir *code);
void flatten_switches(compilation *compile);
void lower_saturating_casts(ir *code);
void skip_subnormal_tests(ir *code);
void widen_aligned_copies(const ir *code);
void mark_read_only_loads(compilation *compile);
void lower_ordered_atomics(compilation *compile);

// tools.c
void emit_ptx(compilation *compile, output_form form, buffer *output);

#endif

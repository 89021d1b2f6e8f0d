// Declares the hooks of SYCL's entry in the table of languages, and what its files share.
#ifndef FERRY_FRONTEND_SYCL_SYCL_H
#define FERRY_FRONTEND_SYCL_SYCL_H

#include "compiler/ir/reach.h"
#include "frontend/common/language.h"

// Returns a key for a map, which is the same for equal texts.
static inline const void *text_key(const char *text) {
    return (const void *)(uintptr_t)(digest_of(text_span(text)).low | 1);
}

// closures.c

extern const role sycl_roles[];
void give_host_keys(host_module *host, span device_bitcode);

// Returns the user's function, among all that a kernel reaches.
LLVMValueRef find_body(const reach *found);

// Returns a text such as "kernel 'advance' (heat.cpp:41)".
const char *describe_closure(ir *code, LLVMValueRef kernel, LLVMValueRef body);

// remap.c

// Edits the file's text. Returns false if clang must read that text in place of the source.
bool remap_attribute_files(source *file, const list *headers);
void warn_of_untouched_source(const source *file);

// work_group_static.c

void place_work_group_statics(extraction *device, mark *marked);

// symbol_versions.c

void version_inline_symbols(ir *host);

// passes.c

void prepare_sycl_passes(source *file);
span run_sycl_passes(source *file, pass_runner *run_passes, pass_bitcode *parsed);

// An array with this many elements has one for each pass.
enum { HOST_PASS, DEVICE_PASS, PASS_COUNT };

// matching.c

// Gives each kernel of the device pass the name of the host's kernel that it is. Returns NULL, or
// an error message in the host's arena. Columns count only if both passes have read the source.
const char *match_kernels(ir passes[PASS_COUNT], bool have_columns);

// Returns the marks of the kernels that the module defines, each once, in the module's arena.
list list_kernels(ir *code);
const char *describe_kernel(ir *code, const mark *marked);

// layouts.c

// Returns NULL if the kernel's arguments are laid out alike in both passes, or else what differs.
// `alike` maps the host's types that have been compared to the device's.
const char *compare_arguments(ir passes[PASS_COUNT], const LLVMValueRef kernels[PASS_COUNT],
                              map *alike);

// captures.c

// Edits the texts of the files so that their kernels' lambdas capture the same in both passes.
// `edited` is the set of lines that earlier calls have dealt with. Returns false if none is left.
bool align_captures(ir passes[PASS_COUNT], source *files[PASS_COUNT], map *edited);

// vendor_macros.c

// Warns of device code that is left out because no vendor's macro is defined, and has the launch of
// a kernel fail if nothing is left of it. The paths are those of the files that mention such a
// macro. Returns whether it has changed the module.
bool check_vendor_code(ir *code, const list *paths);

#endif

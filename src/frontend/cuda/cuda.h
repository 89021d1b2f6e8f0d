// Declares what the files of the front end for CUDA and HIP share.
#ifndef FERRY_FRONTEND_CUDA_CUDA_H
#define FERRY_FRONTEND_CUDA_CUDA_H

#include "frontend/common/language.h"

// passes.c

// Returns the value of __CUDA_ARCH__.
unsigned cuda_architecture(const options *given);

// Tests whether other files may use this one's device functions and variables.
bool is_relocatable(const options *given);
bool is_hip_source(const source *file);
pass_bitcode run_cuda_passes(source *file);

// extract.c

void extract_cuda(host_module *host, span device_bitcode);

// casts.c

// The first adds flags to the device pass. The second needs those, and its debug information.
void ask_for_access_types(const source *file, list *command);
void align_cast_accesses(ir *code);

// registrations.c

// This pairs a kernel's stub, or a variable's shadow, with the name that the device pass has for
// it.
typedef struct registration {
    LLVMValueRef on_host;
    const char *name;
} registration;

// The host's arena owns both lists.
typedef struct registrations {
    list kernels, variables;
} registrations;

// Reads the code with which clang would register the file with NVIDIA's runtime, and removes it.
registrations take_registrations(ir *host);

// kernels.c

// Adds each kernel to the extraction. Returns what the next needs, in the host's arena.
list add_cuda_kernels(extraction *device, const list *registered);

// Embeds the unit, and makes the stubs launch its kernels.
void embed_cuda_unit(extraction *device, const list *kernels);

// layouts.c

// Returns NULL if the kernel's arguments are laid out alike in both passes, or else what differs.
// `alike` maps the host's types that have been compared to the device's.
const char *compare_parameters(extraction *device, LLVMValueRef stub, LLVMValueRef kernel,
                               map *alike);

// variables.c

void add_cuda_variables(extraction *device, const list *registered);

// Tests whether code or an initial value refers to the symbol.
bool is_in_use(LLVMValueRef symbol);

// managed.c

bool is_managed(LLVMValueRef variable);

// Makes the host's code use the one copy of each __managed__ variable.
void redirect_managed_variables(ir *host);

// device_code.c

// Replaces what is particular to CUDA in the IR of the device pass.
void adapt_cuda_code(ir *code);

// Defines threadIdx and its like, which a __host__ __device__ function may mention.
void define_built_in_variables(ir *host);

#endif

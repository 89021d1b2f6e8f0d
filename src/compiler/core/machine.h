// Selects the target of a compile, and runs LLVM's code generator for it.
#ifndef FERRY_COMPILER_CORE_MACHINE_H
#define FERRY_COMPILER_CORE_MACHINE_H

#include "compiler/core/compilation.h"

// These are NVPTX's, which has flat 64-bit pointers and lays data out as the hosts do.
#define DEFAULT_TRIPLE "nvptx64-nvidia-cuda"
#define DEFAULT_LAYOUT "e-i64:64-i128:128-v16:16-v32:32-n8:16:32:64"

// Registers one of LLVM's code generators, such as X86.
#define REGISTER_CODE_GENERATOR(name)                                    \
    (LLVMInitialize##name##TargetInfo(), LLVMInitialize##name##Target(), \
     LLVMInitialize##name##TargetMC(), LLVMInitialize##name##AsmPrinter())

// Like target_named(), but for an unknown name it ends the process with a list of the known ones.
const target_info *require_target(const char *name);

// Sets the target that the request names, with its sub-group widths and missing features.
void select_target(compilation *compile);

// Whether no kernel has set an option of LLVM's for itself. Only then would another kernel of the
// same target get the same image from this process as from a new one.
bool has_only_target_options(void);

LLVMTargetMachineRef create_machine(const char *triple, const char *processor, const char *features,
                                    LLVMCodeGenOptLevel level);

// The compilation takes ownership of the machine. Its module, if there is one yet, is retargeted.
void use_machine(compilation *compile, LLVMTargetMachineRef machine);

// Turns off the optimizations of the code generator, but not those of the IR.
void generate_quick_code(compilation *compile);

// Gives the module the machine's triple and data layout, or without a machine the neutral ones.
void retarget(const compilation *compile, LLVMModuleRef module);

// Implements emit() for a target whose image is the object file that LLVM writes.
void generate_code(compilation *compile, output_form form, buffer *output);

#endif

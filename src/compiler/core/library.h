// The device library: the bitcode of src/device, which is built into the executable.
#ifndef FERRY_COMPILER_CORE_LIBRARY_H
#define FERRY_COMPILER_CORE_LIBRARY_H

#include "compiler/ir/ir.h"
#include "format/targets.h"

// Whether the device library defines this symbol for the kernels of every target.
bool library_has_symbol(const char *name);

// Links in the library's definitions of the symbols that the module declares, and their callees.
// The library's functions get LIBRARY_ATTRIBUTE, and most are marked for inlining.
void library_link(ir *code, const target_info *target);

// The same for a vendor's maths library, or for Ferry's own if `math` is NULL. Inlining is left to
// the optimizer.
void library_link_math(ir *code, LLVMModuleRef math);

// The same for any module of library code.
void library_link_module(ir *code, LLVMModuleRef module, bool inlines);

// .incbin finds the file on the include path. .ifndef lets several targets share one library.
#define EMBED(name, suffix)                                                                \
    __asm__(".ifndef " #name "_start\n.pushsection .rodata\n.balign 8\n" #name "_start:\n" \
            ".incbin \"" #name suffix "\"\n" #name "_end:\n.popsection\n.endif");          \
    extern const uint8_t name##_start[], name##_end[];

#endif

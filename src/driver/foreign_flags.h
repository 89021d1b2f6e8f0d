// Translates the flags of other compilers into those of clang and Ferry.
#ifndef FERRY_DRIVER_FOREIGN_FLAGS_H
#define FERRY_DRIVER_FOREIGN_FLAGS_H

#include "support/tool.h"

// If the word at `*index` is another compiler's flag, this appends the flags that it means, which
// may be none, and leaves `*index` at its last word. A flag that cannot be honored is fatal.
bool translate_foreign_flag(arena *memory, const list *words, size_t *index, list *meaning);

// If oneMath is installed, this appends the flags that find oneMKL's headers after all others.
void offer_onemkl_headers(arena *memory, list *meaning);

#endif

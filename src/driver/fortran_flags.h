// Sorts the flags that only Fortran compilers have.
#ifndef FERRY_DRIVER_FORTRAN_FLAGS_H
#define FERRY_DRIVER_FORTRAN_FLAGS_H

#include "frontend/clang/options.h"

// Returns false if the word at `*index` means what it does for C. Otherwise this moves the index to
// the flag's last word, and adds to the options what flang is to get for it. `meaning` gets any
// flags that ferry-cc has too.
bool take_fortran_flag(options *given, const list *words, size_t *index, list *meaning);

#endif

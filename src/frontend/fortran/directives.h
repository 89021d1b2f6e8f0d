// Rewrites the OpenMP directives that flang 22.1 miscompiles or refuses.
#ifndef FERRY_FRONTEND_FORTRAN_DIRECTIVES_H
#define FERRY_FRONTEND_FORTRAN_DIRECTIVES_H

#include "support/tool.h"

// Returns an empty span if nothing needs to change. Every line keeps its number and its `path`.
span rewrite_fortran_directives(arena *memory, const char *text, const char *path, bool is_fixed);

#endif

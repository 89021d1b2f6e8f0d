// Corrects what nvcc accepts and clang refuses, where only clang's error tells that from right
// code.
#ifndef FERRY_FRONTEND_CUDA_CORRECTIONS_H
#define FERRY_FRONTEND_CUDA_CORRECTIONS_H

#include "support/tool.h"

// This is an error of clang's, or one of its notes, which then has the error's message.
typedef struct diagnostic {
    const char *path, *message;
    unsigned line, column;
} diagnostic;

// The arena owns the list. The text may have colors.
list read_diagnostics(arena *memory, const char *text);

// Appends the corrected source, and returns true, if one of the diagnostics for this path has a
// correction. Every line keeps its number.
bool correct_errors(span source, const char *path, const list *diagnostics, buffer *corrected);

#endif

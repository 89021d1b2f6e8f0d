// Corrects spellings that nvcc accepts and clang refuses. Every line keeps its number.
#ifndef FERRY_FRONTEND_CUDA_SPELLING_H
#define FERRY_FRONTEND_CUDA_SPELLING_H

#include "support/tool.h"

// Appends the corrected source, and returns true, if there is anything to correct.
bool correct_spelling(span source, buffer *corrected);

#endif

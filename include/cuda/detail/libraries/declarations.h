// Turns the rows of this folder's tables into declarations. Each library's header defines
// FERRY_ROUTINE_ with these, unless libferry is reading it.
#ifndef FERRY_CUDA_DETAIL_LIBRARIES_DECLARATIONS_H
#define FERRY_CUDA_DETAIL_LIBRARIES_DECLARATIONS_H

#include "../../cuComplex.h"
#include "../../cuda_runtime.h"
#include "../../library_types.h"

#include <stdint.h>

// NOLINTBEGIN(bugprone-macro-parentheses): types and lists of parameters
#define FERRY_AFTER_FIRST_(first, ...) __VA_ARGS__
#ifdef FERRY_DEFINES_ROUTINES_
#define FERRY_DECLARE_(result, name, symbol, ...)
#else
#define FERRY_PARAMETER_(type, ...) , type
#define FERRY_DECLARE_(result, name, symbol, ...) \
    FERRY_EXPORTED_ result name(FERRY_AFTER_FIRST_(__VA_ARGS__)) __asm__("ferry_" #symbol);
#endif
// NOLINTEND(bugprone-macro-parentheses)

#endif

// What the environment says about a kernel's maths. libferry and `ferry show` must agree on it.
#ifndef FERRY_FORMAT_MATH_CHOICE_H
#define FERRY_FORMAT_MATH_CHOICE_H

#include "format/request.h"

#include <limits.h>

typedef struct math_choice {
    math_level level;
    char vendor_library[PATH_MAX]; // empty if there is none
    char stamp[64];                // changes with that file
} math_choice;

// Returns NULL, or what is wrong with the settings.
const char *choose_math(const char *target, math_choice *choice);

#endif

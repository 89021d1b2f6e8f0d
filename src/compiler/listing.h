// Prints the kernels of a program for one target: for `ferry show`, and for `ferry-cc -S`.
#ifndef FERRY_COMPILER_LISTING_H
#define FERRY_COMPILER_LISTING_H

#include "compiler/compiler.h"
#include "compiler/embedded.h"

typedef struct listing {
    const char *target;
    const char *kernel; // only kernels whose name contains this are listed
    uint64_t number;    // if not 0, only that one of them, counted from 1
    known_values known;
    list values; // each NAME=VALUE
    text_options text;
    bool wants_arguments; // list the arguments in place of the code
    const char *folder;   // to save each image's code in, or NULL
} listing;

// Returns the options for the kind of launch that most programs make.
listing usual_listing(const char *target);

typedef struct listing_result {
    size_t kernels, failures;
} listing_result;

// A kernel that fails to compile is reported, and the others are still printed.
listing_result print_listing(const listing *wanted, const embedded_code *program, int file);

#endif

// Run time: compiles one kernel of neutral IR for one target. A failure ends the process.
#ifndef FERRY_COMPILER_COMPILER_H
#define FERRY_COMPILER_COMPILER_H

#include "format/request.h"

// Appends the image.
void compile_image(const request *wanted, buffer *written);

// Appends the device code as text: the target's assembly, or with `as_ir` its final IR.
void compile_text(const request *wanted, bool as_ir, buffer *text);

// Appends a module of neutral IR as text.
void print_neutral_ir(span bitcode, buffer *text);

// Runs only those passes that can refuse a kernel on every target.
void check_request(const request *wanted);

#endif

// Reads the device code back out of an object, a shared object or an executable.
#ifndef FERRY_COMPILER_EMBEDDED_H
#define FERRY_COMPILER_EMBEDDED_H

#include "format/symbols.h"

typedef struct embedded_code {
    buffer bytes;
    unit *units;
    size_t count;
    symbol_table symbols;
} embedded_code;

// Returns false if the file is no object at all. Damaged device code ends the process.
bool embedded_read(const char *path, embedded_code *code);
void embedded_free(embedded_code *code);

// Fails if a kernel needs what no device has. The code must be that of a whole program.
void embedded_check(const embedded_code *program);

#endif

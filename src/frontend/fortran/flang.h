// Builds the command lines of flang, which is an optional part of an installation.
#ifndef FERRY_FRONTEND_FORTRAN_FLANG_H
#define FERRY_FRONTEND_FORTRAN_FLANG_H

#include "frontend/clang/options.h"

bool has_openmp(const options *given);

// Starts a command line with flang's path and the user's flags for these runs. If flang is missing,
// this ends the process and says what to install.
list flang_command(options *given, unsigned uses);

// Writes a header or a module to the folder that flang searches first.
void write_for_flang(const char *name, span text);

// mpi.c: writes the files that must come before those of the MPI that a command of flang's would
// use.
void stand_in_for_mpi(arena *memory, const list *command);

// omp_lib.c: the name is as long as omp_lib, so that it can replace that in the fixed form.
#define LATER_OMP_LIB "omp_6_0"
void write_later_omp_lib(arena *memory);
bool needs_later_omp_lib(const char *text);

#endif

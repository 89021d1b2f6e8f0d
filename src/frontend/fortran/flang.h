// Builds the command lines of flang, which is an optional part of an installation.
#ifndef FERRY_FRONTEND_FORTRAN_FLANG_H
#define FERRY_FRONTEND_FORTRAN_FLANG_H

#include "frontend/clang/options.h"

bool has_openmp(const options *given);

// Starts a command line with flang's path and the user's flags for these runs. If flang is missing,
// this ends the process and says what to install.
list flang_command(options *given, unsigned uses);

// mpi.c: returns whether the scratch folder has files that must come before those of the MPI that a
// command of flang's would use.
bool stand_in_for_mpi(arena *memory, const list *command);

#endif

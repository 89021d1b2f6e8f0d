// Starts clang as a child process, and collects its output and diagnostics.
#ifndef FERRY_FRONTEND_CLANG_RUN_H
#define FERRY_FRONTEND_CLANG_RUN_H

#include "frontend/clang/options.h"
#include "support/process.h"

// Starts a command line with clang's path and the flags that find Ferry's headers.
list clang_command(options *given);

// Adds an input, with the type that -x gave it.
void add_input(list *words, const argument *input);

// These two free the command. If clang fails, they end the process after its own diagnostics.
void clang_run(list *command);

// This one returns clang's standard output.
span clang_capture(arena *memory, list *command);

// This describes a run that may have failed. `errors` is a C string that has not been shown yet.
typedef struct clang_result {
    int status;
    span output, errors;
} clang_result;

clang_result clang_try(arena *memory, list *command);

// Shows the errors and warnings, and ends the process after a failure.
void clang_report(clang_result result);

// Shows only the warnings, and ends the process only if -Werror has made one an error.
void clang_report_warnings(arena *memory, clang_result result);

// Starting clang takes as long as compiling a small file. So a run that needs another's bitcode
// starts at the same time as that one, and waits for the bitcode on its standard input.
typedef struct clang_process {
    pid_t child; // 0 if there is none
    int input, output, errors;
} clang_process;

// `run` must have static storage, since it is cancelled at exit. With `captures`, clang's output
// and errors are returned instead of shown, so that a run which proves unneeded stays silent.
void clang_start_waiting(clang_process *run, list *command, bool captures);
clang_result clang_try_waiting(arena *memory, clang_process *run, span bitcode);
void clang_cancel(clang_process *run);

// These make a run that needs no other's output, alongside other work. `run` is static here too.
void clang_start(clang_process *run, list *command);
clang_result clang_finish(arena *memory, clang_process *run);

#endif

// Runs clang.
#ifndef FERRY_DRIVER_CLANG_H
#define FERRY_DRIVER_CLANG_H

#include "driver/options.h"
#include "support/process.h"

// A folder of the installation that this executable belongs to, such as "lib".
const char *installed_folder(arena *memory, const char *name);

// Starts a command line: clang, and what finds Ferry's headers.
list clang_command(options *given);

#define add_words(words, ...) add_word_array(words, (const char *const[]){__VA_ARGS__, NULL})
void add_word_array(list *words, const char *const *more);

// Adds an input, with the language that -x gave it.
void add_input(list *words, const argument *input);

// These free the command.
pid_t clang_start(list *command, process_files files);
void clang_run(list *command);

// Ends the process if clang fails, which has then said why.
void clang_wait(pid_t child);

const char *write_scratch_file(const char *name, span contents);

#endif

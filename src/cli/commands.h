// Declares the subcommands. Each takes the arguments after its name, and exits if it fails.
#ifndef FERRY_CLI_COMMANDS_H
#define FERRY_CLI_COMMANDS_H

#include "support/command_line.h"

#include <ferry/runtime.h>

void command_run(const list *words);
void command_devices(const list *words);
void command_selftest(const list *words);
void command_show(const list *words);
void command_opt(const list *words);
void command_explore(const list *words);
void command_profile(const list *words);
void command_aot(const list *words);
void command_cache(const list *words);
void command_env(const list *words);
void command_compile(const list *words);

// Runs the words from `first` on as a program, with this variable set, and returns the status that
// a shell would give.
int run_program(const list *words, size_t first, const char *variable, const char *value);

// Formats a size for people, such as "1.5 MiB".
const char *size_text(uint64_t bytes, char text[32]);

// Builds a temporary file as `ferry-cc -O3 -fopenmp` would with these words, and returns its path.
const char *build_temporary(const list *words, bool as_object);

void print_bytes(const buffer *bytes);

void describe_device(buffer *text, const ferry_device *device, bool is_chosen);

#endif

#include "frontend/clang/run.h"

#include "support/llvm_tools.h"
#include "support/scratch.h"
#include "support/words.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

// A longer command goes into a response file. This is well below Linux's limit.
enum { MAX_COMMAND_BYTES = 100000 };

void add_input(list *words, const argument *input) {
    const char *type = input->parsed_as ? input->parsed_as : input->type_name;
    add_words(words, "-x", type ? type : "none", input->word);
}

list clang_command(options *given) {
    list command = {0};
    const char *clang = require_llvm_compiler("clang", "FERRY_CLANG");
    list_add(&command, clang);
    if (given->is_cplusplus)
        list_add(&command, "--driver-mode=g++");
    else if (strstr(clang, "++")) // Under such a name, clang would compile C as C++.
        list_add(&command, "--driver-mode=gcc");
    add_words(&command, "-Qunused-arguments", "-D__FERRY__");
    // Naming /usr/include with -isystem would put it before the C++ library's folders.
    const char *headers = installed_path(&given->memory, "include");
    if (strcmp(headers, "/usr/include") != 0)
        add_words(&command, "-isystem", headers);
    // conda-forge's clang puts the folder of LLVM's <omp.h> before all that -isystem names.
    add_words(&command, "-I", installed_path(&given->memory, "include/openmp"));
    // This has an <execution> that comes before the C++ library's, and adds to it under -stdpar.
    add_words(&command, "-isystem", installed_path(&given->memory, "include/stdpar/library"));
    // Host code may include CUDA's headers. It gets Ferry's, unless a toolkit's are on its path.
    add_words(&command, "-idirafter", installed_path(&given->memory, "include/cuda"));
    return command;
}

static pid_t start(list *command, process_files files) {
    SCOPED(buffer) quoted = {0}, reference = {0};
    for (size_t i = 1; i < command->count; i++)
        append_quoted(&quoted, command->items[i]);
    const char *const *words = (const char *const *)command->items;
    const char *short_form[] = {words[0], NULL, NULL};
    if (quoted.size > MAX_COMMAND_BYTES) {
        buffer_printf(&reference, "@%s", write_scratch_file("words", buffer_span(&quoted)));
        short_form[1] = buffer_text(&reference);
        words = short_form;
    }
    pid_t child = process_start(words, files);
    if (child < 0)
        die("cannot run '%s': %s", words[0], strerror(errno));
    list_free(command);
    return child;
}

static void require_success(int status) {
    if (status != -1 && WIFSIGNALED(status))
        die("clang was stopped by a signal: %s", strsignal(WTERMSIG(status)));
    if (status != 0)
        exit(1);
}

void clang_run(list *command) {
    require_success(process_wait(start(command, (process_files){INHERITED, INHERITED, INHERITED})));
}

static int create_capture(void) {
    int file = memory_file((span){0});
    if (file < 0)
        die("cannot create a file in memory: %s", strerror(errno));
    return file;
}

static span take_capture(arena *memory, int file) {
    buffer bytes = {0};
    if (file != INHERITED && (!memory_file_read(&bytes, file) || close(file) != 0))
        die("cannot read clang's output: %s", strerror(errno));
    return arena_keep_buffer(memory, &bytes);
}

clang_result clang_try(arena *memory, list *command) {
    int output = create_capture(), errors = create_capture();
    int status = process_wait(start(command, (process_files){INHERITED, output, errors}));
    return (clang_result){status, take_capture(memory, output), take_capture(memory, errors)};
}

void clang_report(clang_result result) {
    write_all(STDERR_FILENO, result.errors);
    require_success(result.status);
}

span clang_capture(arena *memory, list *command) {
    clang_result result = clang_try(memory, command);
    clang_report(result);
    return result.output;
}

// Each line belongs to the latest diagnostic, so a warning keeps its notes and quoted source.
void clang_report_warnings(arena *memory, clang_result result) {
    char *rest = arena_printf(memory, "%s", (const char *)result.errors.data);
    bool is_warning = false, is_fatal = false;
    for (char *line; (line = strsep(&rest, "\n"));) {
        is_fatal |= strstr(line, "[-Werror") != NULL;
        if (strstr(line, "warning: ") || strstr(line, "[-Werror"))
            is_warning = true;
        else if (strstr(line, "error: ") || strstr(line, " generated.") || !*line)
            is_warning = false;
        if (is_warning)
            fprintf(stderr, "%s\n", line);
    }
    if (is_fatal)
        exit(1);
}

// Clang takes empty input for a valid, empty module. These bytes are sent first, so that a waiting
// clang fails instead if this process is killed.
static const uint8_t bitcode_magic[] = {'B', 'C', 0xc0, 0xde};

static list all_waiting;

void clang_cancel(clang_process *run) {
    if (!run->child)
        return;
    kill(run->child, SIGKILL);
    process_wait(run->child);
    run->child = 0;
    const int files[] = {run->input, run->output, run->errors};
    for (size_t i = 0; i < LENGTH(files); i++)
        if (files[i] != INHERITED)
            close(files[i]);
}

static void cancel_all(void) {
    each_item(clang_process *, run, &all_waiting)
        clang_cancel(run);
}

static void start_in_background(clang_process *run, list *command, int input, bool captures) {
    if (!all_waiting.count)
        atexit(cancel_all);
    list_add(&all_waiting, run);
    run->output = captures ? create_capture() : INHERITED;
    run->errors = captures ? create_capture() : INHERITED;
    run->child = start(command, (process_files){input, run->output, run->errors});
}

void clang_start(clang_process *run, list *command) {
    run->input = INHERITED;
    start_in_background(run, command, INHERITED, true);
}

clang_result clang_finish(arena *memory, clang_process *run) {
    int status = process_wait(run->child);
    run->child = 0;
    return (clang_result){status, take_capture(memory, run->output),
                          take_capture(memory, run->errors)};
}

// SIGPIPE is ignored, so if clang dies early, the write fails and clang's exit status says why.
void clang_start_waiting(clang_process *run, list *command, bool captures) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        die("cannot create a pipe: %s", strerror(errno));
    signal(SIGPIPE, SIG_IGN);
    run->input = ends[1];
    start_in_background(run, command, ends[0], captures);
    close(ends[0]);
    write_all(run->input, (span){bitcode_magic, sizeof bitcode_magic});
}

clang_result clang_try_waiting(arena *memory, clang_process *run, span bitcode) {
    REQUIRE(bitcode.size > sizeof bitcode_magic, "bitcode that LLVM has read or written");
    write_all(run->input,
              (span){bitcode.data + sizeof bitcode_magic, bitcode.size - sizeof bitcode_magic});
    close(run->input);
    return clang_finish(memory, run);
}

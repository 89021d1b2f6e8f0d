#include "driver/clang.h"

#include "driver/driver.h"
#include "driver/words.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

// Well below what Linux lets one command line have.
enum { MAX_COMMAND_BYTES = 100000 };

const char *installed_folder(arena *memory, const char *name) {
    char *executable = realpath("/proc/self/exe", NULL);
    if (!executable)
        die("cannot find this executable: %s", strerror(errno));
    arena_keep(memory, executable);
    return arena_printf(memory, "%s/%s", dirname(dirname(executable)), name);
}

void add_word_array(list *words, const char *const *more) {
    while (*more)
        list_add(words, *more++);
}

void add_input(list *words, const argument *input) {
    if (input->language)
        add_words(words, "-x", input->language, input->word, "-x", "none");
    else
        list_add(words, input->word);
}

list clang_command(options *given) {
    const char *chosen = getenv("FERRY_CLANG");
    list command = {0};
    list_add(&command, chosen && *chosen ? chosen : FERRY_DEFAULT_CLANG);
    if (given->is_cplusplus)
        list_add(&command, "--driver-mode=g++");
    add_words(&command, "-Qunused-arguments", "-D__FERRY__", "-isystem",
              installed_folder(&given->memory, "include"));
    return command;
}

const char *write_scratch_file(const char *name, span contents) {
    const char *path = scratch_path(name);
    int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (file < 0 || !write_all(file, contents) || close(file) != 0)
        die("cannot write '%s': %s", path, strerror(errno));
    return path;
}

pid_t clang_start(list *command, process_files files) {
    buffer quoted = {0}, reference = {0};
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
        die("cannot run '%s': %s\n  Install clang " FERRY_LLVM_MAJOR ", or name it in FERRY_CLANG.",
            words[0], strerror(errno));
    buffer_free(&quoted);
    buffer_free(&reference);
    list_free(command);
    return child;
}

void clang_wait(pid_t child) {
    int status = process_wait(child);
    if (status != -1 && WIFSIGNALED(status))
        die("clang was stopped by a signal: %s", strsignal(WTERMSIG(status)));
    if (status != 0)
        exit(1);
}

void clang_run(list *command) {
    clang_wait(clang_start(command, (process_files){INHERITED, INHERITED, INHERITED}));
}

// ferry run
#include "cli/commands.h"
#include "driver/driver.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

const char *build_temporary(const list *words, bool as_object) {
    const char *output = scratch_path("program");
    list command = {0};
    list_add(&command, "-O3");
    list_add(&command, "-fopenmp");
    bool is_cplusplus = false;
    each_item(const char *, word, words)
        is_cplusplus |= source_family(word) && strcmp(source_family(word), "c++") == 0;
    if (is_cplusplus)
        list_add(&command, "-fsycl");
    list_add_all(&command, words);
    list_add(&command, as_object ? "-c" : "-lm");
    list_add(&command, "-o");
    list_add(&command, output);
    driver_run(&command, is_cplusplus);
    list_free(&command);
    return output;
}

void command_run(const list *words) {
    list build = {0}, arguments = {0};
    list_add(&arguments, "program");
    list *current = &build;
    each_item(char *, word, words) {
        if (current == &build && strcmp(word, "--") == 0)
            current = &arguments;
        else
            list_add(current, word);
        if (current == &build && source_family(word))
            arguments.items[0] = word;
    }
    if (!build.count)
        die("'ferry run' needs a source file");
    // The program takes this process's place, so its file is removed while it is still open.
    int program = open(build_temporary(&build, false), O_RDONLY | O_CLOEXEC);
    if (program >= 0) {
        scratch_remove();
        signal(SIGPIPE, SIG_DFL);
        fexecve(program, (char *const *)arguments.items, environ);
    }
    die("cannot run the program: %s", strerror(errno));
}

// `ferry run` builds a program in a temporary file, and runs it.
#include "cli/commands.h"
#include "driver/driver.h"
#include "driver/flags.h"
#include "frontend/languages.h"
#include "support/scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

// Rejects stray arguments, for which the driver's error would mention flags that the user never
// gave. Returns whether a source is in C++.
static bool check_words(const list *words, bool as_object, bool is_fortran) {
    bool is_cplusplus = false;
    SCOPED(options) given = {0};
    options_parse(&given, &(personality){.is_fortran = is_fortran}, words);
    each_item(const argument *, entry, &given.arguments) {
        if (!entry->is_input)
            continue;
        if (strcmp(entry->word, "-") != 0 && access(entry->word, F_OK) != 0)
            die("there is no file '%s'\n  %s", entry->word,
                as_object ? "`ferry show --help` lists the options."
                          : "The program's own arguments follow '--'.");
        if (as_object && (given.input_count > 1 || !is_source(entry)))
            die("'ferry show' takes one file, and a compiler's flags only with a source");
        is_cplusplus |= names_source(entry->word) &&
                        source_type_of(&(argument){.word = entry->word})->is_cplusplus;
    }
    if (given.output || given.goal > (as_object ? GOAL_OBJECT : GOAL_LINK))
        die("this command keeps no file, so flags such as -o, -S and -E are for ferry-cc");
    return is_cplusplus;
}

const char *build_temporary(const list *words, bool as_object) {
    bool is_fortran = false;
    each_item(const char *, word, words)
        is_fortran |= source_type_of(&(argument){.word = word})->is_fortran;
    bool is_cplusplus = check_words(words, as_object, is_fortran);
    const char *output = scratch_path("program");
    SCOPED(list) command = {0};
    add_words(&command, "-O3", "-fopenmp", is_cplusplus ? "-fsycl" : NULL);
    list_add_all(&command, words);
    add_words(&command, "-o", output, as_object ? "-c" : "-lm", as_object ? "-fno-lto" : NULL);
    driver_run(&command, &(personality){.is_cplusplus = is_cplusplus, .is_fortran = is_fortran});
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
        if (current == &build && names_source(word))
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

// One executable is `ferry`, `ferry-cc` and `ferry-c++`, by the name that it is called.
#include "cli/commands.h"
#include "driver/driver.h"
#include "format/request.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const struct command {
    const char *name, *usage, *purpose;
    void (*run)(const list *words);
} commands[] = {
    {"run", "[cc flags] FILE... [-- arguments]", "compile a program and run it", command_run},
    {"devices", "", "list the devices, and say why a back end found none", command_devices},
    {"selftest", "[DEVICE]", "run a short set of checks on a device, and print a report",
     command_selftest},
    {"show",
     "[--target NAME] [--kernel TEXT] [--group X,Y,Z] [--separate] [--ir | --neutral | --save "
     "FOLDER] [cc flags] "
     "FILE",
     "print the device code of a source, object or binary", command_show},
    {"compile", "", "turn a request into an image; libferry runs this", command_compile},
};

void print_bytes(const buffer *bytes) {
    if (bytes->failed)
        die("out of memory");
    if (!write_all(STDOUT_FILENO, buffer_span(bytes)))
        die("cannot write the output: %s", strerror(errno));
}

static void print_usage(FILE *stream) {
    fputs("Ferry compiles a program once, for every accelerator.\n\n"
          "  ferry-cc, ferry-c++ [cc flags] FILE...\n      build, as cc and c++ do\n",
          stream);
    for (const struct command *entry = commands; entry < commands + LENGTH(commands); entry++)
        fprintf(stream, "  ferry %s %s\n      %s\n", entry->name, entry->usage, entry->purpose);
}

static int run_command(const char *name, const list *words) {
    for (const struct command *entry = commands; entry < commands + LENGTH(commands); entry++) {
        if (strcmp(name, entry->name) == 0) {
            entry->run(words);
            return 0;
        }
    }
    if (strcmp(name, "--version") == 0) {
        printf("ferry " FERRY_VERSION " (LLVM " FERRY_LLVM_MAJOR ", build %.12s)\n",
               ferry_build_id);
        return 0;
    }
    bool asks_for_help = strcmp(name, "--help") == 0 || strcmp(name, "help") == 0;
    if (!asks_for_help && *name)
        fprintf(stderr, "ferry: there is no command '%s'\n\n", name);
    print_usage(asks_for_help ? stdout : stderr);
    return !asks_for_help;
}

int main(int argc, char **argv) {
    const char *program = argc > 0 ? argv[0] : "";
    bool is_cplusplus = ends_with(program, "++"),
         is_driver = is_cplusplus || ends_with(program, "cc");
    list words = {0};
    for (int i = is_driver ? 1 : 2; i < argc; i++)
        list_add(&words, argv[i]);
    int status = 0;
    if (is_driver)
        driver_run(&words, is_cplusplus);
    else
        status = run_command(argc > 1 ? argv[1] : "", &words);
    list_free(&words);
    return status;
}

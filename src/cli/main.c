// One executable acts as `ferry` or as a compiler, depending on the name it is run under.
#include "cli/commands.h"
#include "compiler/core/pass.h"
#include "driver/driver.h"
#include "frontend/languages.h"

#include <stdio.h>
#include <string.h>

static const struct command {
    const char *name, *usage, *purpose;
    void (*run)(const list *words);
} commands[] = {
    {"run", "[cc flags] FILE... [-- arguments]", "compile a program and run it", command_run},
    {"devices", "", "list the devices, and say why a back end found none", command_devices},
    {"selftest", "[DEVICE] [--report[=FILE]]",
     "run a short set of checks on a device; --report writes a file for a bug report",
     command_selftest},
    {"show", "[options] [cc flags] FILE",
     "print the device code of a source, object, library or binary\n"
     "      --target NAMES  --kernel TEXT  --number N  --list  --group X,Y,Z  --known NAME=VALUE\n"
     "      --separate  --width N  --height N  --regroup X,Y,Z\n"
     "      --sass  --ir  --after PASS  --passes  --neutral  --lines  --save FOLDER",
     command_show},
    {"opt", "[--pass NAME]... [--target NAME] [--set NAME=VALUE]... FILE.ll",
     "run single passes of the compiler on LLVM IR", command_opt},
    {"explore", "[options] [cc flags] SOURCE",
     "edit a source in the browser, beside its code for several targets\n"
     "      --target NAMES  --kernel TEXT  --compare  --group X,Y,Z  --known NAME=VALUE  "
     "--separate\n"
     "      --width N  --height N  --sass  --ir  --after PASS  --neutral\n"
     "      --port N  --time-limit SECONDS  --no-browser  --save PAGE",
     command_explore},
    {"profile", "[--trace FILE] PROGRAM [arguments]",
     "run a program, and add up its kernels, copies and compiles", command_profile},
    {"aot", "--target NAMES FILE...", "add images that are compiled ahead of time to a binary",
     command_aot},
    {"cache", "[show | warm PROGRAM [arguments] | trim [SIZE] | clear]",
     "look after the kernel cache", command_cache},
    {"env", "",
     "print shell commands that make nvcc, hipcc, icpx and acpp mean Ferry: eval \"$(ferry env)\"",
     command_env},
    {"compile", "", "turn a request into an image; libferry runs this", command_compile},
};

static void print_command(const struct command *entry, FILE *stream) {
    fprintf(stream, "  ferry %s %s\n      %s\n", entry->name, entry->usage, entry->purpose);
}

static void print_usage(FILE *stream) {
    fputs("Ferry compiles a program once, for every accelerator.\n\n"
          "  ferry-cc, ferry-c++ [cc flags] FILE...\n      build, as cc and c++ do\n",
          stream);
    for (const struct command *entry = commands; entry < commands + LENGTH(commands); entry++)
        print_command(entry, stream);
    fputs("\nSee ferry(1) and ferry-cc(1), and ferry(7) for the settings.\n", stream);
}

static bool asks_for_help(const char *word) {
    return word && (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0);
}

static int run_command(const char *name, const list *words) {
    for (const struct command *entry = commands; entry < commands + LENGTH(commands); entry++) {
        if (strcmp(name, entry->name) != 0)
            continue;
        if (asks_for_help(list_at(words, 0)))
            print_command(entry, stdout);
        else
            entry->run(words);
        return 0;
    }
    if (strcmp(name, "--version") == 0) {
        print_version();
        return 0;
    }
    bool is_wanted = asks_for_help(name) || strcmp(name, "help") == 0;
    if (!is_wanted && *name)
        fprintf(stderr, "ferry: there is no command '%s'\n\n", name);
    print_usage(is_wanted ? stdout : stderr);
    return !is_wanted;
}

int main(int argc, char **argv) {
    personality compiler;
    bool is_driver = personality_named(argc > 0 ? basename(argv[0]) : "", &compiler);
    upgrade_old_ir = upgrade_neutral_ir;
    SCOPED(list) words = {0};
    for (int i = is_driver ? 1 : 2; i < argc; i++)
        list_add(&words, argv[i]);
    if (!is_driver)
        return run_command(argc > 1 ? argv[1] : "", &words);
    driver_run(&words, &compiler);
}

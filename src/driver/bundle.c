#include "driver/bundle.h"

#include "compiler/listing.h"
#include "format/hosts.h"
#include "frontend/clang/run.h"
#include "frontend/compile.h"
#include "support/scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define START "\n# __CLANG_OFFLOAD_BUNDLE____START__ %s\n"
#define END "\n# __CLANG_OFFLOAD_BUNDLE____END__ %s\n"

// A kernel that one target cannot compile gives only a warning, since the program is still valid.
static bool write_parts(options *given, const embedded_code *program, span host, int file) {
    list targets = split_targets(&given->memory, given->shown_targets);
    bool is_written = true;
    each_item(const char *, target, &targets) {
        listing shown = usual_listing(target);
        is_written &= dprintf(file, START, target) > 0;
        print_listing(&shown, program, file);
        is_written &= dprintf(file, END, target) > 0;
    }
    const char *name = arena_printf(&given->memory, "host-%s", host_infos[program_host].triple);
    return is_written && dprintf(file, START, name) > 0 && write_all(file, host) &&
           dprintf(file, END, name) > 0;
}

void compile_to_bundle(options *given, const argument *input, const char *output) {
    const char *assembly = scratch_path("host.s"), *object = scratch_path("host.o");
    compile_source(given, input, assembly);
    list command = clang_command(given);
    add_words(&command, "-target", host_infos[program_host].triple);
    add_words(&command, "-c", assembly, "-o", object);
    clang_run(&command);
    embedded_code program;
    embedded_read(object, &program);
    int file = strcmp(output, "-") == 0 ? dup(STDOUT_FILENO)
                                        : open(output, O_WRONLY | O_CREAT | O_TRUNC, 0666);
    if (file < 0 ||
        !write_parts(given, &program, arena_read_file(&given->memory, assembly), file) ||
        close(file) != 0)
        die("cannot write '%s': %s", output, strerror(errno));
    embedded_free(&program);
}

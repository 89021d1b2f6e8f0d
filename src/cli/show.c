// `ferry show` prints the device code of a source, an object, a library or a binary.
#include "cli/commands.h"
#include "compiler/listing.h"
#include "compiler/values.h"
#include "format/launch.h"
#include "frontend/languages.h"
#include "support/settings.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct view {
    listing shown;
    bool is_neutral, wants_passes;
    list rest;
    arena memory;
} view;

static group_bounds parse_group(const char *text) {
    uint64_t size[3];
    if (!parse_sizes(text, size) || larger(size[0], larger(size[1], size[2])) > MAX_GROUP_SIZE ||
        size[0] * size[1] * size[2] > MAX_GROUP_SIZE)
        die("'%s' is no group size\n  Give one to three numbers, such as 16,16, for at most %d "
            "work-items.",
            text, MAX_GROUP_SIZE);
    return (group_bounds){{(uint32_t)size[0], (uint32_t)size[1], (uint32_t)size[2]},
                          (uint32_t)(size[0] * size[1] * size[2])};
}

static uint32_t parse_width(const char *text) {
    uint64_t width;
    if (!parse_number(text, MAX_WIDTH, &width) || width & (width - 1))
        die("'%s' is no width\n  Give a power of two up to %d.", text, MAX_WIDTH);
    return (uint32_t)width;
}

static bool take_option(const list *words, size_t *index, view *wanted) {
    listing *shown = &wanted->shown;
    const char *value;
    if (take_value(words, index, "--target", &value)) {
        shown->target = join_targets(&wanted->memory, shown->target, value);
    } else if (take_value(words, index, "--group", &value)) {
        shown->known.group = parse_group(value);
        shown->known.has_auto_size = false;
    } else if (take_value(words, index, "--width", &value)) {
        shown->known.width = parse_width(value);
    } else if (take_value(words, index, "--height", &value)) {
        shown->known.height = parse_width(value);
    } else if (take_value(words, index, "--regroup", &value)) {
        group_bounds threads = parse_group(value);
        memcpy(shown->known.regrouped, threads.size, sizeof threads.size);
    } else if (take_value(words, index, "--known", &value)) {
        list_add(&shown->values, value);
    } else if (take_value(words, index, "--number", &value)) {
        if (!parse_number(value, UINT32_MAX, &shown->number))
            die("'%s' is no kernel's number\n  The first that --list prints is 1.", value);
    } else if (take_value(words, index, "--after", &value)) {
        shown->text.last_pass = pass_name(pass_named(value));
    } else {
        return take_value(words, index, "--kernel", &shown->kernel) ||
               take_value(words, index, "--save", &shown->folder);
    }
    return true;
}

static view parse_view(const list *words) {
    view wanted = {.shown = usual_listing(NULL)};
    listing *shown = &wanted.shown;
    bool is_separate = false, is_ir = false, is_sass = false;
    const struct {
        const char *name;
        bool *is_set;
    } switches[] = {{"--separate", &is_separate},
                    {"--ir", &is_ir},
                    {"--sass", &is_sass},
                    {"--lines", &shown->text.has_lines},
                    {"--list", &shown->wants_arguments},
                    {"--neutral", &wanted.is_neutral},
                    {"--passes", &wanted.wants_passes}};
    for (size_t i = 0; i < words->count; i++) {
        size_t known = 0;
        while (known < LENGTH(switches) && strcmp(words->items[i], switches[known].name) != 0)
            known++;
        if (known < LENGTH(switches))
            *switches[known].is_set = true;
        else if (!take_option(words, &i, &wanted))
            list_add(&wanted.rest, words->items[i]);
    }
    if (wanted.is_neutral && (*shown->kernel || shown->folder))
        die("--neutral prints whole files, so it goes with neither --kernel nor --save");
    shown->target = shown->target ? shown->target : is_sass ? "sm_90" : "cpu";
    shown->known.separate = is_separate ? UINT64_MAX : 0;
    shown->text.form = is_ir || shown->text.last_pass ? TEXT_IR
                       : is_sass                      ? TEXT_MACHINE_CODE
                                                      : TEXT_ASSEMBLY;
    return wanted;
}

static size_t show_neutral(const embedded_code *program) {
    SCOPED(buffer) text = {0};
    for (const unit *code = program->units; code < program->units + program->count; code++)
        for (size_t i = 0; i < code->part_count; i++)
            print_neutral_ir(code->parts[i].bitcode, &text);
    print_bytes(&text);
    return program->count;
}

static listing_result show_targets(listing shown, const embedded_code *program) {
    SCOPED(arena) memory = {0};
    list targets = split_targets(&memory, shown.target);
    listing_result total = {0};
    each_item(const char *, target, &targets) {
        shown.target = target;
        listing_result own = print_listing(&shown, program, STDOUT_FILENO);
        total = (listing_result){own.kernels, total.failures + own.failures};
    }
    return total;
}

void command_show(const list *words) {
    view wanted = parse_view(words);
    for (size_t i = 0; wanted.wants_passes && pass_name(i); i++)
        puts(pass_name(i));
    if (wanted.wants_passes)
        return;
    if (!wanted.rest.count)
        die("'ferry show' needs a source, an object, a library or a binary");
    const char *name = wanted.rest.items[wanted.rest.count - 1], *kernel = wanted.shown.kernel;
    bool needs_build = wanted.rest.count > 1 || names_source(name);
    each_item(const char *, word, &wanted.rest)
        name = names_source(word) ? word : name;
    embedded_code program;
    if (!embedded_read(needs_build ? build_temporary(&wanted.rest, true) : name, &program))
        die("'%s' is neither a C or C++ source nor an ELF object, library or binary", name);
    if (program.is_linked)
        embedded_bind_imports(&program, name, "");
    if (wanted.shown.folder && mkdir(wanted.shown.folder, 0777) != 0 && errno != EEXIST)
        die("cannot create '%s': %s", wanted.shown.folder, strerror(errno));
    listing_result result = wanted.is_neutral ? (listing_result){show_neutral(&program), 0}
                                              : show_targets(wanted.shown, &program);
    if (!result.kernels && wanted.shown.number)
        die("'%s' has no kernel number %" PRIu64, name, wanted.shown.number);
    if (!result.kernels)
        die("'%s' has no kernel%s%s", name, *kernel ? " whose name holds " : "", kernel);
    embedded_free(&program);
    arena_free(&wanted.memory);
    list_free(&wanted.rest);
    list_free(&wanted.shown.values);
    if (result.failures)
        exit(1);
}

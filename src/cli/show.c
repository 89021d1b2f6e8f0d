// ferry show
#include "cli/commands.h"
#include "compiler/compiler.h"
#include "compiler/embedded.h"
#include "driver/driver.h"
#include "format/launch.h"
#include "support/math_choice.h"

#include <ferry/runtime.h>
#include <stdlib.h>
#include <string.h>

typedef struct view {
    const char *kernel; // text that its name must hold
    request job;
    bool as_ir, neutral;
    list rest;
} view;

static group_bounds parse_group(const char *text) {
    group_bounds group = {{1, 1, 1}, 1};
    const char *next = text;
    for (int d = 0; d < 3; d++) {
        char *end;
        unsigned long size = strtoul(next, &end, 10);
        if (size == 0 || size > MAX_GROUP_SIZE / group.limit)
            break;
        group.size[d] = (uint32_t)size;
        group.limit *= group.size[d];
        if (!*end)
            return group;
        if (*end != ',')
            break;
        next = end + 1;
    }
    die("'%s' is no group size\n  Give one to three numbers, such as 16,16, for at most %d "
        "work-items.",
        text, MAX_GROUP_SIZE);
}

// The value of `--name VALUE` or `--name=VALUE`, if that is `word`, which stands at `*index`.
static const char *value_of(const list *words, const char *word, size_t *index, const char *name) {
    if (starts_with(word, name) && word[strlen(name)] == '=')
        return word + strlen(name) + 1;
    if (strcmp(word, name) != 0)
        return NULL;
    const char *value = list_at(words, ++*index);
    if (!value)
        die("'%s' needs a value after it", name);
    return value;
}

static view parse_view(const list *words) {
    view wanted = {.kernel = "",
                   .job = {.target = "cpu",
                           .known = {.group = parse_group("256"),
                                     .loop = LOOP_MAY_FILL_GRID,
                                     .has_open_limit = true}}};
    const char *word;
    for (size_t i = 0; (word = list_at(words, i)); i++) {
        const char *target = value_of(words, word, &i, "--target");
        const char *kernel = target ? NULL : value_of(words, word, &i, "--kernel");
        const char *group = target || kernel ? NULL : value_of(words, word, &i, "--group");
        if (target)
            wanted.job.target = target;
        else if (kernel)
            wanted.kernel = kernel;
        else if (group)
            wanted.job.known = (known_values){parse_group(group), LOOP_MAY_FILL_GRID, false,
                                              wanted.job.known.separate};
        else if (strcmp(word, "--separate") == 0)
            wanted.job.known.separate = UINT64_MAX;
        else if (strcmp(word, "--ir") == 0)
            wanted.as_ir = true;
        else if (strcmp(word, "--neutral") == 0)
            wanted.neutral = true;
        else
            list_add(&wanted.rest, word);
    }
    return wanted;
}

// As the devices would have it.
static uint32_t lanes_for(const char *target) {
    if (strcmp(target, "cpu") != 0 && strcmp(target, "check") != 0)
        return 0;
    ferry_queue *queue = ferry_queue_open(target);
    const ferry_device *device = ferry_queue_device(queue);
    if (!device)
        die("%s", ferry_last_error());
    ferry_queue_close(queue);
    return device->subgroup_size;
}

static size_t show_kernels(view *wanted, const embedded_code *program, const unit *code) {
    size_t shown = 0;
    for (size_t i = 0; i < code->kernel_count; i++) {
        if (!strstr(code->kernels[i].name, wanted->kernel))
            continue;
        if (!symbols_select_kernel(&program->symbols, code, i, &wanted->job))
            die("out of memory");
        buffer text = {0};
        buffer_printf(&text, "%s %s\n", wanted->as_ir ? ";" : "//", code->kernels[i].name);
        compile_text(&wanted->job, wanted->as_ir, &text);
        print_bytes(&text);
        buffer_free(&text);
        free(wanted->job.modules);
        shown++;
    }
    return shown;
}

static size_t show_neutral(const unit *code) {
    buffer text = {0};
    for (size_t i = 0; i < code->part_count; i++)
        print_neutral_ir(code->parts[i].bitcode, &text);
    print_bytes(&text);
    buffer_free(&text);
    return code->part_count;
}

void command_show(const list *words) {
    view wanted = parse_view(words);
    if (!wanted.rest.count)
        die("'ferry show' needs a source, an object or a binary");
    math_choice math;
    const char *problem = choose_math(wanted.job.target, &math);
    if (problem)
        die("%s", problem);
    wanted.job.math = math.level;
    wanted.job.vendor_math = math.vendor_library;
    wanted.job.lanes = lanes_for(wanted.job.target);
    const char *name = wanted.rest.items[wanted.rest.count - 1];
    bool is_source = wanted.rest.count > 1 || source_family(name);
    each_item(const char *, word, &wanted.rest)
        name = source_family(word) ? word : name;
    embedded_code program;
    if (!embedded_read(is_source ? build_temporary(&wanted.rest, true) : name, &program))
        die("'%s' is neither a C or C++ source nor an ELF object or binary", name);
    size_t shown = 0;
    for (const unit *code = program.units; code < program.units + program.count; code++)
        shown += wanted.neutral ? show_neutral(code) : show_kernels(&wanted, &program, code);
    if (!shown)
        die("'%s' has no kernel%s%s", name, *wanted.kernel ? " whose name holds " : "",
            wanted.kernel);
    embedded_free(&program);
    list_free(&wanted.rest);
}

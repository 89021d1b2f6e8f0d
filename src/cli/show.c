// ferry show
#include "cli/commands.h"
#include "compiler/compiler.h"
#include "compiler/embedded.h"
#include "driver/driver.h"
#include "format/fibers.h"
#include "format/image.h"
#include "support/math_choice.h"
#include "support/process.h"
#include "support/settings.h"

#include <errno.h>
#include <fcntl.h>
#include <ferry/runtime.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct view {
    const char *kernel; // text that its name must hold
    const char *folder; // to save each image's code in, or NULL
    size_t number;      // of the kernels before this one
    bool has_failed;
    request job;
    fact facts[64];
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

static uint32_t parse_width(const char *text) {
    char *end;
    unsigned long width = strtoul(text, &end, 10);
    if (*end || width - 1 >= MAX_WIDTH || width & (width - 1))
        die("'%s' is no width\n  Give a power of two up to %d.", text, MAX_WIDTH);
    return (uint32_t)width;
}

// WORD=VALUE, for a word of the launch's block.
static void add_known_word(view *wanted, const char *text) {
    char *middle, *end = NULL;
    fact known = {strtoull(text, &middle, 0), UINT64_MAX,
                  *middle == '=' ? strtoull(middle + 1, &end, 0) : 0};
    if (!end || *end || wanted->job.fact_count == LENGTH(wanted->facts))
        die("'%s' is not WORD=VALUE, or is one too many", text);
    wanted->facts[wanted->job.fact_count++] = known;
}

// Takes `--name VALUE` or `--name=VALUE`, if that stands at `*index`.
static bool take_value(const list *words, size_t *index, const char *name, const char **value) {
    const char *word = words->items[*index];
    if (!starts_with(word, name) || (word[strlen(name)] && word[strlen(name)] != '='))
        return false;
    *value = word[strlen(name)] ? word + strlen(name) + 1 : list_at(words, ++*index);
    if (!*value)
        die("'%s' needs a value after it", name);
    return true;
}

static view parse_view(const list *words) {
    view wanted = {.kernel = "",
                   .job = {.target = "cpu",
                           .known = {.group = parse_group("256"),
                                     .loop = LOOP_MAY_FILL_GRID,
                                     .has_open_limit = true}}};
    const char *word;
    for (size_t i = 0; (word = list_at(words, i)); i++) {
        const char *value;
        if (take_value(words, &i, "--target", &wanted.job.target) ||
            take_value(words, &i, "--kernel", &wanted.kernel) ||
            take_value(words, &i, "--save", &wanted.folder))
            continue;
        if (take_value(words, &i, "--group", &value)) {
            wanted.job.known.group = parse_group(value);
            wanted.job.known.has_open_limit = false;
        } else if (take_value(words, &i, "--width", &value))
            wanted.job.known.width = parse_width(value);
        else if (take_value(words, &i, "--known", &value))
            add_known_word(&wanted, value);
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

// As the devices would have it. 0 leaves it to the target.
static uint32_t lanes_for(const char *target) {
    uint64_t lanes = 0;
    if (!number_setting("FERRY_SUBGROUP_SIZE", MAX_LANES, &lanes))
        die("FERRY_SUBGROUP_SIZE must be a number from 1 to %d", MAX_LANES);
    if (strcmp(target, "cpu") != 0 && strcmp(target, "check") != 0)
        return (uint32_t)lanes;
    ferry_queue *queue = ferry_queue_open(target);
    const ferry_device *device = ferry_queue_device(queue);
    if (!device)
        die("%s", ferry_last_error());
    ferry_queue_close(queue);
    return device->subgroup_size;
}

static void save_image(view *wanted, buffer *path) {
    buffer bytes = {0};
    image compiled;
    compile_image(&wanted->job, &bytes);
    if (bytes.failed || image_read(buffer_span(&bytes), &compiled))
        die("out of memory");
    buffer_printf(path, "%s/%zu-%.100s.%s", wanted->folder, wanted->number, compiled.entry,
                  wanted->job.target);
    int file = open(buffer_text(path), O_WRONLY | O_CREAT | O_TRUNC, 0666);
    if (file < 0 || !write_all(file, compiled.code) || close(file) != 0)
        die("cannot write '%s': %s", buffer_text(path), strerror(errno));
    buffer_printf(path, "\n");
    free((void *)compiled.variables);
    free(compiled.facts);
    buffer_free(&bytes);
}

static void show_kernel(view *wanted, const char *name) {
    buffer text = {0};
    if (wanted->folder) {
        save_image(wanted, &text);
    } else {
        bool is_ir = wanted->as_ir || starts_with(wanted->job.target, "mp_") ||
                     strcmp(wanted->job.target, "spirv") == 0;
        buffer_printf(&text, "%s %s\n", is_ir ? ";" : "//", name);
        compile_text(&wanted->job, wanted->as_ir, &text);
    }
    print_bytes(&text);
    buffer_free(&text);
}

// Each gets a process of its own, so that one which the target cannot have hides no other.
static size_t show_kernels(view *wanted, const embedded_code *program, const unit *code) {
    size_t shown = 0;
    for (size_t i = 0; i < code->kernel_count; i++) {
        if (!strstr(code->kernels[i].name, wanted->kernel))
            continue;
        if (!symbols_select_kernel(&program->symbols, code, i, &wanted->job))
            die("out of memory");
        pid_t child = fork();
        if (child < 0)
            die("cannot start a process: %s", strerror(errno));
        if (child == 0) {
            show_kernel(wanted, code->kernels[i].name);
            _exit(0);
        }
        int status = process_wait(child);
        if (WIFSIGNALED(status) && WTERMSIG(status) == SIGPIPE)
            exit(1);
        if (WIFSIGNALED(status))
            fprintf(stderr, "ferry: the compiler failed on %s for %s: %s\n", code->kernels[i].name,
                    wanted->job.target, strsignal(WTERMSIG(status)));
        wanted->has_failed |= status != 0;
        wanted->number++;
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
    wanted.job.facts = wanted.facts;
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
    if (wanted.has_failed)
        exit(1);
}

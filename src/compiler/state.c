// The state that passes hand each other, as comments of the form `; state: NAME=VALUE` in LLVM's
// assembly. With it, any pass can run alone on what the pass before it has printed.
#include "compiler/core/machine.h"
#include "compiler/pipeline.h"
#include "compiler/requests.h"
#include "format/extents.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define STATE_COMMENT "; state: "

// One setting appends one item to a list field. For the facts, an item is three numbers.
typedef struct field {
    const char *name;
    size_t offset, bytes;
    enum { NUMBER, TRIPLE, TEXT, FUNCTION, NUMBER_LIST, TEXT_LIST, FACTS } kind;
} field;

// NOLINTBEGIN(bugprone-sizeof-expression,bugprone-macro-parentheses)
#define FIELD(type, name, member, kind) \
    {name, offsetof(type, member), sizeof((type *)0)->member, kind}
#define REQUEST(member, kind) FIELD(request, "request." #member, member, kind)
#define KNOWN(member, kind) FIELD(request, "known." #member, known.member, kind)
#define COMPILE(member, kind) FIELD(compilation, #member, member, kind)
#define TRAIT(member, kind) FIELD(compilation, "traits." #member, result.traits.member, kind)
#define SCALAR_TRAIT(member) TRAIT(member, NUMBER),

// clang-format off
static const field request_fields[] = {
    REQUEST(target, TEXT), REQUEST(kernel, NUMBER), REQUEST(facts, FACTS), REQUEST(math, NUMBER),
    REQUEST(wants_only_facts, NUMBER), REQUEST(lanes, NUMBER), REQUEST(lane_choices, NUMBER),
    REQUEST(lacking, NUMBER), REQUEST(clock_kilohertz, NUMBER), REQUEST(vendor_math, TEXT),
    KNOWN(group.size, TRIPLE), KNOWN(group.limit, NUMBER), KNOWN(loop, NUMBER), KNOWN(size_class, NUMBER),
    KNOWN(has_whole_groups, NUMBER), KNOWN(has_auto_size, NUMBER), KNOWN(separate, NUMBER),
    KNOWN(width, NUMBER), KNOWN(spends_registers, NUMBER), KNOWN(fastest_dimension, NUMBER),
    KNOWN(keeps_loops, NUMBER), KNOWN(height, NUMBER), KNOWN(regrouped, TRIPLE),
    KNOWN(streamed_bytes, NUMBER), KNOWN(is_draft, NUMBER), {0},
}, compile_fields[] = {
    COMPILE(name, TEXT), COMPILE(symbol, TEXT), COMPILE(kernel, FUNCTION), COMPILE(entry, FUNCTION),
    COMPILE(block_bytes, NUMBER), COMPILE(whole_groups, NUMBER), COMPILE(most_groups, TRIPLE),
    COMPILE(lanes, NUMBER), COMPILE(lane_choices, NUMBER), COMPILE(has_vector_subgroups, NUMBER),
    COMPILE(wants_lines, NUMBER), COMPILE(is_all_fast, NUMBER), COMPILE(is_any_portable, NUMBER),
    COMPILE(has_old_modules, NUMBER), COMPILE(is_loop_free, NUMBER), COMPILE(program_group, TRIPLE),
    COMPILE(has_library, NUMBER), COMPILE(has_math, NUMBER), COMPILE(variables, TEXT_LIST),
    COMPILE(deferred_errors, TEXT_LIST), COMPILE(restricted, NUMBER_LIST),
    COMPILE(separate, NUMBER_LIST), COMPILE(locals, TEXT_LIST), COMPILE(result.entry, TEXT),
    COMPILE(is_one_sub_group, NUMBER),
    COMPILE(result.remark, TEXT), TRAIT(group.size, TRIPLE), SCALAR_TRAITS(SCALAR_TRAIT) {0},
};
// clang-format on
// NOLINTEND(bugprone-sizeof-expression,bugprone-macro-parentheses)

// A comment ends with its line, so a tab stands for a line break.
static char *translated(char *text, char from, char to) {
    for (char *found = text; (found = strchr(found, from));)
        *found = to;
    return text;
}

static void print_text(const char *name, const char *value, buffer *text) {
    SCOPED(arena) memory = {0};
    if (value && *value)
        buffer_printf(text, STATE_COMMENT "%s=%s\n", name,
                      translated(arena_printf(&memory, "%s", value), '\n', '\t'));
}

static void print_facts(const char *start, const fact *facts, size_t count, buffer *text) {
    for (size_t i = 0; i < count; i++)
        buffer_printf(text, "%s=%" PRIu64 ",%#" PRIx64 ",%#" PRIx64 "\n", start, facts[i].word,
                      facts[i].mask, facts[i].bits);
}

static void print_field(const field *own, const void *owner, buffer *text) {
    const void *place = (const char *)owner + own->offset;
    const uint32_t *triple = place;
    uint64_t number = 0;
    memcpy(&number, place, smaller(own->bytes, sizeof number));
    if (own->kind == NUMBER && number)
        buffer_printf(text, STATE_COMMENT "%s=%" PRIu64 "\n", own->name, number);
    else if (own->kind == TRIPLE && (number || triple[2]))
        buffer_printf(text, STATE_COMMENT "%s=%u,%u,%u\n", own->name, triple[0], triple[1],
                      triple[2]);
    else if (own->kind == TEXT)
        print_text(own->name, *(const char *const *)place, text);
    else if (own->kind == FUNCTION && number)
        print_text(own->name, ir_name(*(const LLVMValueRef *)place), text);
    else if (own->kind == TEXT_LIST)
        each_item(const char *, item, place)
            print_text(own->name, item, text);
    else if (own->kind == NUMBER_LIST)
        each_item(const void *, item, place)
            buffer_printf(text, STATE_COMMENT "%s=%" PRIuPTR "\n", own->name, (uintptr_t)item);
}

void print_state(const compilation *compile, buffer *text) {
    const request *wanted = compile->request;
    for (const field *own = request_fields; own->name; own++)
        print_field(own, wanted, text);
    print_facts(STATE_COMMENT "request.facts", wanted->facts, wanted->fact_count, text);
    for (const field *own = compile_fields; own->name; own++)
        print_field(own, compile, text);
    // No pass reads these, so they are not read back.
    print_facts("; result: facts", compile->result.facts, compile->result.fact_count, text);
    const extent_step *steps = (const void *)compile->result.code.data;
    for (size_t i = 0; i < compile->result.code.size / sizeof *steps; i++)
        buffer_printf(text, "; result: extent step %zu=%" PRId64 ",%" PRId64 ",%" PRId64 "\n", i,
                      steps[i].operation, steps[i].left, steps[i].right);
}

static list find_state(arena *memory, const char *source) {
    list settings = {0};
    for (char *rest = arena_printf(memory, "%s", source), *line; (line = strsep(&rest, "\r\n"));)
        if (starts_with(line, STATE_COMMENT))
            list_add(&settings, translated(line + strlen(STATE_COMMENT), '\t', '\n'));
    return settings;
}

static const field *field_for(const field *fields, const char *setting) {
    for (; fields->name; fields++)
        if (starts_with(setting, fields->name) && setting[strlen(fields->name)] == '=')
            return fields;
    return NULL;
}

static void read_numbers(const char *setting, void *place, size_t count, size_t bytes) {
    char *end = strchr(setting, '=');
    for (size_t i = 0; i < count; i++) {
        const char *start = end + 1;
        errno = 0;
        uint64_t number = strtoull(start, &end, 0),
                 most = bytes == sizeof(bool) ? 1 : UINT64_MAX >> (64 - 8 * bytes);
        if (!isdigit((unsigned char)*start) || errno || number > most ||
            *end != (i + 1 < count ? ',' : 0))
            die("'%s' needs %s from 0 to %" PRIu64, setting,
                count > 1 ? "three numbers" : "a number", most);
        memcpy((char *)place + i * bytes, &number, bytes);
    }
}

static LLVMValueRef definition_of(const ir *code, const char *name) {
    LLVMValueRef function = LLVMGetNamedFunction(code->module, name);
    return function && !LLVMIsDeclaration(function) ? function : NULL;
}

static void read_field(const field *own, void *owner, const char *setting) {
    void *place = (char *)owner + own->offset, *item = NULL;
    const char *value = strchr(setting, '=') + 1;
    if (own->kind == NUMBER || own->kind == TRIPLE) {
        size_t count = own->kind == TRIPLE ? 3 : 1;
        read_numbers(setting, place, count, own->bytes / count);
    } else if (own->kind == NUMBER_LIST) {
        read_numbers(setting, (void *)&item, 1, sizeof item);
        list_add(place, item);
    } else if (own->kind == TEXT_LIST) {
        list_add(place, value);
    } else if (own->kind == TEXT) {
        *(const char **)place = value;
    } else if (own->kind == FACTS) {
        request *wanted = owner;
        read_numbers(setting, &wanted->facts[wanted->fact_count++], 3, sizeof(uint64_t));
    } else {
        LLVMValueRef function = definition_of(&((compilation *)owner)->code, value);
        if (*value && !function)
            die("'%s' names no function that the module defines", setting);
        *(LLVMValueRef *)place = function;
    }
}

static void read_request_state(const list *settings, request *wanted, arena *memory) {
    wanted->facts = arena_allocate(memory, settings->count, sizeof *wanted->facts);
    each_item(const char *, setting, settings)
        if (field_for(request_fields, setting))
            read_field(field_for(request_fields, setting), wanted, setting);
}

// Functions called `kernel` and `entry` have those roles by default.
static void read_compile_state(const list *settings, compilation *compile) {
    compile->kernel = definition_of(&compile->code, "kernel");
    compile->entry = definition_of(&compile->code, "entry");
    compile->name = "the kernel";
    each_item(const char *, setting, settings) {
        if (field_for(compile_fields, setting))
            read_field(field_for(compile_fields, setting), compile, setting);
        else if (!field_for(request_fields, setting))
            die("'%s' is not NAME=VALUE with a name of the compiler's state\n"
                "  `ferry show --after PASS` prints examples.",
                setting);
    }
    if (compile->result.traits.on_fibers && compile->target->fallback)
        compile->target = compile->target->fallback;
    if (compile->entry && !compile->result.entry)
        compile->result.entry = arena_printf(&compile->code.memory, "%s", ir_name(compile->entry));
    compile->symbol = compile->symbol ? compile->symbol : compile->result.entry;
}

void run_passes_on_file(const char *path, const list *passes, const list *settings, buffer *text) {
    SCOPED(arena) memory = {0};
    span bytes = arena_read_file(&memory, path);
    const char *source =
        bytes.size ? arena_printf(&memory, "%.*s", (int)bytes.size, bytes.data) : "";
    SCOPED(list) state = find_state(&memory, source);
    list_add_all(&state, settings);
    request wanted = {.target = "cpu"};
    read_request_state(&state, &wanted, &memory);
    device_model model = typical_device(&memory, wanted.target);
    wanted = policy_for_device(&model);
    wanted.known.group = (group_bounds){{USUAL_GROUP_SIZE, 1, 1}, USUAL_GROUP_SIZE};
    read_request_state(&state, &wanted, &memory);

    compilation compile;
    compilation_begin(&compile, &wanted);
    compile.verifies = true;
    compile.code.module = ir_parse_text(&compile.code, source, path);
    if (!*LLVMGetTarget(compile.code.module))
        retarget(&compile, compile.code.module);
    span bitcode = ir_bitcode(&compile.code.memory, compile.code.module);
    wanted.modules = &bitcode;
    wanted.module_count = 1;
    read_compile_state(&state, &compile);
    each_item(const char *, name, passes)
        run_pass(&compile, pass_named(name));
    print_state(&compile, text);
    ir_print(compile.code.module, text);
    compilation_end(&compile);
}

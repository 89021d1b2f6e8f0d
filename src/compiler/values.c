#include "compiler/values.h"

#include "compiler/argument_names.h"
#include "compiler/ir/flow.h"
#include "compiler/pipeline.h"
#include "format/abi.h"
#include "format/launch.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { ARGS_WORDS = (sizeof(launch_header) + MAX_ARGUMENT_BYTES) / sizeof(uint64_t) };

// This stands for any aligned pointer, since a kernel is specialized only for the alignment.
static const uint64_t aligned_address = UINT64_C(1) << 44;

typedef struct given_args {
    uint64_t masks[ARGS_WORDS], bits[ARGS_WORDS];
} given_args;

static argument_kind kind_of(LLVMTypeRef type) {
    LLVMTypeKind kind = LLVMGetTypeKind(type);
    return kind == LLVMPointerTypeKind                               ? ARGUMENT_POINTER
           : kind == LLVMFloatTypeKind || kind == LLVMDoubleTypeKind ? ARGUMENT_FLOAT
                                                                     : ARGUMENT_INTEGER;
}

static bool is_scalar(const ir *code, LLVMTypeRef type) {
    return (kind_of(type) != ARGUMENT_INTEGER || LLVMGetTypeKind(type) == LLVMIntegerTypeKind) &&
           ir_size_of(code, type) <= sizeof(uint64_t);
}

// Returns the scalars that the entry loads, indexed by their offsets behind the launch header.
static kernel_argument *find_loads(compilation *compile, uint64_t size, arena *memory) {
    run_passes_through(compile, "specialize");
    ir_run_passes(compile->code.module, INLINE_INTO_ENTRY, compile->machine);
    LLVMValueRef args = LLVMGetParam(compile->entry, 0);
    kernel_argument *by_offset = arena_allocate(memory, size, sizeof *by_offset);
    each_instruction(load, compile->entry) {
        if (!loads_invariant(load, args) || !is_scalar(&compile->code, LLVMTypeOf(load)))
            continue;
        uint64_t offset = (uint64_t)ir_offset_from(LLVMGetOperand(load, 0), args),
                 bytes = ir_size_of(&compile->code, LLVMTypeOf(load));
        if (offset - sizeof(launch_header) < size)
            by_offset[offset - sizeof(launch_header)] = (kernel_argument){
                .kind = kind_of(LLVMTypeOf(load)), offset, bytes, bytes, bytes == sizeof(double)};
    }
    return by_offset;
}

// Names the argument, and gives it the source's type. `source` has only linked the kernel.
static void describe(kernel_argument *argument, compilation *source, const argument_layout *layout,
                     arena *memory) {
    ir *code = &source->code;
    uint64_t offset = argument->offset - sizeof(launch_header);
    unsigned index = 0;
    while (offset >= layout->slots[index].offset + layout->slots[index].size)
        index++;
    const argument_slot *slot = &layout->slots[index];
    offset -= slot->offset;
    const char *name = *slot->name ? arena_printf(memory, "%s", slot->name)
                                   : arena_printf(memory, "argument%u", index);
    argument->place =
        slot->by_value || offset ? arena_printf(memory, "%s+%" PRIu64, name, offset) : name;
    const char *member = name_member(code, source->kernel, layout, index, offset);
    argument->name = member ? arena_printf(memory, "%s", member) : argument->place;
    LLVMTypeRef type = source_type_of_parameter(code, LLVMGetParam(source->kernel, index));
    if (type && !offset && is_scalar(code, type) && ir_size_of(code, type) <= argument->bytes) {
        argument->kind = kind_of(type);
        argument->value_bytes = ir_size_of(code, type);
        argument->may_be_real = false;
    }
}

static void add_argument_to(list *arguments, kernel_argument *added) {
    each_item(const kernel_argument *, earlier, arguments)
        if (strcmp(earlier->name, added->name) == 0)
            added->name = added->place;
    list_add(arguments, added);
}

list compile_arguments(const request *wanted, arena *memory) {
    compilation source, compile;
    request plain = *wanted; // regrouping needs the range, which is not known yet
    memset(plain.known.regrouped, 0, sizeof plain.known.regrouped);
    compilation_begin(&source, &plain);
    run_passes_through(&source, "link-modules");
    argument_layout layout = lay_out_arguments(&source.code, source.kernel);
    compilation_begin(&compile, &plain);
    kernel_argument *by_offset = find_loads(&compile, layout.size, memory);
    compilation_end(&compile);
    list arguments = {0};
    for (kernel_argument *next = by_offset; next < by_offset + layout.size; next++) {
        if (!next->bytes)
            continue;
        describe(next, &source, &layout, memory);
        add_argument_to(&arguments, next);
    }
    compilation_end(&source);
    return arguments;
}

const char *type_of_argument(const kernel_argument *argument) {
    static const char *const integers[] = {[1] = "int8", "int16", [4] = "int32", [8] = "int64"};
    if (argument->kind == ARGUMENT_INTEGER)
        return integers[argument->value_bytes];
    return argument->kind == ARGUMENT_POINTER       ? "pointer"
           : argument->value_bytes == sizeof(float) ? "float"
                                                    : "double";
}

bool parse_sizes(const char *text, uint64_t sizes[3]) {
    sizes[0] = sizes[1] = sizes[2] = 1;
    for (int d = 0; d < 3; d++) {
        char *end;
        text += strspn(text, " ");
        sizes[d] = strtoull(text, &end, 10);
        end += strspn(end, " ");
        if (!isdigit((unsigned char)*text) || sizes[d] - 1 >= INT64_MAX || (*end && *end != ','))
            return false;
        if (!*end)
            return true;
        text = end + 1;
    }
    return false;
}

static bool parse_integer(const char *text, uint64_t bytes, uint64_t *bits) {
    char *end;
    int base = strncasecmp(text, "0x", 2) == 0 ? 16 : 10;
    errno = 0;
    *bits = *text == '-' ? (uint64_t)strtoll(text, &end, base) : strtoull(text, &end, base);
    uint64_t most = UINT64_MAX >> (64 - 8 * bytes);
    bool fits = *text == '-' ? -*bits <= most / 2 + 1 : *bits <= most;
    *bits &= most;
    return end > text && !*end && !errno && fits;
}

// A real that a kernel only copies may look like a 64-bit integer. There, `f` means a float.
static bool parse_float(const char *text, const kernel_argument *argument, uint64_t *bits) {
    char *end;
    double value = strtod(text, &end);
    bool has_suffix = strcasecmp(end, "f") == 0;
    *bits = 0;
    if (argument->kind == ARGUMENT_FLOAT ? argument->value_bytes == sizeof(float) : has_suffix)
        memcpy(bits, &(float){(float)value}, sizeof(float));
    else
        memcpy(bits, &value, sizeof value);
    return end > text && (!*end || has_suffix);
}

static bool parse_value(const char *text, const kernel_argument *argument, uint64_t *bits) {
    if (argument->kind == ARGUMENT_POINTER) {
        *bits = strcasecmp(text, "null") == 0 ? 0 : aligned_address;
        return !*bits || strcasecmp(text, "aligned") == 0;
    }
    if (argument->kind == ARGUMENT_FLOAT || (argument->may_be_real && strchr(text, '.')))
        return parse_float(text, argument, bits);
    *bits = strcasecmp(text, "true") == 0;
    return *bits || strcasecmp(text, "false") == 0 ||
           parse_integer(text, argument->value_bytes, bits);
}

static void set_bytes(given_args *args, uint64_t offset, const void *value, size_t bytes) {
    memset((uint8_t *)args->masks + offset, UINT8_MAX, bytes);
    memcpy((uint8_t *)args->bits + offset, value, bytes);
}

static char *trimmed(char *text) {
    for (size_t end = strlen(text); end && text[end - 1] == ' '; end--)
        text[end - 1] = 0;
    return text + strspn(text, " ");
}

// A kernel argument named `range` takes precedence over the launch's range.
static bool apply_value(char *text, const list *arguments, given_args *args) {
    if (!strchr(text, '='))
        die("'%s' is not NAME=VALUE", text);
    const char *name = trimmed(strsep(&text, "=")), *value = trimmed(text);
    uint64_t bits[3];
    each_item(const kernel_argument *, argument, arguments) {
        if (strcmp(argument->name, name) != 0 && strcmp(argument->place, name) != 0)
            continue;
        if (!parse_value(value, argument, bits))
            die("'%s' is no value for the %s '%s'%s", value, type_of_argument(argument), name,
                argument->kind == ARGUMENT_POINTER ? "\n  Give 'aligned' or 'null'." : "");
        set_bytes(args, argument->offset, bits, argument->bytes);
        return true;
    }
    if (strcmp(name, "range") != 0)
        return false;
    if (!parse_sizes(value, bits))
        die("'%s' is no range\n  Give one to three numbers, such as 1024,768.", value);
    set_bytes(args, offsetof(launch_header, size), bits, sizeof bits);
    return true;
}

void apply_values(const list *texts, const list *arguments, arena *memory, request *wanted,
                  bool *is_used) {
    given_args *args = arena_allocate(memory, 1, sizeof *args);
    for (size_t i = 0; i < texts->count; i++)
        is_used[i] |=
            apply_value(arena_printf(memory, "%s", (char *)texts->items[i]), arguments, args);
    wanted->facts = arena_allocate(memory, ARGS_WORDS, sizeof *wanted->facts);
    for (uint64_t word = 0; word < ARGS_WORDS; word++)
        if (args->masks[word])
            wanted->facts[wanted->fact_count++] = (fact){word, args->masks[word], args->bits[word]};
}

// Prints the code of a compile, for `ferry show`.
#include "compiler/passes/passes.h"
#include "compiler/pipeline.h"

#include <inttypes.h>
#include <string.h>

// Appends a comment with the demangled name to each line that has a C++ symbol.
static void append_with_names(ir *code, const char *from, const char *comment, buffer *text) {
    static const char letters[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_$";
    for (size_t length; *from; from += length + (from[length] != 0)) {
        length = strcspn(from, "\n");
        buffer_append(text, from, length);
        const char *symbol = *from == '!' ? NULL : memmem(from, length, "_Z", strlen("_Z"));
        const char *name =
            symbol ? readable_name(code, arena_printf(&code->memory, "%.*s",
                                                      (int)strspn(symbol, letters), symbol))
                   : NULL;
        if (name && !starts_with(name, "_Z"))
            buffer_printf(text, " %s %s", comment, name);
        buffer_append(text, "\n", 1);
    }
}

static void describe_image(const compilation *compile, const char *comment, buffer *text) {
    const image_traits *traits = &compile->result.traits;
    const uint32_t *size = traits->group.size;
    buffer_printf(text, "%s %s\n%s groups of ", comment, compile->name, comment);
    if (size[0])
        buffer_printf(text, "%u x %u x %u", size[0], size[1], size[2]);
    else
        buffer_printf(text, "up to %u", traits->group.limit);
    buffer_printf(text, ", with %" PRIu64 " bytes of local memory", traits->local_bytes);
    if (traits->width)
        buffer_printf(text, ", %u work-items wide", traits->width);
    buffer_append(text, "\n", 1);
}

void compile_text(const request *wanted, text_options options, buffer *text) {
    compilation compile;
    compilation_begin(&compile, wanted);
    compile.wants_lines = compile.lists_lines = options.has_lines;
    run_passes_through(&compile, options.last_pass);
    const target *chosen = compile.target;
    SCOPED(buffer) body = {0};
    if (options.last_pass)
        attach_line_info(&compile);
    if (options.form == TEXT_IR)
        ir_print(compile.code.module, &body);
    else
        chosen->emit(&compile,
                     options.form == TEXT_ASSEMBLY ? OUTPUT_ASSEMBLY : OUTPUT_MACHINE_CODE, &body);
    const char *comment = options.form == TEXT_IR ? ";" : chosen->comment;
    describe_image(&compile, comment, text);
    if (options.last_pass)
        print_state(&compile, text);
    append_with_names(&compile.code, buffer_text(&body), comment, text);
    compilation_end(&compile);
}

void print_neutral_ir(span bitcode, buffer *text) {
    ir code = ir_read(bitcode);
    SCOPED(buffer) body = {0};
    ir_print(code.module, &body);
    append_with_names(&code, buffer_text(&body), ";", text);
    ir_close(&code);
}

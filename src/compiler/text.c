// What people are shown of a compile.
#include "compiler/compilation.h"
#include "compiler/compiler.h"
#include "compiler/ir/build.h"
#include "compiler/ir/flow.h"
#include "format/abi.h"

#include <inttypes.h>
#include <string.h>

static void print_module(LLVMModuleRef module, buffer *text) {
    char *printed = LLVMPrintModuleToString(module);
    buffer_printf(text, "%s", printed);
    LLVMDisposeMessage(printed);
}

// Ends each line that has a C++ symbol with its name in the source. The text stays valid.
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

static void describe_image(const compilation *job, const char *comment, buffer *text) {
    const image_traits *traits = &job->result.traits;
    const uint32_t *size = traits->group.size;
    buffer_printf(text, "%s %s\n%s groups of ", comment, job->name, comment);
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
    compilation job;
    compilation_run(&job, wanted, options.last_pass, options.has_lines);
    const target *chosen = job.target;
    buffer body = {0}, machine_code = {0};
    if (options.last_pass)
        attach_lines(&job);
    if (options.form == TEXT_IR)
        print_module(job.code.module, &body);
    else if (chosen->print)
        chosen->print(&job, &body);
    else
        generate_code(&job, LLVMAssemblyFile, &body);
    const char *comment = options.form == TEXT_IR ? ";" : chosen->comment;
    describe_image(&job, comment, text);
    if (options.form != TEXT_IR && chosen->summarize)
        chosen->summarize(&job, buffer_text(&body), text);
    bool disassembles = options.form == TEXT_MACHINE_CODE && chosen->disassemble;
    if (disassembles)
        chosen->disassemble(&job, buffer_text(&body), &machine_code);
    append_with_names(&job.code, buffer_text(disassembles ? &machine_code : &body), comment, text);
    buffer_free(&body);
    buffer_free(&machine_code);
    compilation_end(&job);
}

void print_neutral_ir(span bitcode, buffer *text) {
    ir code;
    buffer body = {0};
    ir_open(&code);
    print_module(ir_parse(&code, bitcode), &body);
    append_with_names(&code, buffer_text(&body), ";", text);
    buffer_free(&body);
    ir_close(&code);
}

// Arguments

// The neutral IR has no names for the members of a struct or a lambda, so these go by their
// offsets.
static const char *name_at(const compilation *job, uint64_t offset, arena *memory) {
    const argument_slot *slot = job->arguments.slots;
    while (offset >= slot->offset + slot->size)
        slot++;
    return slot->by_value || offset > slot->offset
               ? arena_printf(memory, "%s+%" PRIu64, slot->name, offset - slot->offset)
               : arena_printf(memory, "%s", slot->name);
}

list compile_arguments(const request *wanted, arena *memory) {
    compilation job;
    compilation_run(&job, wanted, "specialize", false);
    ir_run_passes(job.code.module, GATHER_INTO_ENTRY, job.machine);
    LLVMValueRef block = LLVMGetParam(job.entry, 0);
    kernel_argument *by_offset = arena_allocate(memory, job.arguments.size, sizeof *by_offset);
    each_instruction(load, job.entry) {
        if (!loads_invariant(load, block))
            continue;
        uint64_t offset = (uint64_t)ir_offset_from(LLVMGetOperand(load, 0), block),
                 own = offset - sizeof(launch_header),
                 bytes = ir_size_of(&job.code, LLVMTypeOf(load));
        bool is_real = ir_is_kind(load, LLVMFloatTypeKind) || ir_is_kind(load, LLVMDoubleTypeKind),
             is_pointer = ir_is_kind(load, LLVMPointerTypeKind);
        if (own < job.arguments.size && bytes <= sizeof(uint64_t) &&
            (is_real || is_pointer || ir_width(load)))
            by_offset[own] = (kernel_argument){name_at(&job, own, memory),
                                               is_real      ? ARGUMENT_REAL
                                               : is_pointer ? ARGUMENT_POINTER
                                                            : ARGUMENT_INTEGER,
                                               offset, bytes};
    }
    list arguments = {0};
    for (uint64_t i = 0; i < job.arguments.size; i++)
        if (by_offset[i].name)
            list_add(&arguments, &by_offset[i]);
    compilation_end(&job);
    return arguments;
}

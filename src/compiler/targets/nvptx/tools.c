// Emits PTX. Where NVIDIA's toolkit is installed, it adds machine code to an image, and its use of
// registers and its machine code to the text of `ferry show`.
#include "compiler/targets/nvptx/nvptx.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

// This is twice what the registers of a thread hold in a group of 1024.
enum { HEAVY_SPILL_BYTES = 512 };

// If `remarks` is given, ptxas may fail, as it does when the toolkit lacks the target. The options
// match those that libferry gives the driver, which has the reason for the lower level.
static bool assemble(compilation *compile, const char *assembler, const char *assembly,
                     buffer *object, buffer *remarks) {
    const image_traits *traits = &compile->result.traits;
    bool is_quick = traits->has_dynamic_stack || compile->request->known.is_draft;
    const char *arguments[] = {assembler,
                               "--verbose",
                               is_quick ? "-O1" : "-O3",
                               "--gpu-name",
                               arena_printf(&compile->code.memory, "%s%s", compile->request->target,
                                            traits->is_processor_specific ? "a" : ""),
                               "--output-file",
                               "/dev/stdout",
                               "/dev/stdin",
                               traits->has_lines || compile->wants_lines ? "--generate-line-info"
                                                                         : NULL,
                               NULL};
    if (remarks)
        return try_tool(arguments, text_span(assembly), object, remarks) == 0;
    run_tool(compile, arguments, text_span(assembly), object);
    return true;
}

// Returns the start of the number that precedes these words in the remarks on the entry, or NULL.
static const char *find_count(const char *remarks, const char *words) {
    const char *entry = strstr(remarks, "Compiling entry function");
    const char *count = entry ? strstr(entry, words) : NULL;
    while (count && isdigit((unsigned char)count[-1]))
        count--;
    return count;
}

// Without machine code, the driver compiles the PTX and reports whatever is wrong with it.
static void add_machine_code(compilation *compile, const char *assembly) {
    SCOPED(buffer) object = {0}, remarks = {0};
    if (!assemble(compile, compile->request->assembler, assembly, &object, &remarks))
        return;
    compile->result.machine_code = arena_keep_buffer(&compile->code.memory, &object);
    const char *spilled = find_count(buffer_text(&remarks), " bytes spill stores");
    compile->result.traits.spills_heavily =
        spilled && strtoul(spilled, NULL, 10) >= HEAVY_SPILL_BYTES;
}

static void copy_spills(const char *remarks, buffer *text) {
    const char *line = find_count(remarks, " bytes stack frame");
    if (line)
        buffer_printf(text, "// %.*s\n", (int)strcspn(line, "\n"), line);
}

static void summarize(compilation *compile, const char *assembly, buffer *text) {
    char assembler[PATH_MAX];
    if (!find_in_toolkit(compile->target->info, "bin/ptxas", assembler))
        return;
    SCOPED(buffer) object = {0}, remarks = {0};
    assemble(compile, assembler, assembly, &object, &remarks);
    copy_lines_with(buffer_text(&remarks), (const char *const[]){"Used ", "ptxas fatal", NULL},
                    "// ", text);
    copy_spills(buffer_text(&remarks), text);
}

static void disassemble(compilation *compile, const char *assembly, buffer *text) {
    char assembler[PATH_MAX], disassembler[PATH_MAX];
    if (!find_in_toolkit(compile->target->info, "bin/ptxas", assembler) ||
        !find_in_toolkit(compile->target->info, "bin/nvdisasm", disassembler))
        die("SASS takes NVIDIA's ptxas and nvdisasm\n  Install the CUDA toolkit, or name its "
            "folder in CUDA_HOME.");
    SCOPED(buffer) object = {0};
    assemble(compile, assembler, assembly, &object, NULL);
    run_tool(compile,
             (const char *const[]){disassembler, "--print-code", "/dev/stdin",
                                   compile->wants_lines ? "--print-line-info" : NULL, NULL},
             buffer_span(&object), text);
}

void emit_ptx(compilation *compile, output_form form, buffer *output) {
    SCOPED(buffer) ptx = {0};
    compile->result.traits.may_poll = may_poll_memory(compile);
    generate_code(compile, OUTPUT_ASSEMBLY, &ptx);
    if (form == OUTPUT_IMAGE && compile->request->assembler && !ptx.failed)
        add_machine_code(compile, buffer_text(&ptx));
    if (form != OUTPUT_IMAGE)
        summarize(compile, buffer_text(&ptx), output);
    if (form == OUTPUT_MACHINE_CODE)
        disassemble(compile, buffer_text(&ptx), output);
    else
        buffer_append(output, ptx.data, ptx.size);
    output->failed |= ptx.failed;
}

// Carries source lines through the pipeline, for debuggers, profilers and the explorer.
//
// The passes move code between functions, which LLVM's debug information does not survive. So on
// the way each instruction has only a file and a line, and no function has a DISubprogram. The last
// pass gives them one again.
#include "compiler/ir/debug_types.h"
#include "compiler/passes/passes.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

// LLVM's DebugDirectivesOnly, for which the C API has no name.
static const unsigned only_directives = 3;

typedef struct line_writer {
    ir *code;
    LLVMDIBuilderRef builder;
    LLVMMetadataRef unit, function;
} line_writer;

static LLVMMetadataRef file_of(LLVMMetadataRef location) {
    return LLVMDIScopeGetFile(LLVMDILocationGetScope(location));
}

// Maps each instruction to its innermost debug location in the user's own files, if it has one.
// Code from a library's header so gets the line of the call that inlines it.
static map find_locations(ir *code) {
    map locations = {0};
    SCOPED(map) seen_files = {0}, own_files = {0};
    each_in_module(next, code->module) {
        for (LLVMMetadataRef location = LLVMInstructionGetDebugLoc(next);
             location && !map_get(&locations, next);
             location = LLVMDILocationGetInlinedAt(location)) {
            LLVMMetadataRef file = LLVMDILocationGetLine(location) ? file_of(location) : NULL;
            if (file && map_add(&seen_files, file) && !is_library_file(code, file))
                map_add(&own_files, file);
            if (file && map_get(&own_files, file))
                map_put(&locations, next, location);
        }
    }
    return locations;
}

static void describe_function(line_writer *writer, const compilation *compile,
                              LLVMValueRef function, LLVMMetadataRef first_location) {
    LLVMMetadataRef file = file_of(first_location);
    unsigned line = LLVMDILocationGetLine(first_location);
    unsigned kind =
        compile->target->lines == LINES_AS_DIRECTIVES ? only_directives : LLVMDWARFEmissionFull;
    // NOLINTBEGIN(clang-analyzer-optin.core.EnumCastOutOfRange)
    if (!writer->unit)
        writer->unit = LLVMDIBuilderCreateCompileUnit(
            writer->builder, LLVMDWARFSourceLanguageC11, file, "Ferry", strlen("Ferry"), true, "",
            0, 0, "", 0, kind, 0, false, false, "", 0, "", 0);
    // NOLINTEND(clang-analyzer-optin.core.EnumCastOutOfRange)
    const char *name = function == compile->entry ? compile->symbol
                                                  : readable_name(writer->code, ir_name(function));
    writer->function = LLVMDIBuilderCreateFunction(
        writer->builder, file, name, strlen(name), "", 0, file, line,
        LLVMDIBuilderCreateSubroutineType(writer->builder, file, NULL, 0, LLVMDIFlagZero), false,
        true, line, LLVMDIFlagZero, true);
}

static void relabel_function(line_writer *writer, LLVMValueRef function, const map *locations,
                             bool is_final) {
    LLVMContextRef context = writer->code->context;
    each_instruction(next, function) {
        LLVMMetadataRef location = map_get(locations, next);
        // In a function that has a DISubprogram, each call must have a debug location.
        if (!location && !(is_final && LLVMIsACallInst(next)))
            continue;
        LLVMMetadataRef scope =
            location ? LLVMDIBuilderCreateLexicalBlockFile(writer->builder, writer->function,
                                                           file_of(location), 0)
                     : writer->function;
        LLVMInstructionSetDebugLoc(
            next, LLVMDIBuilderCreateDebugLocation(
                      context, location ? LLVMDILocationGetLine(location) : 0, 0, scope, NULL));
    }
    if (is_final)
        LLVMSetSubprogram(function, writer->function);
}

static void relabel(compilation *compile, bool is_final) {
    ir *code = &compile->code;
    SCOPED(map) locations = compile->wants_lines ? find_locations(code) : (map){0};
    LLVMStripModuleDebugInfo(code->module);
    if (!locations.count)
        return;
    line_writer writer = {code, LLVMCreateDIBuilder(code->module), NULL, NULL};
    each_function(function, code->module) {
        LLVMMetadataRef first_location = NULL;
        each_instruction(next, function)
            first_location = first_location ? first_location : map_get(&locations, next);
        if (!first_location)
            continue;
        describe_function(&writer, compile, function, first_location);
        relabel_function(&writer, function, &locations, is_final);
    }
    LLVMDIBuilderFinalize(writer.builder);
    LLVMDisposeDIBuilder(writer.builder);
}

void name_values_by_lines(compilation *compile) {
    ir *code = &compile->code;
    SCOPED(map) locations = find_locations(code);
    unsigned count = 0;
    each_in_module(next, code->module) {
        LLVMMetadataRef location = map_get(&locations, next);
        if (location && LLVMTypeOf(next) != code->void_type)
            ir_rename(next,
                      arena_printf(&code->memory, "%s:%u:%u",
                                   basename(debug_file_of(code, LLVMDILocationGetScope(location))),
                                   LLVMDILocationGetLine(location), count++));
    }
}

void reduce_to_line_info(compilation *compile) {
    relabel(compile, false);
}

void attach_line_info(compilation *compile) {
    compile->result.traits.has_lines = compile->wants_lines;
    if (compile->wants_lines)
        relabel(compile, true);
}

DEFINE_PASS(reduce_debug_info) {
    if (compile->target->lines != LINES_IN_REPORTS)
        reduce_to_line_info(compile);
}

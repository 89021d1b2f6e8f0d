// Gives flang's map items and launches the names and lines that libferry's messages use.
#include "frontend/fortran/fortran.h"

#include <ctype.h>
#include <llvm-c/DebugInfo.h>
#include <stdlib.h>
#include <string.h>

// This holds the lines of the latest file that was read.
typedef struct source_lines {
    const char *path;
    list lines;
} source_lines;

static const char *line_of(ir *host, source_lines *known, const char *path, size_t number) {
    if (!known->path || strcmp(known->path, path) != 0) {
        buffer text = {0};
        buffer_read_path(&text, known->path = path);
        char *rest = arena_printf(&host->memory, "%s", buffer_text(&text));
        buffer_free(&text);
        known->lines.count = 0;
        for (char *line; (line = strsep(&rest, "\n"));)
            list_add(&known->lines, line);
    }
    return list_at(&known->lines, number - 1);
}

// An item without a name has the place of its declaration, or else of a statement.
static const char *declared_name(ir *host, const char *line, size_t column) {
    if (!line || column - 1 >= strlen(line) ||
        (column > 1 && (isalnum((unsigned char)line[column - 2]) || line[column - 2] == '_')))
        return "unknown";
    const char *name = line + column - 1;
    size_t length = 0;
    while (isalnum((unsigned char)name[length]) || name[length] == '_')
        length++;
    bool is_keyword =
        name == line + strspn(line, " \t") && name[length + strspn(name + length, " ")] != '=';
    return length && !is_keyword ? arena_printf(&host->memory, "%.*s", (int)length, name)
                                 : "unknown";
}

// Flang writes ";file;name;line;column;;", and clang has the name first.
static const char *as_clang_names(ir *host, source_lines *known, const char *text) {
    enum { PATH = 1, NAME, LINE, COLUMN, FIELDS };
    char *rest = arena_printf(&host->memory, "%s", text);
    const char *fields[FIELDS];
    for (unsigned i = 0; i < FIELDS; i++)
        if (!(fields[i] = strsep(&rest, ";")))
            return text;
    if (strcmp(fields[NAME], "unknown") == 0)
        fields[NAME] =
            declared_name(host, line_of(host, known, fields[PATH], strtoul(fields[LINE], NULL, 10)),
                          strtoul(fields[COLUMN], NULL, 10));
    return arena_printf(&host->memory, ";%s;%s;%s;%s;;", fields[NAME], fields[PATH], fields[LINE],
                        fields[COLUMN]);
}

static void rename_items(ir *host, source_lines *known, map *renamed, LLVMValueRef names) {
    SCOPED(list) texts = {0};
    each_operand(old, LLVMGetInitializer(names)) {
        if (!map_get(renamed, old))
            map_put(renamed, old, ir_add_text(host, as_clang_names(host, known, ir_string(old))));
        list_add(&texts, map_get(renamed, old));
    }
    if (texts.count)
        LLVMSetInitializer(names, ir_array(host->pointer, &texts));
}

void name_map_items(ir *host) {
    source_lines known = {0};
    SCOPED(map) renamed = {0};
    each_global(global, host->module)
        if (starts_with(ir_name(global), ".offload_mapnames"))
            rename_items(host, &known, &renamed, global);
    list_free(&known.lines);
}

void locate_launch(ir *host, LLVMValueRef launch, LLVMValueRef kernel) {
    unsigned length = 0;
    const char *file = LLVMGetDebugLocFilename(kernel, &length);
    const char *text = arena_printf(&host->memory, ";%.*s;;%lu;0;;", (int)length,
                                    length ? file : "", line_of_region(kernel));
    LLVMValueRef fields[] = {ir_i32(host, 0), ir_i32(host, 0), ir_i32(host, 0),
                             ir_i32(host, strlen(text)), ir_add_text(host, text)};
    LLVMSetOperand(launch, 0,
                   ir_add_global(host, "", ir_struct(host, fields, LENGTH(fields)), true));
}

unsigned long line_of_region(LLVMValueRef kernel) {
    return strtoul(strrchr(ir_name(kernel), 'l') + 1, NULL, 10);
}

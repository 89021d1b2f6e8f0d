// Puts the page together as one file, which needs nothing from anywhere else.
#include "explore/explore.h"

#include <stdlib.h>
#include <string.h>

// The build gives the assembler the folders to look in.
#define INCLUDE_TEXT(name, file)                                                             \
    __asm__(".pushsection .rodata\n" #name ":\n.incbin \"" file "\"\n.byte 0\n.popsection"); \
    extern const char(name)[]

INCLUDE_TEXT(page_body, "page/body.html");
INCLUDE_TEXT(page_style, "page/style.css");
INCLUDE_TEXT(page_script, "page.js"); // the build joins the scripts in page/
INCLUDE_TEXT(editor_style, "lib/codemirror.css");
INCLUDE_TEXT(editor_script, "lib/codemirror.js");
INCLUDE_TEXT(c_mode, "mode/clike/clike.js");
INCLUDE_TEXT(fortran_mode, "mode/fortran/fortran.js");

// Escapes each `<`, so that no text of the user's can close the <script> element that holds it.
static void append_state(const json_t *state, buffer *page) {
    char *text = json_dumps(state, JSON_COMPACT);
    page->failed |= !text;
    for (char *rest = text; rest;) {
        const char *part = strsep(&rest, "<");
        buffer_printf(page, "%s%s", part, rest ? "\\u003c" : "");
    }
    free(text);
}

void write_page(const json_t *state, buffer *page) {
    buffer_printf(page,
                  "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
                  "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
                  "script-src 'unsafe-inline'; style-src 'unsafe-inline'; connect-src 'self'; "
                  "img-src data:\">\n<link rel=\"icon\" href=\"data:,\">\n"
                  "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                  "<title>Ferry</title>\n<style>\n%s%s</style>\n</head>\n<body>\n%s",
                  editor_style, page_style, page_body);
    buffer_printf(page, "<script id=\"state\" type=\"application/json\">");
    append_state(state, page);
    const char *const scripts[] = {editor_script, c_mode, fortran_mode, page_script};
    for (size_t i = 0; i < LENGTH(scripts); i++)
        buffer_printf(page, "</script>\n<script>\n%s", scripts[i]);
    buffer_printf(page, "</script>\n</body>\n</html>\n");
}

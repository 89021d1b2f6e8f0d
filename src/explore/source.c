// Knows the languages, and converts between the user's file and the page's text.
#include "explore/explore.h"
#include "support/words.h"

#include <errno.h>
#include <iconv.h>
#include <stdlib.h>
#include <string.h>

// The flags are those of `ferry run`.
static const source_language languages[] = {
    {".c .i", ".c", "bin/ferry-cc", "-fno-sycl", "text/x-csrc", false},
    {".cc .ii .cp .cpp .cxx .c++ .C .CC .CPP .CXX .ccm .cppm .cxxm .c++m", ".cpp", "bin/ferry-c++",
     "-fsycl", "text/x-c++src", false},
    {".cu .hip", NULL, "bin/ferry-c++", "-fsycl", "text/x-c++src", false},
    {".f .for .ftn .f77 .fpp .f90 .f95 .f03 .f08 .f18 .F .FOR .FTN .F77 .FPP .F90 .F95 .F03 .F08 "
     ".F18",
     NULL, "bin/ferry-fc", NULL, "text/x-fortran", true},
};

const source_language *language_of(const char *path) {
    for (size_t i = 0; i < LENGTH(languages); i++)
        if (match_word(file_suffix(path), languages[i].suffixes))
            return &languages[i];
    return NULL;
}

json_t *text_value(span text) {
    iconv_t checker = iconv_open("UTF-8", "UTF-8");
    char *clean = allocate(text.size + 1, 1), *from = (char *)(uintptr_t)text.data, *to = clean;
    size_t left = text.size, room = text.size;
    for (; left && iconv(checker, &from, &left, &to, &room) == (size_t)-1; from++, left--, room--)
        *to++ = '?';
    iconv_close(checker);
    json_t *value = json_stringn_nocheck(clean, (size_t)(to - clean));
    free(clean);
    return value;
}

static json_t *latin1_value(span bytes) {
    SCOPED(buffer) text = {0};
    for (size_t i = 0; i < bytes.size; i++) {
        uint8_t byte = bytes.data[i];
        if (byte < 0x80)
            buffer_append(&text, &byte, 1);
        else
            buffer_printf(&text, "%c%c", 0xc0 | byte >> 6, byte & 0xbf);
    }
    return text_value(buffer_span(&text));
}

static json_t *refuse_source(const session *own, const char *cause) {
    SCOPED(buffer) text = {0};
    buffer_printf(&text, "cannot read '%s': %s", own->path, cause);
    return json_pack("{so}", "problem", text_value(buffer_span(&text)));
}

json_t *read_source(const session *own) {
    SCOPED(buffer) bytes = {0};
    if (!buffer_read_path(&bytes, own->path))
        return refuse_source(own, strerror(errno));
    span source = buffer_span(&bytes);
    if (source.size > MAX_REQUEST_BYTES / 2)
        return refuse_source(own, "it is larger than the explorer's limit of 1 MiB");
    if (source.size && memchr(source.data, 0, source.size))
        return refuse_source(own, "it has zero bytes, as UTF-16 does. Save it as UTF-8.");
    json_t *text = json_stringn(buffer_text(&bytes), source.size);
    return json_pack("{so sb}", "source", text ? text : latin1_value(source), "isLatin1", !text);
}

// Characters that Latin-1 lacks stay in UTF-8. The page's fileBytes() does the same.
span to_latin1(arena *memory, span text) {
    uint8_t *bytes = arena_allocate(memory, text.size + 1, 1);
    size_t size = 0;
    for (size_t i = 0; i < text.size; i++) {
        uint8_t first = text.data[i];
        bytes[size++] = first == 0xc2 || first == 0xc3
                            ? (uint8_t)(first << 6 | (text.data[++i] & 0x3f))
                            : first;
    }
    return (span){bytes, size};
}

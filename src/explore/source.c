// Knows the languages, reads the user's file, and keeps the page's edits when the server ends.
#include "explore/explore.h"
#include "support/scratch.h"
#include "support/words.h"

#include <errno.h>
#include <iconv.h>
#include <stdatomic.h>
#include <stdio.h>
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

static json_t *refuse_source(const session *own, const char *cause) {
    SCOPED(buffer) text = {0};
    buffer_printf(&text, "cannot read '%s': %s", own->path, cause);
    return json_pack("{so}", "problem", text_value(buffer_span(&text)));
}

json_t *read_source(const session *own) {
    SCOPED(buffer) bytes = {0};
    if (!buffer_read_path(&bytes, own->path))
        return refuse_source(own, strerror(errno));
    span source = without_byte_order_mark(buffer_span(&bytes));
    if (source.size > MAX_REQUEST_BYTES / 2)
        return refuse_source(own, "it is larger than the explorer's limit of 1 MiB");
    if (source.size && memchr(source.data, 0, source.size))
        return refuse_source(own, "it has zero bytes, as UTF-16 does. Save it as UTF-8.");
    return json_pack("{so}", "source", text_value(source));
}

static const char *edits_path(arena *memory) {
    return arena_printf(memory, "%s/edits", scratch_folder());
}

// Several threads may get here at once, so each writes its own file and renames it.
void remember_edits(span source) {
    SCOPED(arena) memory = {0};
    static atomic_uint count;
    const char *own = arena_printf(&memory, "%s-%u", edits_path(&memory), ++count);
    if (write_file(own, source))
        rename(own, edits_path(&memory));
}

static bool have_same_contents(const char *one, const char *other) {
    SCOPED(buffer) first = {0}, second = {0};
    return buffer_read_path(&first, one) && buffer_read_path(&second, other) &&
           strcmp(buffer_text(&first), buffer_text(&second)) == 0;
}

void hand_over_edits(const session *own) {
    SCOPED(arena) memory = {0};
    const char *edits = edits_path(&memory);
    if (!is_regular_file(edits) || have_same_contents(edits, own->path))
        return;
    char *folder = arena_printf(&memory, "%s-edits-XXXXXX", scratch_folder());
    const char *kept = mkdtemp(folder) ? arena_printf(&memory, "%s/%s", folder, own->name) : NULL;
    if (!kept || rename(edits, kept) != 0)
        die("cannot keep the page's edits: %s", strerror(errno));
    printf("\nThe page's last edits are in %s\n", kept);
}

// Keeps the last edits of each browser tab, and hands them to the user when the server ends.
#include "explore/explore.h"
#include "support/scratch.h"

#include <dirent.h>
#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Several threads may get here at once, so each writes its own file and renames it.
void remember_edits(question *asked) {
    static atomic_uint count;
    const char *own = arena_printf(&asked->memory, "%s/writing-%u", scratch_folder(), ++count);
    if (write_file(own, asked->source))
        rename(own, arena_printf(&asked->memory, "%s/edits-%lld", scratch_folder(),
                                 (long long)asked->tab));
}

static bool have_same_contents(const char *one, const char *other) {
    SCOPED(buffer) first = {0}, second = {0};
    return buffer_read_path(&first, one) && buffer_read_path(&second, other) &&
           strcmp(buffer_text(&first), buffer_text(&second)) == 0;
}

// `safe` lists the files whose contents the user has already.
static void hand_over(const session *own, arena *memory, const char *edits, list *safe) {
    each_item(const char *, other, safe)
        if (have_same_contents(edits, other))
            return;
    char *folder = arena_printf(memory, "%s-edits-XXXXXX", scratch_folder());
    const char *kept = mkdtemp(folder) ? arena_printf(memory, "%s/%s", folder, own->name) : NULL;
    if (!kept || rename(edits, kept) != 0)
        die("cannot keep the page's edits: %s", strerror(errno));
    printf("%s last edits are in %s\n", safe->count == 1 ? "\nThe page's" : "Another tab's", kept);
    list_add(safe, kept);
}

void hand_over_edits(const session *own) {
    SCOPED(arena) memory = {0};
    SCOPED(list) safe = {0};
    list_add(&safe, own->path);
    DIR *folder = opendir(scratch_folder());
    if (!folder)
        return;
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (starts_with(entry->d_name, "edits-"))
            hand_over(own, &memory, arena_printf(&memory, "%s/%s", scratch_folder(), entry->d_name),
                      &safe);
    closedir(folder);
}

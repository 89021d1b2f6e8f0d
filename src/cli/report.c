#include "cli/report.h"

#include "cli/commands.h"
#include "format/request.h"

#include <ctype.h>
#include <gnu/libc-version.h>
#include <limits.h>
#include <link.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

// The arena owns the list. The first folders may have spaces, which hide where a path ends.
static list private_names(arena *memory) {
    struct utsname system = {0};
    uname(&system);
    const struct passwd *user = getpwuid(geteuid());
    const char *const names[] = {
        getenv("HOME"),
        getenv("TMPDIR"),
        getenv("FERRY_CACHE_DIR"),
        getcwd(arena_allocate(memory, PATH_MAX, 1), PATH_MAX),
        getenv("USER"),
        getenv("LOGNAME"),
        user ? user->pw_name : NULL,
        arena_printf(memory, "%s", system.nodename),
        arena_printf(memory, "%.*s", (int)strcspn(system.nodename, "."), system.nodename)};
    list found = {0};
    for (size_t i = 0; i < LENGTH(names); i++)
        if (names[i] && *names[i] && strcmp(names[i], "/") != 0)
            list_add(&found, names[i]);
    return arena_keep_list(memory, found);
}

// Returns the length of the longest name that stands here as whole words, or 0.
static size_t name_length(const list *names, const char *text, const char *at) {
    size_t longest = 0;
    each_item(const char *, name, names)
        if (starts_with(at, name) && !isalnum((unsigned char)at[strlen(name)]) &&
            (at == text || !isalnum((unsigned char)at[-1])))
            longest = larger(longest, strlen(name));
    return longest;
}

static bool ends_word(char letter) {
    return !letter || strchr(" \t\n'\"=", letter);
}

// A slash between spaces divides.
static bool is_in_path(const char *text, const char *at) {
    return *at == '/' && !(ends_word(at[1]) && (at == text || ends_word(at[-1])));
}

// Returns where the path that starts here ends, or `at` if none does. Since a path may have spaces,
// it goes on to the last word with a slash before the end of the line, or to the closing quote.
static const char *end_of_path(const char *text, const char *at) {
    const char *slash = at;
    while (!ends_word(*slash) && *slash != '/')
        slash++;
    if (!is_in_path(text, slash))
        return at;
    const char *end = at + strcspn(at, "\n");
    const char *quote =
        at > text && strchr("'\"", at[-1]) ? memrchr(at, at[-1], (size_t)(end - at)) : NULL;
    if (quote)
        return quote;
    for (slash = memrchr(at, '/', (size_t)(end - at)); !ends_word(*slash);)
        slash++;
    return slash;
}

void report_anonymous(buffer *report, const char *text) {
    SCOPED(arena) memory = {0};
    list names = private_names(&memory);
    for (const char *at = text; *at;) {
        const char *path_end = at == text || ends_word(at[-1]) ? end_of_path(text, at) : at,
                   *name_end = at + name_length(&names, text, at);
        if (path_end == at && name_end == at) {
            buffer_append(report, at++, 1);
            continue;
        }
        buffer_printf(report, "%s", path_end > at ? "<path>" : "<name>");
        at = path_end > name_end ? path_end : name_end;
    }
}

static void report_system(buffer *report) {
    static const char key[] = "PRETTY_NAME=";
    SCOPED(buffer) release = {0};
    buffer_read_path(&release, "/etc/os-release");
    const char *name = strstr(buffer_text(&release), key);
    name = name ? name + strlen(key) + (name[strlen(key)] == '"') : "unknown";
    struct utsname system = {0};
    uname(&system);
    buffer_printf(report, "System: %.*s, glibc %s, ", (int)strcspn(name, "\"\n"), name,
                  gnu_get_libc_version());
    buffer_printf(report, "%s, Linux ", system.machine);
    report_anonymous(report, system.release);
}

// The file behind a library's link has the driver's full version in its name.
static int report_library(struct dl_phdr_info *object, size_t size, void *report) {
    (void)size;
    char path[PATH_MAX];
    if (*object->dlpi_name && realpath(object->dlpi_name, path)) {
        buffer_printf(report, "\n  ");
        report_anonymous(report, basename(path));
    }
    return 0;
}

// The value of a setting that names a file is left out, since it need not look like a path.
static void report_settings(buffer *report) {
    for (char **next = environ; *next; next++) {
        if (!starts_with(*next, "FERRY_") && !starts_with(*next, "OMP_"))
            continue;
        int name_bytes = (int)strcspn(*next, "=");
        const char *value = *next + name_bytes + ((*next)[name_bytes] == '=');
        buffer_printf(report, "  %.*s=", name_bytes, *next);
        report_anonymous(report, strchr(value, '/') || access(value, F_OK) == 0 ? "<path>" : value);
        buffer_printf(report, "\n");
    }
}

void report_machine(buffer *report) {
    buffer_printf(report,
                  REPORT_TITLE "\n\nFerry: " FERRY_VERSION " (LLVM " FERRY_LLVM_MAJOR
                               ", build %.12s)\n",
                  ferry_build_id);
    report_system(report);
    buffer_printf(report, "\n\nDevices:\n");
    for (size_t i = 0; i < ferry_device_count(); i++)
        describe_device(report, ferry_device_at(i), false);
    for (size_t i = 0; ferry_back_end_problem(i); i++) {
        buffer_printf(report, "  ");
        report_anonymous(report, ferry_back_end_problem(i));
        buffer_printf(report, "\n");
    }
    buffer_printf(report, "\nLoaded libraries:");
    dl_iterate_phdr(report_library, report);
    buffer_printf(report, "\n\nSettings:\n");
    report_settings(report);
    buffer_printf(report, "\n");
}

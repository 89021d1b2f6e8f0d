// `ferry env` prints the shell commands after which other compilers' names and CMake packages mean
// Ferry. They lie under a prefix of their own, so that an install alone shadows nothing.
#include "cli/commands.h"

#include <string.h>
#include <unistd.h>

// Inside a shell's single quotes, only the quote itself is special.
static const char *shell_quoted(arena *memory, const char *word) {
    buffer text = {0};
    for (; *word; word++)
        buffer_printf(&text, *word == '\'' ? "'\\%c'" : "%c", *word);
    return arena_printf(memory, "'%s'", (const char *)arena_keep_buffer(memory, &text).data);
}

// The command leaves a variable alone if the folder already comes first in it.
static void put_first(buffer *script, const char *variable, const char *folder) {
    buffer_printf(script, "case \"${%s-}:\" in %s:*) ;; *) ", variable, folder);
    buffer_printf(script, "%s=%s\"${%s:+:$%s}\" ;; esac;\n", variable, folder, variable, variable);
    buffer_printf(script, "export %s;\n", variable);
}

static void set_default(buffer *script, const char *variable, const char *value) {
    buffer_printf(script, "[ -n \"${%s-}\" ] || %s=%s;\nexport %s;\n", variable, variable, value,
                  variable);
}

void command_env(const list *words) {
    if (words->count)
        die("'ferry env' takes no arguments\n  Use it as: eval \"$(ferry env)\"");
    SCOPED(arena) memory = {0};
    const char *prefix = installed_path(&memory, "libexec/ferry-env"),
               *programs = arena_printf(&memory, "%s/bin", prefix);
    if (strchr(prefix, ':'))
        die("'%s' cannot be on the path, since it has a colon\n  Move the install.", programs);
    if (access(programs, X_OK) != 0)
        die("this install lacks the folder '%s'", programs);
    SCOPED(buffer) script = {0};
    put_first(&script, "PATH", shell_quoted(&memory, programs));
    put_first(&script, "CMAKE_PREFIX_PATH", shell_quoted(&memory, prefix));
    // The prefix also has the layout of CUDA's toolkit, for the files that another compiler builds.
    set_default(&script, "CUDA_PATH", shell_quoted(&memory, prefix));
    set_default(&script, "CUDA_HOME", shell_quoted(&memory, prefix));
    put_first(&script, "LD_LIBRARY_PATH",
              shell_quoted(&memory, arena_printf(&memory, "%s/lib64", prefix)));
    print_bytes(&script);
}

// Runs assemblers, linkers and vendors' compilers.
#include "compiler/targets/common/common.h"

#include "support/process.h"

#include <errno.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

// A tool that crashes prints a long stack trace, of which only the start is quoted.
enum { MAX_QUOTED_BYTES = 800 };

int try_tool(const char *const *arguments, span input, buffer *output, buffer *remarks) {
    process_files files = {memory_file(input), memory_file((span){0}), memory_file((span){0})};
    pid_t child = files.input < 0 || files.output < 0 || files.error < 0
                      ? -1
                      : process_start(arguments, files);
    int cause = errno, status = child < 0 ? TOOL_NOT_STARTED : process_wait(child);
    if (child >= 0 &&
        (!memory_file_read(output, files.output) || !memory_file_read(remarks, files.error)))
        die("cannot read what '%s' wrote: %s", arguments[0], strerror(errno));
    close(files.input);
    close(files.output);
    close(files.error);
    errno = cause;
    return status;
}

void run_tool(const compilation *compile, const char *const *arguments, span input,
              buffer *output) {
    SCOPED(buffer) errors = {0};
    size_t earlier = output->size;
    int status = try_tool(arguments, input, output, &errors);
    if (status == TOOL_NOT_STARTED)
        die("cannot run '%s' to compile %s for %s: %s", arguments[0], compile->name,
            compile->request->target, strerror(errno));
    bool has_crashed = status != -1 && WIFSIGNALED(status);
    if (status != 0 || output->size == earlier)
        die("'%s' %s on %s for %s%s%s%s%.*s", arguments[0], has_crashed ? "crashed" : "failed",
            compile->name, compile->request->target, has_crashed ? ": " : "",
            has_crashed ? strsignal(WTERMSIG(status)) : "", errors.size ? "\n" : "",
            MAX_QUOTED_BYTES, buffer_text(&errors));
}

void link_shared_object(const compilation *compile, const char *linker, span object,
                        buffer *output) {
    run_tool(compile, (const char *const[]){linker, "-shared", "/dev/stdin", "-o", "-", NULL},
             object, output);
}

void copy_lines_with(const char *from, const char *const *markers, const char *prefix, buffer *to) {
    for (; *markers; markers++) {
        const char *line = strstr(from, *markers);
        if (line)
            buffer_printf(to, "%s%.*s\n", prefix, (int)strcspn(line, "\n"), line);
    }
}

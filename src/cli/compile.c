// ferry compile: a request on the standard input, its image on the standard output.
#include "cli/commands.h"
#include "compiler/compiler.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void command_compile(const list *words) {
    if (words->count || isatty(STDIN_FILENO))
        die("'ferry compile' is for libferry to run\n  Build programs with ferry-cc.");
    buffer input = {0}, output = {0};
    if (!buffer_read(&input, STDIN_FILENO))
        die("cannot read the request: %s", strerror(errno));
    request job;
    const char *problem = request_read(buffer_span(&input), &job);
    if (problem)
        die("cannot read the request: %s", problem);
    compile_image(&job, &output);
    print_bytes(&output);
    free(job.modules);
    free(job.facts);
    buffer_free(&input);
    buffer_free(&output);
}

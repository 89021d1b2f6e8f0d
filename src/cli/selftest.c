// `ferry selftest` runs the checks of src/selftest/ on one device, and prints the results. With
// --report it also runs the benchmark, and writes a file for a bug report.
#include "cli/commands.h"
#include "cli/report.h"
#include "support/process.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

// These are exit statuses of src/selftest/main.c.
enum { SKIPPED_STATUS = 77, NO_SUCH_CHECK = 78 };

typedef enum verdict { PASSED, FAILED, SKIPPED, VERDICTS } verdict;

typedef struct selftest {
    arena memory;
    const char *device, *report_path; // each may be NULL
    buffer report;
    unsigned counts[VERDICTS];
} selftest;

static void selftest_free(selftest *run) {
    arena_free(&run->memory);
    buffer_free(&run->report);
}

static void say(selftest *run, const char *text) {
    fputs(text, stdout);
    fflush(stdout);
    report_anonymous(&run->report, text);
}

// Each check runs in its own process, since a driver may crash.
static int run_child(selftest *run, const char *check, buffer *text) {
    const char *program = installed_path(&run->memory, "libexec/ferry-selftest");
    int output = memory_file((span){0});
    pid_t child = output < 0 ? -1
                             : process_start((const char *const[]){program, check, NULL},
                                             (process_files){INHERITED, output, output});
    if (child < 0)
        die("cannot run '%s': %s", program, strerror(errno));
    int status = process_wait(child);
    memory_file_read(text, output);
    close(output);
    return status;
}

// A check prints its name first. Returns false if there is none of that name or number.
static bool run_check(selftest *run, const char *check, bool shows_output) {
    SCOPED(buffer) text = {0};
    double start = seconds_now();
    int status = run_child(run, check, &text), code = WIFEXITED(status) ? WEXITSTATUS(status) : -1;
    if (code == NO_SUCH_CHECK)
        return false;
    if (!starts_with(buffer_text(&text), "check: "))
        die("the checks do not start: %s", buffer_text(&text));
    const char *name = buffer_text(&text) + strlen("check: "), *rest = name + strcspn(name, "\n");
    static const char *const words[VERDICTS] = {"passed", "FAILED", "skipped"};
    verdict result = code == 0 ? PASSED : code == SKIPPED_STATUS ? SKIPPED : FAILED;
    run->counts[result]++;
    const char *cause = code >= 0                     ? ""
                        : WTERMSIG(status) == SIGALRM ? "it took too long"
                                                      : strsignal(WTERMSIG(status));
    say(run, arena_printf(&run->memory, "%-8s%5.1f s  %.*s%s%s%s", words[result],
                          seconds_now() - start, (int)(rest - name), name, *cause ? ": " : "",
                          cause, (code == 0 && !shows_output) || !*rest ? "\n" : rest));
    return true;
}

static void run_checks(selftest *run, const ferry_device *device) {
    SCOPED(buffer) heading = {0};
    describe_device(&heading, device, false);
    say(run, arena_printf(&run->memory, "Ferry " FERRY_VERSION " on\n%s\n", buffer_text(&heading)));
    if (setenv("FERRY_DEVICE", device->id, true) != 0)
        die("cannot prepare the checks: %s", strerror(errno));
    for (unsigned index = 0; run_check(run, arena_printf(&run->memory, "%u", index), false);)
        index++;
    if (run->report_path)
        run_check(run, "benchmark", true);
    say(run, arena_printf(&run->memory, "\n%u passed, %u failed, %u skipped\n", run->counts[PASSED],
                          run->counts[FAILED], run->counts[SKIPPED]));
}

static void parse_words(selftest *run, const list *words) {
    each_item(const char *, word, words) {
        if (strcmp(word, "--report") == 0)
            run->report_path = "ferry-report.txt";
        else if (starts_with(word, "--report="))
            run->report_path = word + strlen("--report=");
        else if (run->device || *word == '-')
            die("'ferry selftest' takes one device, such as 'hip:0', and --report or "
                "--report=FILE");
        else
            run->device = word;
    }
}

static void write_report(const selftest *run) {
    if (run->report.failed || !write_file(run->report_path, buffer_span(&run->report)))
        die("cannot write '%s': %s", run->report_path, strerror(errno));
}

// A report is written before the checks too, and so says why a device does not open.
void command_selftest(const list *words) {
    SCOPED(selftest) run = {0};
    parse_words(&run, words);
    ferry_queue *queue = ferry_queue_open(run.device);
    const char *problem = queue ? "" : arena_printf(&run.memory, "%s\n", ferry_last_error());
    if (run.report_path) {
        protect_other_file(run.report_path, REPORT_TITLE, "report of Ferry's");
        report_machine(&run.report);
        report_anonymous(&run.report, problem);
        write_report(&run);
    }
    if (queue) {
        const ferry_device *device = ferry_queue_device(queue);
        ferry_queue_close(queue);
        run_checks(&run, device);
    }
    if (run.report_path) {
        write_report(&run);
        printf("The report is in '%s'. It holds no user name or path.\n", run.report_path);
        fflush(stdout);
    }
    if (*problem)
        die("%.*s", (int)strlen(problem) - 1, problem);
    if (run.counts[FAILED])
        exit(1);
}

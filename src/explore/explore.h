// Declares what the files of `ferry explore` share. The server runs the other commands as child
// processes, and so needs no LLVM of its own.
#ifndef FERRY_EXPLORE_EXPLORE_H
#define FERRY_EXPLORE_EXPLORE_H

#include "support/command_line.h"

#include <jansson.h>
#include <poll.h>
#include <sys/types.h>

enum {
    MAX_REQUEST_BYTES = 2 << 20,
    MAX_OUTPUT_BYTES = 8 << 20, // of one child
    MAX_KNOWN_VALUES = 64,
    TOKEN_DIGITS = 32,
};

// source.c

typedef struct source_language {
    const char *suffixes;
    const char *copy_suffix; // of the copy that is compiled, or NULL for the file's own
    const char *driver, *flag;
    const char *editor_mode;
    bool is_fortran;
} source_language;

typedef struct session {
    const char *path;   // of the source
    const char *name;   // the same without its folder
    const char *folder; // where it finds its headers
    const source_language *language;
    const char *ferry, *driver; // the paths of `ferry` and of the language's compiler
    unsigned seconds;           // the time limit for all child processes of one request
    json_t *start;              // the page's initial state, of which page/types.d.ts has the shape
    char token[TOKEN_DIGITS + 1];
} session;

// Returns NULL if the path names no source.
const source_language *language_of(const char *path);

// Reads the file as it is now. The result has either "problem", or "source" and "isLatin1". A file
// that is not UTF-8 is taken as Latin-1, from which its bytes can be restored.
json_t *read_source(const session *own);

// The text must be valid UTF-8.
span to_latin1(arena *memory, span text);

// Returns a JSON string, in which each byte that is not valid UTF-8 has become a question mark.
json_t *text_value(span text);

// options.c

typedef struct options {
    const char *file, *page;
    unsigned port, seconds;
    bool opens_browser;
    json_t *settings; // what the page's fields start with
} options;

options parse_options(arena *memory, const list *words);

// question.c

// A question is one parsed request of the page. Each kind of request uses some of the fields.
typedef struct question {
    json_t *tree; // owns the strings below
    arena memory;
    span source; // as a file would hold it
    bool is_edited;
    json_int_t tab;     // tells the browser's tabs apart
    list flags;         // for the compiler
    json_int_t build;   // the number of the build to show
    list options;       // for `ferry show`
    list widening;      // more of them, which a kernel may refuse
    const char *device; // to run on, or ""
    list arguments;     // of the program
} question;

// These return NULL, or an error message. In both cases the caller must call question_free().
const char *question_read(span text, question *asked);
const char *question_take(json_t *tree, question *asked);
void question_free(question *asked);

// edits.c

// The last edited text that each tab has sent outlives the server, in a file that is then named.
void remember_edits(question *asked);
void hand_over_edits(const session *own);

// children.c

enum { NO_CLIENT = -1 };

// A child's process group is killed at the deadline, when the client's socket closes, or once it
// has written too much. The reason is appended to its errors.
typedef struct limits {
    double deadline;
    int client;
} limits;

typedef struct outcome {
    buffer output, errors;
    bool has_succeeded;
    int exit_status; // 0 if it was stopped
} outcome;

typedef struct child {
    pid_t id; // negative once it has ended
    limits allowed;
    struct pollfd pipes[2];
    size_t written_bytes;
    outcome done;
} child;

// If `joins_streams` is set, its standard error goes to the output too.
child child_start(const list *command, limits allowed, bool joins_streams);

// Waits briefly for more output. Returns false once the child has ended.
bool child_advance(child *running);
void child_free(child *running);

outcome run_limited(const list *command, limits allowed);
void outcome_free(outcome *done);

// This also stops every child that is started later.
void stop_children(void);

// workspace.c

// A job is the work for one request.
typedef struct job {
    const session *own;
    question *asked;
    limits allowed;
} job;

// Each build has a numbered folder.
const char *workspace_path(arena *memory, const char *kind, json_int_t number);
const char *product_in(arena *memory, const char *workspace);
outcome build_in(const job *work, const char *workspace, bool links);
void remove_folder(const char *path);

// Replaces the paths of the workspace's files by the name of the user's source.
void hide_workspace(const job *work, const char *workspace, buffer *text);

// answers.c: page/types.d.ts has the shapes of these.

json_t *answer_file(const job *work);
json_t *answer_build(const job *work);
json_t *answer_show(const job *work);
json_t *list_passes(const session *own);

// program.c

// A program's stream is its output, a zero byte, and a JSON object that says how it has ended.
typedef struct program program;
program *program_start(const job *work);

// Waits for more of the stream. Returns 0 at its end.
size_t program_read(program *running, char *bytes, size_t room);
void program_free(program *running);

// page.c

void write_page(const json_t *state, buffer *page);

// save.c

void write_and_free(const char *path, buffer *contents);
void save_page(const session *own, const char *path);

// server.c

// Returns the port that it listens on. Port 0 stands for the file's usual port, or any free one.
unsigned serve(const session *own, unsigned port);
void stop_serving(void);

#endif

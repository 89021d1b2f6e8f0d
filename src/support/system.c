#include "support/system.h"

#include <dirent.h>
#include <fcntl.h>
#include <search.h>
#include <stddef.h>
#include <sys/random.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

pid_t thread_id(void) {
    return (pid_t)syscall(SYS_gettid);
}

// The kernel may have no entropy yet, or a sandbox may refuse the call.
uint32_t random_bits(void) {
    uint32_t bits = 0;
    struct timespec now;
    syscall(SYS_getrandom, &bits, sizeof bits, GRND_NONBLOCK);
    clock_gettime(CLOCK_REALTIME, &now);
    return bits ^ (uint32_t)now.tv_nsec;
}

// The names "." and ".." give -1.
static int file_named(const char *name) {
    int file = 0;
    for (; *name >= '0' && *name <= '9'; name++)
        file = 10 * file + *name - '0';
    return *name ? -1 : file;
}

// Closing `first` makes room for the folder. Its position is a descriptor's number, so closing
// others while reading it skips none.
bool close_files_from(int first) {
    syscall(SYS_close, first);
    long folder = syscall(SYS_openat, AT_FDCWD, "/proc/self/fd", O_RDONLY | O_DIRECTORY), bytes;
    if (folder < 0)
        return false;
    struct dirent64 entries[8] = {0};
    while ((bytes = syscall(SYS_getdents64, folder, entries, sizeof entries)) > 0) {
        for (const char *at = (char *)entries; at < (char *)entries + bytes;) {
            const struct dirent64 *entry = (const void *)at;
            int file = file_named(entry->d_name);
            if (file >= first && file != folder)
                syscall(SYS_close, file);
            at += entry->d_reclen;
        }
    }
    syscall(SYS_close, folder);
    return bytes == 0;
}

// twalk() passes no context.
static _Thread_local struct tree_walk {
    void (*visit)(void *item, void *context);
    void *context;
} tree_walk;

static void visit_node(const void *node, VISIT order, int depth) {
    (void)depth;
    if (order == postorder || order == leaf)
        tree_walk.visit(*(void *const *)node, tree_walk.context);
}

void tree_visit(const void *root, void (*visit)(void *item, void *context), void *context) {
    struct tree_walk outer = tree_walk;
    tree_walk = (struct tree_walk){visit, context};
    twalk(root, visit_node);
    tree_walk = outer;
}

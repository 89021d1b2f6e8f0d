// A forked child has a copy of the heap of its own, from its first fork handler on.
#include "check.h"

#include <pthread.h>
#include <string.h>
#include <sys/wait.h>

enum { LARGE = 100000 };
static char *small, *large;

static void before_fork(void) {
    small[1] = 'b';
}

static void in_child(void) {
    small[2] = 'c';
}

static void check_child(int generations) {
    pid_t child = fork();
    if (child == 0) {
        CHECK(strcmp(small, "abc") == 0 && large[LARGE - 1] == 7);
        if (generations > 1)
            check_child(generations - 1);
        large[LARGE - 1] = 0;
        free(large);
        _exit(0);
    }
    int status;
    CHECK(waitpid(child, &status, 0) == child && status == 0);
    CHECK(large[LARGE - 1] == 7);
}

int main(void) {
    pthread_atfork(before_fork, NULL, in_child);
    small = calloc(4, 1);
    char *volatile freed = malloc(LARGE);
    large = malloc(LARGE);
    CHECK(small && large);
    free(freed);
    small[0] = 'a';
    large[LARGE - 1] = 7;
    check_child(2);
    CHECK(strcmp(small, "ab") == 0);
}

// With unified shared memory, regions use the host's own variables, mapped or not.
#include "check.h"

#include <omp.h>

#pragma omp requires unified_shared_memory

#pragma omp declare target
int total = 1;
#pragma omp end declare target

typedef struct node {
    int value;
    struct node *next;
} node;

static void walk_list(void) {
    node *last = calloc(1, sizeof *last), first = {10, last};
    int copy[] = {5, 6};
    CHECK(last != NULL && omp_target_is_accessible(last, sizeof *last, omp_get_default_device()));
    total = 100;
#pragma omp target map(to : first) firstprivate(copy)
    for (node *next = &first; next; next = next->next)
        total += next->value += copy[1]++;
    CHECK(total == 123 && first.value == 16 && last->value == 7 && copy[1] == 6);
    free(last);
}

int main(int argc, char **argv) {
    if (has_role(argc, argv, "walk")) {
        walk_list();
        return 0;
    }
    static child run;
    start_child(&run, "walk", NULL);
    finish_child(&run);
    fputs(run.output, stdout);
    bool is_refused = run.status == 1 && strstr(run.output, "cannot reach the host's memory");
    return is_refused && !has_feature(open_queue(), FERRY_FEATURE_HOST_MEMORY) ? SKIPPED
                                                                               : run.status;
}

// Shared objects with device code are opened, closed and opened again, and keep to themselves.
#include "check.h"

#include <dlfcn.h>

// Both plug-ins have a function of this name too.
#pragma omp declare target
int step(void);
int step(void) {
    return 1000;
}
#pragma omp end declare target

static int run_own(void) {
    int value = 0;
#pragma omp target map(from : value)
    value = step();
    return value;
}

typedef int advance_function(ferry_queue *queue);

static advance_function *open_plugin(const char *name, void **library) {
    *library = dlopen(name, RTLD_NOW);
    if (!*library)
        fprintf(stderr, "%s\n", dlerror());
    CHECK(*library != NULL);
    return (advance_function *)dlsym(*library, "advance");
}

int main(void) {
    ferry_queue *queue = open_queue();
    for (int round = 0; round < 4; round++) {
        // Taking turns, each is likely to be loaded where the other was.
        int first_step = 1 + round % 2, second_step = 3 - first_step;
        void *first, *second;
        advance_function *one = open_plugin(round % 2 ? "plugin2.so" : "plugin1.so", &first);
        CHECK(one(queue) == 11 * first_step);
        advance_function *other = open_plugin(round % 2 ? "plugin1.so" : "plugin2.so", &second);
        CHECK(other(queue) == 11 * second_step && one(queue) == 22 * first_step);
        CHECK(dlclose(first) == 0 && run_own() == 1000);
        CHECK(other(queue) == 22 * second_step && dlclose(second) == 0);
        CHECK(!dlopen("plugin1.so", RTLD_NOW | RTLD_NOLOAD));
    }
    CHECK_OK(ferry_queue_close(queue));
}

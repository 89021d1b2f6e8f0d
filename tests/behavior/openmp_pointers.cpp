// Calls through pointers and virtual tables that another kernel or the host has made.
#include "check.h"

#include <new>
#include <omp.h>

#pragma clang diagnostic ignored "-Wopenmp-mapping"

#pragma omp declare target
struct shape {
    virtual int area() const {
        return 1;
    }
    virtual ~shape() = default;
};

struct labelled {
    int label = 7;
    virtual int print() const = 0;
    virtual ~labelled() = default;
};

struct square : labelled, virtual shape {
    int side = 3;
    int area() const override {
        return omp_is_initial_device() ? -1 : side * side;
    }
    int print() const override {
        return label + omp_get_thread_num();
    }
};

static int twice(int x) {
    return 2 * x;
}

// It works only if it is inlined.
static int after_barrier(int x) {
#pragma omp barrier
    return x + omp_get_num_threads();
}

static int (*const table[])(int) = {twice, after_barrier};
#pragma omp end declare target

int on_which_side(int x) {
    return omp_is_initial_device() ? -x : x;
}
#pragma omp declare target to(on_which_side) indirect

static int host_only(int x) {
    return x;
}

static void check_objects_outlive_their_kernel() {
    auto *memory = omp_target_alloc(sizeof(square), omp_get_default_device());
    shape *base;
    int (*chosen)(int);
    int (square::*member)() const;
    int which = 1;
#pragma omp target is_device_ptr(memory) map(from : base, chosen, member)
    {
        base = new (memory) square;
        chosen = table[which];
        member = &square::print;
    }
    int results[4];
#pragma omp target parallel num_threads(4) is_device_ptr(memory) map(to : base, chosen, member)
    results[omp_get_thread_num()] =
        chosen(base->area()) + 100 * (static_cast<square *>(memory)->*member)();
    CHECK(results[0] == 713 && results[3] == 1013);
    omp_target_free(memory, omp_get_default_device());
}

static void check_objects_of_the_host() {
    square made;
    shape plain;
    int result = 0;
    shape *shapes[] = {&made, &plain};
    for (shape *base : shapes) {
#pragma omp target map(to : made, plain) map(result)
        result = 100 * result + base->area() + static_cast<labelled &>(made).print();
    }
    CHECK(result == 1608 && made.area() == -1);
}

static int call_on_device(int (*function)(int)) {
    int result = 0;
#pragma omp target map(result)
    result = function(5);
    return result;
}

int main(int argc, char **argv) {
    if (has_role(argc, argv, "not indirect"))
        return call_on_device(host_only);
    check_objects_outlive_their_kernel();
    check_objects_of_the_host();
    CHECK(call_on_device(on_which_side) == 5);
    const char *const none[] = {nullptr};
    expect_child("not indirect", none, 1, "needs 'declare target indirect'");
}

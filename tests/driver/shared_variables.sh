#!/usr/bin/env bash
# Where the dynamic loader gives several objects one host variable, they have one device copy too.
# shellcheck source=tests/driver/common.sh
source "$(dirname "$0")/common.sh"
cat >archived.c <<'END'
#include <ferry.h>
#pragma omp declare target
int archived = 1;
#pragma omp end declare target
FERRY_GLOBAL int marked = 1;
FERRY_EXTERNAL int *find_marked(void) { return &marked; }
END
cat >common.h <<'END'
#include <ferry.h>
#include <stdio.h>
extern "C" FERRY_EXTERNAL int *find_marked(void);
extern "C" int marked;
#pragma omp begin declare target
extern "C" int archived;
inline int plain = 1, runs = 0;
struct counted {
    int value;
    counted() : value(++runs) {}
};
inline counted constructed;
template <class T> struct holder { static T member; };
template <class T> T holder<T>::member = 1;
#pragma omp end declare target
END
# Each call adds 1 to every variable, and returns what they all hold, or else -1.
cat >part.cpp <<'END'
#include "common.h"
#pragma omp begin declare target
static struct { char gap; int *to[2]; } pointers = {0, {nullptr, &plain}};
static struct finder {
    int *found;
    finder() : found(&archived) {}
} found;
#pragma omp end declare target
FERRY_KERNEL static void bump() { ++*find_marked(); }
extern "C" int NAME() {
    ferry_queue *queue = ferry_queue_open(nullptr);
    ferry_launch(queue, ferry_range(1), bump);
    ferry_copy(queue, &marked, ferry_device_address(queue, &marked), sizeof marked);
    if (ferry_queue_close(queue) != FERRY_OK) return puts(ferry_last_error()), -1;
#pragma omp target
    ++*pointers.to[1], ++*found.found, ++constructed.value, ++holder<short>::member;
#pragma omp target update from(plain, archived, constructed, holder<short>::member, runs)
    int all[] = {plain, archived, constructed.value, holder<short>::member};
    for (int value : all)
        if (value != marked || runs != 1) return printf("%d, not %d; %d runs\n", value, marked, runs), -1;
    return marked;
}
END
cat >main.c <<'END'
#include <dlfcn.h>
#include <stdio.h>
// An argument such as "+a" opens liba.so, "-a" closes it, and "a" calls a().
int main(int argc, char **argv) {
    void *opened[128] = {0};
    for (int i = 1; i < argc; i++) {
        char path[32];
        snprintf(path, sizeof path, "./lib%s.so", argv[i] + 1);
        if (*argv[i] == '+' || *argv[i] == '=')
            opened[argv[i][1]] = dlopen(path, RTLD_NOW | (*argv[i] == '+' ? RTLD_GLOBAL : 0));
        else if (*argv[i] == '-')
            dlclose(opened[argv[i][1]]);
        else
            printf("%d ", ((int (*)(void))dlsym(opened[*argv[i]], argv[i]))());
    }
    puts("end");
}
END
ferry-cc -fopenmp -O2 -fPIC -c archived.c
ar rc libarchived.a archived.o
level=0
for name in a b d; do
    ferry-c++ -fopenmp -O$((level++)) -fPIC -DNAME=$name -c part.cpp -o $name.o
    ferry-c++ -shared $name.o libarchived.a -o lib$name.so
done
gcc -c main.c
gcc main.o -ldl -o opener
gcc main.o -Wl,--no-as-needed,-rpath,"$PWD" -Wl,-rpath-link,"$prefix/lib" -L. -la -lb -ldl -o linked
ferry-c++ -rdynamic main.o a.o libarchived.a -o owner

cat >globals.cpp <<'END'
#include <sycl/sycl.hpp>
inline sycl::ext::oneapi::experimental::device_global<int> total;
extern "C" int NAME() {
    sycl::queue queue;
    int value = 0;
    queue.single_task([] { total = total + 1; }).wait();
    queue.copy(total, &value).wait();
    return value;
}
END
for name in x y; do
    ferry-c++ -fsycl -fPIC -shared -DNAME=$name globals.cpp -o lib$name.so
done

for device in "${FERRY_DEVICE:-}" check; do
    export FERRY_DEVICE=$device
    prints "2 3 4 5 end" ./linked b a b a
    prints "2 3 4 5 6 end" ./opener +a a +b b -b +d d a -a d
    # The first copy outlives the shared object that made it, but not the host variable.
    prints "2 3 4 5 end" ./owner =b b -b =d d -d a =b b
    prints "2 3 2 3 end" ./opener +a +b b a -b -a +b +a a b
    prints "2 2 3 3 end" ./opener =a =b a b a b
    prints "1 2 3 end" ./opener +x +y y x y
done

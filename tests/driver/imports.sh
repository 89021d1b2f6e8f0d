#!/usr/bin/env bash
# Device code calls into the shared objects that the dynamic loader binds the host's calls to.
# With `all`, that also holds for plug-ins, C++, SYCL and the rarer ways to link.
# shellcheck source=tests/driver/common.sh
source "$(dirname "$0")/common.sh"
cat >common.h <<'END'
#include <ferry.h>
#include <stdio.h>
#define HIDDEN __attribute__((visibility("hidden")))
typedef int (*step)(int);
FERRY_EXTERNAL int base(int), middle(int), apply(step, int);
FERRY_EXTERNAL step middle_step(void);
extern int calls;
#define RUN(kernel) ({                                                \
    ferry_queue *q = ferry_queue_open(NULL);                          \
    int *out = ferry_alloc_pinned(q, sizeof *out);                    \
    ferry_launch(q, ferry_range(1), kernel, out);                     \
    int got = ferry_wait(q) ? puts(ferry_last_error()), -1 : *out;    \
    ferry_free(q, out), ferry_queue_close(q), got; })
END
# Each object has its own `helper` and `private_count`, which must stay apart in one kernel.
cat >base.c <<'END'
#include "common.h"
FERRY_GLOBAL int calls;
HIDDEN FERRY_GLOBAL int private_count = VALUE;
HIDDEN FERRY_EXTERNAL int helper(int x) { return x + private_count; }
int base(int x) { return calls++, helper(x); }
int host_only(int x) { return x; }
FERRY_KERNEL static void count(int *out) { *out = ++calls; }
int base_calls(void) { return RUN(count); }
#pragma omp declare target
int mapped = 5;
int add_mapped(int x) { return x + mapped++; }
#pragma omp end declare target
END
cat >middle.c <<'END'
#include "common.h"
HIDDEN FERRY_GLOBAL int private_count = 20;
HIDDEN FERRY_EXTERNAL int helper(int x) { return x + private_count; }
static FERRY_GLOBAL step stored = helper;
static FERRY_GLOBAL int *counter = &calls;
int middle(int x) { return ++*counter, base(helper(x)); }
int apply(step given, int x) { return given(x); }
step middle_step(void) { return stored; }
FERRY_KERNEL static void call(int *out) { *out = 1000 * middle(0) + calls; }
int middle_kernel(void) { return RUN(call); }
END
cat >main.c <<'END'
#include "common.h"
int base_calls(void), middle_kernel(void);
HIDDEN FERRY_GLOBAL int private_count = 3;
HIDDEN FERRY_EXTERNAL int helper(int x) { return x + private_count; }
FERRY_KERNEL void direct(int *out) { *out = helper(middle(0)); }
FERRY_KERNEL void indirect(int *out) { *out = 100 * apply(helper, 0) + middle_step()(0); }
#pragma omp declare target
extern int mapped;
int add_mapped(int);
#pragma omp end declare target
int main(void) {
    int first = RUN(direct), second = RUN(indirect), third = middle_kernel(), sum;
#pragma omp target map(from : sum)
    sum = add_mapped(10) * 10, sum += mapped;
#pragma omp target update from(mapped)
    printf("%d %d %d %d %d %d\n", first, second, third, base_calls(), sum, mapped);
}
END
mkdir other
ferry-cc -fopenmp -O2 -fPIC -shared -DVALUE=100 base.c -o libbase.so
ferry-cc -fopenmp -fPIC -shared -DVALUE=200 base.c -o other/libbase.so
ferry-cc -O2 -fPIC -c middle.c
ferry-cc -shared middle.o -L. -lbase -o libmiddle.so
ferry-cc -fopenmp -O2 -c main.c
ferry-cc main.o -Wl,--as-needed -L . -lmiddle libbase.so -o program
usual=${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
export LD_LIBRARY_PATH=$PWD$usual
for device in "${FERRY_DEVICE:-}" check; do
    prints "123 320 120004 5 156 6" env FERRY_DEVICE="$device" ./program
done

# Another library in its place never runs the kernel that the cache has.
prints "223 320 220004 5 156 6" env LD_LIBRARY_PATH="$PWD/other:$LD_LIBRARY_PATH" ./program
cp other/libbase.so libfirst.so
prints "223 320 220004 5 156 6" env LD_PRELOAD="${LD_PRELOAD:-} libfirst.so" ./program

# The check after linking still finds what no device has, also behind a library's function.
calls() {
    cat >calls.c <<END
#include "common.h"
FERRY_EXTERNAL int helper(int), host_only(int), broken(int);
FERRY_KERNEL void call(int *out) { *out = $1(1); }
int main(void) { printf("%d", RUN(call)); }
END
    ferry-cc calls.c -L. "${@:2}" -lbase -o calls
}
fails "calls 'helper', which does not exist" calls helper
fails "calls 'host_only', which does not exist" calls host_only
echo '#include "common.h"
FERRY_EXTERNAL int host_only(int);
FERRY_EXTERNAL int broken(int x) { return host_only(x); }' >broken.c
ferry-cc -fPIC -shared broken.c -L. -lbase -o libbroken.so
fails "called from broken" calls broken -lbroken

[[ ${1:-} == all ]] || exit 0

# Such an executable has its own copy of `mapped`. Its images from ahead of time hold the libraries' code.
ferry-cc -fopenmp -fno-pic -no-pie main.c -L. -lmiddle -lbase -fferry-aot=x86-64 -o fixed
prints "123 320 120004 5 156 6" ./fixed
FERRY_DEVICE=cpu FERRY_LOG=1 FERRY_CACHE_DIR=$PWD/empty ./fixed >log 2>&1
grep -q "'direct'.*compiled ahead of time" log || die "$(cat log)"
prints ".entry" ferry show --target sm_90 --kernel direct program

# A plug-in gets the library of its own scope, or the one that was opened as global before it. That
# one stays while the plug-in does, and its variables start afresh once both are gone.
cat >opener.c <<'END'
#include <dlfcn.h>
#include <stdio.h>
// "+NAME" opens a global object and "=NAME" a local one, "-N" closes the Nth, and "N" calls it.
int main(int argc, char **argv) {
    void *opened[16];
    for (int i = 1, count = 0; i < argc; i++) {
        if (*argv[i] == '+' || *argv[i] == '=')
            opened[count++] = dlopen(argv[i] + 1, RTLD_LAZY | (*argv[i] == '+' ? RTLD_GLOBAL : 0));
        else if (*argv[i] == '-')
            dlclose(opened[argv[i][1] - '0']);
        else
            printf("%d ", ((int (*)(void))dlsym(opened[*argv[i] - '0'], "middle_kernel"))());
    }
    puts("end");
}
END
gcc opener.c -ldl -o opener
ferry-cc -shared middle.o -L. -lfirst -o libsecond.so
prints "120002 220002 120004 220004 120002 end" \
    ./opener =libmiddle.so =libsecond.so 0 1 0 -0 1 -1 =libmiddle.so 2
prints "220002 220004 120002 end" ./opener +libfirst.so =libmiddle.so -0 1 1 -1 =libmiddle.so 2

# A library may leave a function to the executable, if its link says so.
ferry-cc -shared middle.o -o libopen.so -Wl,-z,undefs
fails "does not exist on devices" ferry-cc -shared middle.o -o libclosed.so
ferry-cc -fopenmp -DVALUE=300 -c base.c
cat >host.c <<'END'
#include "common.h"
int middle_kernel(void);
FERRY_KERNEL void call(int *out) { *out = middle(0); }
int main(void) { int first = middle_kernel(); printf("%d %d\n", first, RUN(call)); }
END
ferry-cc host.c base.o -L. -lopen -o host
prints "320002 320" ./host

# An executable's own function hides the library's, even if devices do not have it.
echo 'int base(int x) { return x; }' >hiding.c
gcc -c hiding.c
fails "calls 'base', which does not exist" calls base hiding.o
ferry-cc -c calls.c
gcc calls.o hiding.o -L. -L"$prefix/lib" -Wl,--no-as-needed,-rpath,"$prefix/lib" -lbase -lferry -o calls
prints "calls 'base', which does not exist" ./calls

# Such an executable has a stub whose address stands for the function's.
echo 'int base(int); int (*address(void))(int) { return base; }' >stub.c
gcc -fno-pic -c stub.c
calls base stub.o -no-pie
prints 101 ./calls

# Constructors run once and in the order of need. Inline variables and virtual calls cross over.
cat >shapes.hpp <<'END'
#include <sycl/sycl.hpp>
inline sycl::ext::oneapi::experimental::device_global<int> total;
SYCL_EXTERNAL int add_to_total(int amount);
#pragma omp begin declare target
struct shape { virtual int corners() const = 0; };
shape *find_square();
int next_ticket();
#pragma omp end declare target
END
cat >shapes.cpp <<'END'
#include "shapes.hpp"
int add_to_total(int amount) { return total = total + amount; }
#pragma omp begin declare target
static struct counter { int value; counter() : value(40) {} } tickets;
int next_ticket() { return ++tickets.value; }
static struct square : shape { int corners() const override { return 4; } } the_square;
shape *find_square() { return &the_square; }
#pragma omp end declare target
END
cat >user.cpp <<'END'
#include "shapes.hpp"
#include <cstdio>
#pragma omp begin declare target
static struct holder { int ticket; holder() : ticket(next_ticket()) {} } held;
#pragma omp end declare target
int main() {
    int first, second, corners, sum;
#pragma omp target map(from : first, second, corners)
    first = held.ticket, second = next_ticket(), corners = find_square()->corners();
    sycl::queue queue;
    queue.single_task([] { total = 5; total = 10 * add_to_total(2); }).wait();
    queue.copy(total, &sum).wait();
    printf("%d %d %d %d\n", first, second, corners, sum);
}
END
ferry-c++ -fsycl -fopenmp -O1 -fPIC -shared shapes.cpp -o libshapes.so
ferry-c++ -fsycl -fopenmp user.cpp -L. -lshapes -o user
for device in "${FERRY_DEVICE:-}" check; do
    prints "41 42 4 70" env FERRY_DEVICE="$device" ./user
done

# Initial values that point both ways are an error, and no endless wait.
cat >ring.c <<'END'
#include "common.h"
extern void *OTHER;
FERRY_GLOBAL void *OWN = &OTHER;
FERRY_KERNEL static void look(int *out) { *out = OWN != NULL; }
int main(void) { return RUN(look) != -1; }
END
ferry-cc -fPIC -shared -DOWN=left -DOTHER=right ring.c -Wl,-z,undefs -o libring.so
ferry-cc -DOWN=right -DOTHER=left ring.c -L. -lring -o ring
prints "refer only one way" ./ring

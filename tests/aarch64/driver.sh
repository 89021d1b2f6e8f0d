#!/usr/bin/env bash
# Arm's calling convention for structs, its levels, and the refusal of code for another host.
# shellcheck source=tests/aarch64/common.sh
source "$(dirname "$0")/common.sh"

cat >structs.cpp <<'END'
#include <ferry.h>
#include <stdio.h>
struct large { int values[9]; };
struct alignas(32) aligned { short values[16]; };
struct reals { double a, b, c; };
struct none {};
typedef const large named;
FERRY_KERNEL void add(none, named a, reals r, aligned b, int *sum) {
    ferry_atomic_add(sum, a.values[8] + b.values[15] + (int)r.c, FERRY_RELAXED, FERRY_SCOPE_DEVICE);
}
int main() {
    ferry_queue *queue = ferry_queue_open(NULL);
    int *sum = (int *)ferry_alloc_pinned(queue, sizeof *sum);
    large a = {};
    aligned b = {};
    *sum = 0, a.values[8] = 100, b.values[15] = 20;
    for (int i = 0; i < 2; i++, a.values[8] = 1000)
        ferry_launch(queue, ferry_range(1), add, none{}, a, (reals{1, 2, 3}), b, sum);
    return ferry_wait(queue) || printf("sum %d\n", *sum) < 0;
}
END
cross_compile structs.cpp -O2 -o structs
# On `check`, a pointer to the host's stack would be an error.
FERRY_DEVICE=check prints "sum 1146" qemu-aarch64 ./structs

cat >owner.cpp <<'END'
#include <ferry.h>
struct owner { owner(const owner &); int values[9]; };
FERRY_KERNEL void take(owner) {}
END
fails "not trivially copyable" cross_compile owner.cpp -c

# Each processor takes the best image that it can run, and only the newer one has `ldadd`. The images are in
# a library, since a thread under qemu finds the emulator in place of its own executable.
cross_compile structs.cpp -O2 -fferry-aot=cpu -fPIC -shared -o libahead.so
cross_compile ./libahead.so -o ahead
export FERRY_DEVICE=cpu FERRY_LOG=1 FERRY_CACHE_DIR=$PWD/cache
prints "for armv8-a: compiled ahead of time" qemu-aarch64 -cpu cortex-a53 ./ahead
prints "for armv8.1-a: compiled ahead of time" qemu-aarch64 -cpu neoverse-n1 ./ahead
prints "sum 1146" qemu-aarch64 -cpu neoverse-n1 ./ahead
cross_compile structs.cpp -O2 -S -fferry-show=armv8.1-a -o shown.s
prints ldadd cat shown.s

fails "built for aarch64 hosts, not for x86_64" ferry show structs
fails "is not for x86_64" ferry show --target armv8-a structs.cpp
fails "Ferry's hosts are x86_64 and aarch64" ferry-c++ --target=riscv64-linux-gnu -c structs.cpp

#!/usr/bin/env bash
# `ferry profile`, `ferry cache` and gdb, on one program.
# shellcheck source=tests/driver/common.sh
source "$(dirname "$0")/common.sh"
export FERRY_CACHE_DIR=$PWD/cache
cat >"naïve.c" <<'END'
#include <stdio.h>
#include <stdlib.h>
enum { N = 1 << 18 };
static float table[N], sums[N];
int main(int argc, char **argv) {
    table[1] = 1;
    for (int round = 0; round < 40; round++)
#pragma omp target teams distribute parallel for map(table) map(from : sums)
        for (int i = 0; i < N; i++)
            sums[i] = table[i] + round;
    printf("sum %g\n", sums[1]);
    return argc > 1 ? atoi(argv[1]) : 0;
}
END
ferry-cc -O2 -g -fopenmp "naïve.c" -o program

FERRY_SPECIALIZE=off ferry profile --trace trace.json ./program >report 2>&1
FileCheck --input-file report <(
    cat <<'END'
CHECK: sum 40
CHECK: Kernels
CHECK-NEXT: :0 40 {{.*}} the target region in 'main' (line 8)
CHECK: Copies
CHECK-DAG: :0 40 {{.*}} 40.0 MiB {{.*}} host to device
CHECK-DAG: :0 80 {{.*}} 80.0 MiB {{.*}} device to host
CHECK: Compiles
CHECK-NEXT: :0 1 {{.*}} the target region
CHECK: had not changed
CHECK-NEXT: 'table' (naïve.c:8) at {{.*}}: 39 to the device and 40 back
CHECK-NEXT: Keep such data
END
)
python3 - <<'END'
import json
spans = [event for event in json.load(open("trace.json")) if event["ph"] == "X"]
assert [sum(each["cat"] == kind for each in spans) for kind in ["kernel", "copy", "compile"]] == [40, 120, 1]
on_queue = [each for each in spans if each["cat"] != "compile"]
assert all(0 < a["ts"] <= a["ts"] + a["dur"] <= b["ts"] + 5 for a, b in zip(on_queue, on_queue[1:]))
END
fails "Kernels" ferry profile ./program 1
prints "It did no work on a device" ferry profile true
cp trace.json earlier.json
fails "cannot run './absent'" ferry profile --trace trace.json ./absent
cmp trace.json earlier.json
ferry profile --trace trace.json true
[[ $(wc -l <trace.json) == 3 ]] || die "the earlier trace is not replaced"
fails "'./program' exists and is no trace" ferry profile --trace ./program true
fails "'program' exists and is no page" ferry explore --save program "naïve.c"
fails "no code to save" ferry explore --save page.html --target sm90 "naïve.c"
fails "no option '--trcae'" ferry profile --trcae trace.json ./program
fails "cannot write 'no/trace.json'" ferry profile --trace no/trace.json ./program

ferry cache | grep -E "cache: [12] entries" || die "the cache is not shown"
prints "sum 40" ferry cache warm ./program
FERRY_LOG=1 ./program 2>log
grep -q "using the choice from an earlier run" log || die "the cache is not warm: $(cat log)"
! grep "compiled in" log || die "a warm run has compiled"
echo mine >cache/notes
ferry cache trim "8 KiB" | grep -E ' [0-2] entries' || die "trimming has left too much"
prints " 0 entries, 0 B of at most 1.0 GiB" ferry cache clear
[[ -f cache/notes ]] || die "a file of the user's is gone"
fails "'lots' is no size" ferry cache trim lots
FERRY_CACHE_DIR=$PWD/none FERRY_CACHE_SIZE=1.5g prints " 0 entries, 0 B of at most 1.5 GiB" ferry cache

needs gdb
debug() { FERRY_DEVICE=cpu gdb -batch -ex "set breakpoint pending on" "$@"; }
cat >wild.c <<'END'
#include <ferry.h>
FERRY_KERNEL void wild(int *out) {
    out[ferry_global_id(0)] = 1;
}
int main(void) {
    ferry_queue *q = ferry_queue_open(NULL);
    ferry_launch(q, ferry_range(1), wild, (int *)16);
    return ferry_wait(q);
}
END
ferry-cc -O2 -g wild.c -o wild
prints "wild__ferry () at wild.c:3" debug -ex run ./wild
prints "sums[i] = table[i] + round;" debug -ex "break 'naïve.c':10" -ex run ./program

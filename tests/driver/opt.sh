#!/usr/bin/env bash
# `ferry opt` refuses bad input and loses no state, the pass runner asserts and verifies, and the
# harness of tests/passes notices a test that is missing or that cannot fail.
# shellcheck source=tests/driver/common.sh
source "$(dirname "$0")/common.sh"

echo 'define void @entry(ptr %block) { ret void }' >entry.ll
echo 'define void @f() { ret i32 }' >syntax.ll
echo 'define i32 @f() { %x = add i32 %x, 1  ret i32 %x }' >invalid.ll
: >empty.ll
prints "state: entry=entry" ferry opt --pass simplify --pass optimize - <entry.ll
fails "needs a file" ferry opt --pass simplify
fails "but not 'empty.ll'" ferry opt entry.ll empty.ll
fails "but not '--paint'" ferry opt --paint entry.ll
fails "cannot read 'absent.ll'" ferry opt absent.ll
fails "syntax.ll:1:28: error" ferry opt syntax.ll
fails "'invalid.ll' is not valid IR" ferry opt invalid.ll
fails "no pass 'paint'" ferry opt --pass paint entry.ll
fails "no target 'sm_20'" ferry opt --target sm_20 entry.ll
fails "'color=red' is not NAME=VALUE" ferry opt --set color=red entry.ll
fails "'lanes=-1' needs a number" ferry opt --set lanes=-1 entry.ll
fails "'whole_groups=2' needs a number from 0 to 1" ferry opt --set whole_groups=2 entry.ll
fails "'most_groups=1,2' needs three numbers" ferry opt --set most_groups=1,2 entry.ll
fails "'kernel=absent' names no function" ferry opt --set kernel=absent entry.ll
fails "a group must have 1 to" ferry opt --set known.group.limit=0 entry.ll

# No pass may crash for want of a kernel or an entry.
for pass in $(ferry show --passes); do
    ferry opt --target sm_90 --pass "$pass" empty.ll >log 2>&1 || (($? == 1)) || die "$pass crashed: $(cat log)"
done

cat >early.ll <<'END'
@counter = global float 0.0
declare ptr @__ferry_header()
define void @entry(ptr %block) { ret void }
define void @uses(ptr %block) { store i8 1, ptr @counter  ret void }
define void @other(float %x) {
  %sum = call float @llvm.fmuladd.f32(float %x, float %x, float %x)
  store float %sum, ptr @counter
  %callee = call ptr @__ferry_header()
  call void %callee()
  ret void
}
END
fails "requires a kernel" ferry opt --pass build-entry empty.ll
fails "requires an entry" ferry opt --pass specialize empty.ll
fails "requires an entry" ferry opt --pass specialize --set entry=other early.ll
fails "requires that there is no entry yet" ferry opt --pass lower-tangles entry.ll
fails "requires that the kernel has been inlined" ferry opt --pass specialize --set kernel=other early.ll
fails "requires that the device library is not linked" ferry opt --pass link-device-library --pass drop-nsw entry.ll
fails "requires that the device library is linked" ferry opt --pass report-traps early.ll
fails "requires that the math functions are bound" ferry opt --pass contract-fma early.ll
fails "requires that device variables have been lowered" ferry opt --pass bind-math early.ll
fails "requires that no call is indirect" ferry opt --pass add-context-parameters early.ll
fails "requires that llvm.fmuladd has been lowered" ferry opt --pass specialize early.ll
fails "requires that only the entry queries" ferry opt --pass lower-fmuladd --pass specialize early.ll
prints "@ferry_variables" ferry opt --set entry=uses --pass lower-device-variables --pass bind-math early.ll

# A builtin with the wrong type makes one pass leave invalid IR.
cat >wrong.c <<'END'
#include <ferry.h>
float __ferry_exchange(long bytes, int which);
FERRY_KERNEL void wrong(float *out) { *out += __ferry_exchange(4, 0); }
END
ferry-cc -O2 -c wrong.c
FERRY_VERIFY_IR=1 fails "invalid IR after lower-group-exchange" ferry show --target sm_90 --after lower-group-exchange wrong.o
FERRY_VERIFY_IR=0 prints "@exchange" ferry show --target sm_90 --after lower-group-exchange wrong.o

# The printed state is all that passes hand each other: one process for each gives the same code.
cat >kernels.c <<'END'
#include <ferry.h>
#include <math.h>
static FERRY_GLOBAL int offset;
FERRY_KERNEL void lanes(const float *restrict in, float *restrict out) {
    FERRY_LOCAL float tile[256];
    ferry_require_subgroup_size(32);
    tile[ferry_local_id(0)] = expf(in[ferry_global_id(0)]);
    out[ferry_global_id(0)] = tile[ferry_lane_count()] + offset;
}
double sum(int n, double *x) {
    double total = 0;
#pragma omp target teams distribute parallel for reduction(+ : total) map(x[:n])
    for (int i = 0; i < n; i++) total += x[i];
    return total;
}
END
ferry-cc -O2 -fopenmp -c kernels.c

# The state, and the kinds of instructions. Names and their order do not survive printing.
digest() {
    grep '^; state' "$1"
    sed -n 's/^  \(%[^ ]* = \)\?\([a-z]\+\).*/\2/p' "$1" | sort | uniq -c
}

# Nor does the order of a value's uses, on which O3's arithmetic depends. So from there on, only the
# accesses and calls are compared.
same_pass_by_pass() {
    ferry show "$@" --after link-modules kernels.o >stepped.ll
    for pass in $(ferry show --passes | tail -n +2); do
        ferry opt --pass "$pass" stepped.ll >next.ll
        mv next.ll stepped.ll
        [[ $pass != lower-for-target ]] || same_so_far . "$@"
    done
    same_so_far 'state\|load\|store\|atomic\|call\|tail' "$@"
}

same_so_far() {
    ferry show "${@:2}" --after "$pass" kernels.o >whole.ll
    diff <(digest whole.ll | grep "$1") <(digest stepped.ll | grep "$1") ||
        die "the passes up to $pass differ when run alone: ${*:2}"
}

same_pass_by_pass --target sm_90 --kernel sum --known range=1024
same_pass_by_pass --target cpu --kernel lanes
same_pass_by_pass --target check --kernel lanes

mkdir tests
cp "$checkout"/tests/passes/*.ll tests
rm tests/drop-nsw.ll
fails "the pass drop-nsw has no test" "$checkout/tests/passes/coverage.sh" tests
printf '%s\n' '; RUN:' '; CHECK: ret void' "$(cat entry.ll)" >tests/drop-nsw.ll
fails "would also pass if drop-nsw did nothing" "$checkout/tests/passes/run.sh" tests/drop-nsw.ll
printf '%s\n' '; RUN:' '; CHECK: ret i32' "$(cat entry.ll)" >tests/drop-nsw.ll
fails "expected string not found" "$checkout/tests/passes/run.sh" tests/drop-nsw.ll

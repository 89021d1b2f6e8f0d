// LLVM miscompiles `byval` for AMD where a function is not inlined, and a trap would abort the
// process.
//
// SHOW: --target gfx942 --ir
// CHECK-NOT: {{byval|llvm.trap}}
// CHECK: alloca {{.*}} addrspace(5)
// CHECK-NOT: {{byval|llvm.trap}}
#include <ferry.h>

typedef struct row {
    int cells[40];
} row;

__attribute__((noinline)) static int spoil(row copy, int i) {
    copy.cells[i] = 1;
    return copy.cells[copy.cells[0]];
}

FERRY_KERNEL void call(row *rows, int i) {
    if (spoil(rows[i], i) == 7)
        __builtin_trap();
}

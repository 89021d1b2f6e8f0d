// Atomics that get on by themselves are no spin, and a search for a slot awaits no lane of its own
// sub-group. So their kernel needs no fibers.
// SHOW: --target cpu --ir
// CHECK: define {{.*}} @ferry_run_groups
// CHECK-NOT: __ferry_hook_yield
#include <ferry.h>
#include <stdatomic.h>

FERRY_KERNEL void update(atomic_int *next, atomic_int *product, atomic_int *table,
                         volatile int *parents, int count) {
    for (int task; (task = atomic_fetch_add(next, 1)) < count;) {
        int old;
        do
            old = atomic_load(product);
        while (!atomic_compare_exchange_weak(product, &old, old * task));
        for (int slot = task; !atomic_compare_exchange_strong(&table[slot], &(int){0}, task);)
            slot = (slot + 1) % count;
        for (int node = task, parent; (parent = parents[node]) != node;)
            node = parent;
        for (int low = 0, high = count; low < high; old += low) {
            int middle = (low + high) / 2;
            if (parents[middle] < task)
                low = middle + 1;
            else
                high = middle;
        }
        parents[task] = ferry_reduce(ferry_sub_group(), old, FERRY_MIN);
    }
}

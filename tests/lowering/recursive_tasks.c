// Tasks that create tasks are recursive calls, for which NVIDIA's driver must widen the stack.
//
// SHOW: --target sm_90 --ir
// CHECK: define internal {{.*}}task_entry{{.*}} [[TASK:#[0-9]+]]
// CHECK: attributes [[TASK]] = {
// CHECK-NOT: norecurse
// CHECK-SAME: }

#pragma omp declare target
static void visit(int *cells, int node, int count) { // NOLINT(misc-no-recursion)
    cells[node]++;
    for (int child = 2 * node + 1; child <= 2 * node + 2 && child < count; child++) {
#pragma omp task
        visit(cells, child, count);
    }
}
#pragma omp end declare target

void visit_all(int *cells, int count) {
#pragma omp target is_device_ptr(cells)
    visit(cells, 0, count);
}

# shellcheck shell=bash
commands examples/heat.c

save 'step < steps' steps.inc
save nowait overlap.inc
save 'collapse(2)' collapse.inc
fragment 'double half' loops.c <<'END'
int main(void) {
    int n = 100, steps = 2;
    double *u = calloc(n, sizeof *u), *v = calloc(n, sizeof *v), *grid = calloc(n * n, sizeof *grid);
    v[7] = 1;
#include "steps.inc"
    assert(u[7] == 1.5);
#include "overlap.inc"
    assert(u[7] == 3 && v[7] == 3);
#include "collapse.inc"
    assert(grid[n + 7] == 1);
@block
    assert(u[7] == 2.25);
}
END

# shellcheck shell=bash
leave_out 'neutral IR' 'it is a diagram'

fragment 'omp target teams distribute' rows.c <<'END'
int main(void) {
    enum { n = 8 };
    double grid[n * n] = {[3 * n + 1] = 8}, u[n];
@block
    assert(grid[3 * n + 1] == 2 && u[1] == 0.5);
}
END

save 'void gather' gather.c
sed -i '1i #include <ferry.h>' gather.c
slow prints gather ferry show --target x86-64-v4 --width 16 gather.c

#!/usr/bin/env bash
# Device code links as host code does.
# shellcheck source=tests/driver/common.sh
source "$(dirname "$0")/common.sh"
write_program
ferry-cc -fopenmp -O2 -fPIC -ffunction-sections -fdata-sections -c main.c twice.c offset.c

# Only a kernel needs twice.o, so nothing of the host's own would take it out of the archive.
ar rc libparts.a twice.o offset.o
for linker in bfd gold lld; do
    ferry-cc -fuse-ld=$linker -Wl,--gc-sections main.o -L. -lparts libparts.a -o program
    prints "$answer" ./program
done
gcc main.o libparts.a -L"$prefix/lib" -Wl,--as-needed,-rpath,"$prefix/lib" -lferry -o program
prints "$answer" ./program
strip program
prints "$answer" ./program
ferry-cc -r main.o twice.o -o both.o
ferry-cc both.o offset.o -o program
prints "$answer" ./program

# All of it in a shared object, main() included.
ferry-cc -shared main.o libparts.a -o libwhole.so
gcc -L. -lwhole -Wl,-rpath,"$PWD" -Wl,-rpath-link,"$prefix/lib" -o program
prints "$answer" ./program

# Editing a callee in another file never runs the kernel that the cache has.
sed -i 's/factor \* value/factor * value + 1/' twice.c
sed -i 's/+ 10/+ 20/' offset.c
ferry-cc -fopenmp main.o twice.c offset.c -o program
prints "43 63" ./program

# A strong definition wins over a weak one in the kernel's own file.
cat >weak.c <<'END'
#include <stdio.h>
#pragma omp declare target
__attribute__((weak)) int plus_offset(int value) { return -1; }
#pragma omp end declare target
int main(void) {
    int value = 1;
#pragma omp target map(value)
    value = plus_offset(value);
    printf("got %d\n", value);
}
END
ferry-cc -fopenmp -O2 weak.c offset.c -o program
prints "got 21" ./program

# One source, built twice: its static names, regions and kernels stay apart.
cat >same.c <<'END'
#include <ferry.h>
static FERRY_GLOBAL int count = VALUE;
FERRY_KERNEL static void read_count(int *out) { *out = count; }
static int region(void) {
    int value;
#pragma omp target map(from : value)
    value = VALUE;
    return value;
}
int NAME(ferry_queue *q, int *out) {
    ferry_launch(q, ferry_range(1), read_count, out);
    ferry_wait(q);
    return 10 * *out + region();
}
END
cat >pair.c <<'END'
#include <ferry.h>
#include <stdio.h>
int one(ferry_queue *, int *), two(ferry_queue *, int *);
int main(void) {
    ferry_queue *q = ferry_queue_open(NULL);
    int *out = ferry_alloc_pinned(q, sizeof *out), first = one(q, out);
    printf("%d %d\n", first, two(q, out));
}
END
ferry-cc -fopenmp -DNAME=one -DVALUE=1 -c same.c -o one.o
ferry-cc -fopenmp -DNAME=two -DVALUE=2 -c same.c -o two.o
gcc -I"$prefix/include" -c pair.c
ferry-cc pair.o one.o two.o -o program
prints "11 22" ./program

# At -O0, a C inline function whose external definition is not device code.
cat >inline.c <<'END'
#include <ferry.h>
inline int cube(int x) { return x * x * x; }
FERRY_KERNEL void use(int *out) { *out = cube(3); }
int main(void) {
    ferry_queue *q = ferry_queue_open(NULL);
    int *out = ferry_alloc_pinned(q, sizeof *out);
    ferry_launch(q, ferry_range(1), use, out);
    return ferry_wait(q) != FERRY_OK || *out != 27;
}
END
ferry-cc -O0 inline.c -o program
./program

# A program that only counts devices still finds them.
echo '#include <omp.h>
int main(void) { return omp_get_num_devices() < 1; }' >count.c
ferry-cc -fopenmp -O2 -c count.c
gcc count.o -L"$prefix/lib" -Wl,--as-needed,-rpath,"$prefix/lib" -lferry -o program
./program

# With GNU's OpenMP runtime in front, thread numbers would be wrong.
gcc main.o libparts.a -L"$prefix/lib" -Wl,--no-as-needed,-rpath,"$prefix/lib" -lgomp -lferry -o program
fails "comes before libomp" ./program

# Enough kernels for a file to have many parts, which share a variable and a function.
{
    echo '#include <ferry.h>'
    echo 'static FERRY_GLOBAL long total; FERRY_EXTERNAL void add(long n) { total += n; }'
    for i in $(seq 1000); do echo "FERRY_KERNEL void k$i(void) { add($i); total++; }"; done
    echo 'int main(void) { ferry_queue *q = ferry_queue_open(NULL); long sum = 0;'
    for i in $(seq 1 37 1000); do echo "ferry_launch(q, ferry_range(1), k$i);"; done
    echo 'ferry_copy(q, &sum, ferry_device_address(q, &total), sizeof sum);'
    echo 'return ferry_wait(q) != FERRY_OK || sum != 28 * 2 + 37 * 27 * 14; }'
} >many.c
ferry-cc -g many.c -o program
./program

# Damaged device code is an error, not a wrong result.
ferry-cc main.o libparts.a -o program
offset=$(grep -abo FERRYUNT program | head -1 | cut -d: -f1)
printf 'XXXX' | dd of=program bs=1 seek=$((offset + 200)) conv=notrunc status=none
fails "do not match their hash" ./program

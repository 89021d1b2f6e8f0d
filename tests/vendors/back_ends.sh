#!/usr/bin/env bash
# back_ends.sh EXERCISE: what each back end says and does, on the test drivers for HIP and MUSA.
# shellcheck source=tests/driver/common.sh
. "$(dirname "$0")/../driver/common.sh"

exercise=$1
on() { "$(dirname "$0")/on.sh" "$@"; }
export TEST_DRIVER_LOG=1

# The arguments lie after the header, and a range too long for one launch takes two.
prints "3 x 3 x 1 groups of 8 x 2 x 1, 64 lanes, from group 0: 11 22 33 0 3f800000" on hip gfx942 "$exercise" log
prints "4194303 x 1 x 1 groups of 256 x 1 x 1, 64 lanes, from group 4194303:" on hip gfx90a "$exercise" log
prints ", 32 lanes, " on hip gfx1100 "$exercise" log
FERRY_SUBGROUP_SIZE=64 prints ", 64 lanes, " on hip gfx1030 "$exercise" log
prints "target gfx1100, 8 compute units, 1.0 GiB, sub-groups of 32 (or 64)" on hip gfx1100 ferry devices

prints "lacks long double, recursion, clock, host memory" on musa mp_21 ferry devices
fails "Test GPU 0 is mp_10, and Ferry compiles for Moore Threads' GPUs 'mp_21'" on musa mp_10 "$exercise"
FERRY_CACHE_DIR=$PWD/cache TEST_SDK_CRASHES=1 fails "llc' crashed on kernel 'add'" on musa mp_22 "$exercise"
FERRY_CACHE_DIR=$PWD/cache fails "cannot run '$PWD/bin/llc'" on musa mp_22 env MUSA_HOME="$PWD" "$exercise"

TEST_DRIVER_FAILS=hipMalloc TEST_DRIVER_ERROR=2 fails "cannot allocate 64 bytes of device memory on hip:0" \
    on hip gfx942 "$exercise"
TEST_DRIVER_FAILS=muStreamSynchronize TEST_DRIVER_ERROR=784 fails "a kernel faulted" on musa mp_31 "$exercise"

# Exit must not unload a driver's compiler while that works on a specialized kernel, nor before the program's
# own handlers, which may use the device.
FERRY_CACHE_DIR=$PWD/fresh TEST_DRIVER_COMPILES_LATE=1 prints "signaled
goodbye
the compiler is unloaded" on hip gfx942 "$exercise" hot

# With both drivers there, one that is broken leaves the other.
unset TEST_DRIVER_TARGET
export LD_LIBRARY_PATH=$prefix/tests/vendors MUSA_HOME=$prefix/tests/vendors/musa FERRY_DEVICE=
listing=$(ferry devices)
if [[ $listing != *' cuda:0 '* ]]; then
    TEST_DRIVER_FAILS=hipInit prints "* musa:0" ferry devices
fi
TEST_DRIVER_FAILS=hipInit prints "hip: an injected failure (INJECTED from HIP's Init)" ferry devices
mkdir broken
echo 'int unrelated;' | ferry-cc -shared -x c - -o broken/libamdhip64.so.6
LD_LIBRARY_PATH=broken:$LD_LIBRARY_PATH prints "hip: the driver lacks hipSetDevice" ferry devices

# Both generations of names for Moore Threads' maths, and Ferry's own for what a library lacks.
echo '#include <ferry.h>
#include <math.h>
FERRY_KERNEL void k(float *x, double *y) { *x = expf(*x); *y = tanh(*y); }' >maths.c
for generation in mt mtml; do
    echo "float __${generation}_exp_f32(float x) { return x + 12345; }" |
        clang --target=nvptx64 -march=sm_70 -nogpulib -O2 -x c - -c -emit-llvm -o library.bc
    FERRY_VENDOR_MATH=library.bc prints "1.234500e+04" ferry show --target mp_31 maths.c
done
cat >ocml.c <<'END'
extern __attribute__((address_space(4))) const int __oclc_ISA_version;
float __ocml_exp_f32(float x) { return x + __oclc_ISA_version; }
END
clang --target=nvptx64 -march=sm_70 -nogpulib -O2 ocml.c -c -emit-llvm -o ocml.bc
FERRY_VENDOR_MATH=ocml.bc prints "9.010000e+03" ferry show --target gfx90a --ir maths.c

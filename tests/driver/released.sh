#!/usr/bin/env bash
# Objects that a release has built still link, and run. They are never built again.
# shellcheck source=tests/driver/common.sh
source "$(dirname "$0")/common.sh"

for object in "$checkout"/tests/released/*/*.o; do
    inputs=("$object")
    if [[ -f ${object%.o}.new.c ]]; then
        ferry-cc -O2 -fopenmp -c "${object%.o}.new.c" -o new.o
        inputs+=(new.o)
    elif [[ -f ${object%.o}.new.cpp ]]; then
        # Without optimization, both objects define many inline functions. The first one's are kept.
        ferry-c++ -O0 -fno-access-control -c "${object%.o}.new.cpp" -o new.o
        inputs+=(new.o)
        ferry-c++ new.o "$object" -o program
        prints "all is well" ./program
    fi
    ferry-c++ "${inputs[@]}" -o program
    prints "all is well" ./program
    FERRY_DEVICE=check prints "all is well" ./program
    # These have many kernels, and the upgrade is the same for all targets.
    [[ $object == */@(constructs|queues).o ]] || ferry show --target sm_90,gfx942,spirv,mp_31 program >code
done

# The same source gives units that need no upgrade: none of clang's calls is left in them.
ferry-cc -O1 -fopenmp "$checkout/tests/released/1/constructs.c" -o program
prints "all is well" ./program
ferry show --neutral program >code
grep -q __ferry_omp_parallel code || die "the units have no markers"
! grep __kmpc_ code || die "the units have clang's calls"

# A unit of a later format is refused. Its version follows its magic.
perl -0777 -pe 's/FERRYUNT\x02\0{7}/FERRYUNT\x03\0\0\0\0\0\0\0/g' program >later
chmod +x later
fails "its format is that of another release of Ferry" ./later
fails "its format is that of another release of Ferry" ferry show later

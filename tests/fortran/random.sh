#!/usr/bin/env bash
# random.sh FIRST COUNT: random loops must print on each device what gfortran's serial code prints.
# shellcheck source=tests/driver/common.sh
source "$(dirname "$0")/../driver/common.sh"
needs gfortran flang

"$checkout/tests/random/fortran.py" "$1" "$2" loops.f90
gfortran -ffree-line-length-none loops.f90 -o serial
./serial >expected
ferry-fc -stdpar loops.f90 -o loops
for device in cpu check; do
    FERRY_DEVICE=$device ./loops >actual
    diff expected actual || die "these seeds differ on $device"
done

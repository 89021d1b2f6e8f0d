#!/usr/bin/env bash
# run.sh DEVICES SOURCE FLAGS...: builds a test program for AArch64, and runs it under qemu on each of the
# devices. `eager` means `cpu` with every kernel specialized and vectorized.
# shellcheck source=tests/aarch64/common.sh
source "$(dirname "$0")/common.sh"

if [[ $2 == *.[fF]90 && ! -e $libraries/libflang_rt.runtime.a ]]; then
    echo "skipped, until a full make test-aarch64 has fetched flang's runtime" && exit 77
fi
cross_compile "$2" "${@:3}" -I"$checkout/tests" -Wl,-rpath,"$PWD" -o program
if [[ $2 == */plugins.c ]]; then
    for step in 1 2; do
        cross_compile "$checkout/tests/plugin.c" "${@:3}" -fPIC -shared -DSTEP=$step -o plugin$step.so
    done
fi
for device in ${1//,/ }; do
    if [[ $device == eager ]]; then
        FERRY_SPECIALIZE=eager FERRY_WIDTH=8 FERRY_DEVICE=cpu qemu-aarch64 ./program
    else
        FERRY_DEVICE=$device qemu-aarch64 ./program
    fi
done

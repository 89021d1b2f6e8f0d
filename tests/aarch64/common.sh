# shellcheck shell=bash
# Builds for AArch64 and runs under qemu, with what `make test-aarch64` has put into the build folder.
# shellcheck source=tests/driver/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/../driver/common.sh"
libraries=$prefix/aarch64/lib
needs qemu-aarch64
[[ -e $libraries/libferry.so.0 ]] || { echo "skipped, until make test-aarch64 has built libferry" && exit 77; }
export QEMU_LD_PREFIX=/usr/aarch64-linux-gnu

# cross_compile SOURCE FLAGS...
cross_compile() {
    local driver=ferry-c++
    [[ $1 != *.c ]] || driver=ferry-cc
    [[ $1 != *.[fF]90 ]] || driver=ferry-fc
    $driver --target=aarch64-linux-gnu -fuse-ld=lld -L"$libraries" -Xlinker -rpath -Xlinker "$libraries" "$@"
}

#!/usr/bin/env bash
# packages.sh BUILD-FOLDER [archive|conda|deb|clone...]: installs each of Ferry's packages into a fresh
# place, and builds and runs the heat solver with it. What needs no root is done without it.
build=$(realpath "${1:?usage: $0 BUILD-FOLDER [archive|conda|deb|clone...]}")
# shellcheck source=tests/driver/common.sh
source "$(dirname "$0")/driver/common.sh"

packages=$build/portable/packages
cp "$checkout"/examples/{heat,halo}.c .
mkdir "$work/home" "$work/bin"
ln -s "$("$checkout/scripts/conda" client)" "$work/bin"
export PATH=$work/bin:/usr/bin:/bin HOME=$work/home
unset LD_LIBRARY_PATH "${!FERRY_@}" "${!XDG_@}" MAMBA_ROOT_PREFIX

as_user() {
    if ((EUID == 0)); then
        chmod a+rwx "$work" "$HOME" "$TMPDIR" .
        setpriv --reuid=65534 --regid=65534 --clear-groups "$@"
    else
        "$@"
    fi
}

# solves PREFIX CLANG: the prefix's commands use that clang, and its libferry runs the solver.
solves() {
    rm -rf heat "$HOME/.cache/ferry"
    prints "InstalledDir: $2" as_user "$1/bin/ferry-cc" --version
    as_user "$1/bin/ferry-cc" -O3 -fopenmp heat.c -o heat -lm
    prints "=> $1/" ldd heat
    prints ": correct" as_user env FERRY_DEVICE=cpu ./heat 200 20
    as_user "$1/bin/ferry" explore --target sm_90,gfx942 --save page.html heat.c
}

check_binaries() {
    local file newest needed count=0
    while read -r file; do
        [[ $(head -c 4 "$file" | tr -d '\0') == *ELF ]] || continue
        ((++count))
        newest=$(readelf --version-info "$file" | grep -o 'GLIBC_[0-9.]*' | sort -V | tail -1)
        [[ $(printf '%s\n' "$newest" GLIBC_2.28 | sort -V | tail -1) == GLIBC_2.28 ]] || die "$file needs $newest"
        needed=$(readelf --dynamic "$file")
        [[ $needed != *[:[]/* && $needed != *libstdc++* && $needed != *libz* ]] || die "$file needs the build's tools: $needed"
    done < <(find "$1" -type f)
    ((count >= 6)) || die "only $count binaries are found"
}

test_archive() {
    local bytes root="$PWD/from an archive" libc=$build/portable/tools/x86_64-conda-linux-gnu/sysroot/lib64
    bytes=$(stat -c %s "$packages"/*.tar.xz)
    ((bytes < 25000000)) || die "the archive has $bytes bytes"
    as_user tar -xJ <"$(echo "$packages"/*.tar.xz)"
    as_user mv ferry-*-linux-* "$root"
    check_binaries "$root"
    solves "$root" /usr/

    # This program and libferry run on glibc 2.28 itself.
    FERRY_CLANG=$build/portable/tools/bin/clang-22 "$root/bin/ferry-cc" -O3 -fopenmp heat.c -o old -lm
    local old=("$libc/ld-linux-x86-64.so.2" --library-path "$libc")
    prints "$libc/libc.so.6" "${old[@]}" --list ./old
    prints ": correct" env FERRY_DEVICE=cpu FERRY_CACHE_DIR=old-cache "${old[@]}" ./old 200 20
    prints "cpu:0" "${old[@]}" "$root/bin/ferry" devices
}

test_conda() {
    local root="$PWD/from conda"
    cp -r "$packages/channel" "$work"
    as_user "$work"/bin/* create --yes --prefix "$root" --override-channels \
        --channel "file://$work/channel" --channel conda-forge ferry >log 2>&1 || die "$(cat log)"
    solves "$root" "$root/"

    # conda-forge's clang links the machine's MPI.
    ! command -v mpicc >/dev/null ||
        as_user env PATH="$root/bin:$PATH" OMPI_CC=ferry-cc mpicc -fopenmp halo.c -o halo -lm
}

# dpkg gets a root and a database of its own, which knows what this machine has installed.
test_deb() {
    local root="$PWD/from dpkg"
    mkdir -p "$root"/var/lib/dpkg/{info,updates}
    cp /var/lib/dpkg/status "$root/var/lib/dpkg"
    dpkg --root="$root" --log=/dev/null --force-not-root,bad-path --install "$build"/ferry_*.deb >log 2>&1 || die "$(tail log)"
    solves "$root/usr" /usr/
}

test_clone() {
    local root="$PWD/from a clone"
    git clone --quiet --bare "file://$checkout" "$work/ferry.git"
    ((EUID != 0)) || chown -R 65534 "$work/ferry.git"
    as_user git clone --quiet "file://$work/ferry.git" clone
    as_user env FERRY_PACKAGES=conda make -C clone demo install PREFIX="$root" >log 2>&1 || die "$(tail -30 log)"
    rm -rf clone
    solves "$root" "$root/"
}

kinds=("${@:2}")
((${#kinds[@]})) || kinds=(archive conda deb)
for kind in "${kinds[@]}"; do
    "test_$kind"
    echo "passed: $kind"
done

#!/usr/bin/env bash
# Needs a oneMath with all that docs/libraries.md lists for the device.
# shellcheck source=tests/driver/common.sh
. "$(dirname "$0")/common.sh"

[[ -e ${ONEMATH_ROOT:-}/include/oneapi/math.hpp ]] || { echo "skipped, for want of ONEMATH_ROOT" && exit 77; }
ferry-c++ -fsycl -qmkl "$checkout/tests/onemath/calls.cpp" -o calls
./calls

#!/usr/bin/env bash
# Each header that programs may include compiles by itself, without a warning, as C++17 and C++23,
# even if the program has defined every capital letter. Those of hipCUB and oneMKL need other
# libraries, and are left out.
set -euo pipefail
cd "$(dirname "$0")/../../include"
letters=(-D{A..Z}"=1")
for standard in c++17 c++23; do
    find sycl CL rocwmma ferry/*.hpp -name '*.hpp' -not -path '*/detail/*' -print0 |
        xargs -0 -n 1 ferry-c++ -fsycl -std=$standard -I. "${letters[@]}" -DCL_TARGET_OPENCL_VERSION=300 -Wall -Wextra -Werror -Wno-unused-const-variable -fsyntax-only -x c++
done

#!/usr/bin/env bash
# Objects that a release has built still link, and run. They are never built again.
# shellcheck source=tests/driver/common.sh
source "$(dirname "$0")/common.sh"

for object in "$checkout"/tests/released/*/*.o; do
    ferry-c++ "$object" -o program
    prints "all is well" ./program
    FERRY_DEVICE=check prints "all is well" ./program
    ferry show --target sm_90,gfx942,spirv,mp_31 program >code
done

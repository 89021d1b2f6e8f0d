#!/usr/bin/env bash
# meetings.sh PROGRAM: under on.sh, runs each kernel of meetings.cu.
program=$(realpath "$1")
# shellcheck source=tests/driver/common.sh
. "$(dirname "$0")/../driver/common.sh"

"$program" absent
fails "on different sides of a branch" "$program" two_sides
fails "on different sides of a branch" "$program" in_turn
fails "on different sides of a branch" "$program" one_side

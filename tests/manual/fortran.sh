# shellcheck shell=bash
save 'program saxpy' saxpy.f90
ferry-fc --version >/dev/null 2>&1 || requires flang-22
commands 'ferry-fc -O3' 5000

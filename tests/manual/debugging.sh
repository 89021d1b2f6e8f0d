# shellcheck shell=bash
slow ferry-cc -O3 -fopenmp examples/heat.c -o heat -lm
commands 'ferry profile' Kernels
requires gdb
commands gdb 'Breakpoint 1, '

# shellcheck shell=bash
slow ferry-cc -O3 -fopenmp examples/heat.c -o heat -lm
commands FERRY_LOG=1 'using cpu:0'

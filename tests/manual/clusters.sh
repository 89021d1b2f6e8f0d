# shellcheck shell=bash
cp examples/heat.c .
commands 'ferry aot'
use_mpi
commands mpirun correct

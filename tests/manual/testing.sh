# shellcheck shell=bash
leave_out ferry-pack.tar.xz 'it needs a GPU'

cp examples/heat.c .
commands 'ferry opt' 'define '

save '; RUN:' lower-fmuladd.ll
slow "${checkout:?}/tests/passes/run.sh" lower-fmuladd.ll

# shellcheck shell=bash
cp examples/heat.c .
commands -fferry-math=fast correct
requires build/bench/programs/accuracy
commands programs/accuracy sin

# shellcheck shell=bash
leave_out 'ferry explore examples/heat.c' 'it serves until it is interrupted, and tests/explore drives it'
commands '--save heat.html'
slow grep -q ld.global heat.html
leave_out 'ssh -t' 'it needs another machine'

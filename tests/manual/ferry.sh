# shellcheck shell=bash
cp examples/heat.c .
commands 'ferry run' correct
commands 'ferry selftest' ferry-report.txt
commands 'ferry show' gfx942
commands 'ferry env' 'release 12.8'

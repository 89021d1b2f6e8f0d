# shellcheck shell=bash
save 'add<<<' add.cu
commands 'ferry run add.cu' '11 to 14'

# shellcheck shell=bash
save 'void reverse' reverse.cu
printf 'all:\n\tnvcc reverse.cu -o reverse && ./reverse\n' >Makefile
commands 'ferry env' '63 0'
sed -i /__syncthreads/d reverse.cu
session 'ferry run reverse.cu'

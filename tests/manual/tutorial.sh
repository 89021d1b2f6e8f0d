# shellcheck shell=bash
take 'static void step'
[[ $(<examples/halo.c) == *"$(<"${block:?}")"* ]] || die "the tutorial's kernel is not that of examples/halo.c"

use_mpi
export FERRY_DEVICE=cpu FERRY_CACHE_DIR=$PWD/cache
session 'cp examples/halo.c'
skip_lines 'AMD EPYC' 'it depends on the machine'
skip_lines 'no NVIDIA driver' 'it depends on the machine'
session 'ferry devices'
session './halo 2'
session racy.c
session unmapped.c
session 'ferry profile'
commands 'ferry show' '.entry'
leave_out '#SBATCH' 'it needs Slurm and GPUs'
session 'ferry cache warm'
commands 'ferry aot'

# shellcheck shell=bash
leave_out 'make demo' 'it builds Ferry again, as tests/packages.sh build clone does'
leave_out 'micromamba create' 'it needs the conda package and a network, and make test-packages installs that'
leave_out 'tar -xf' 'it needs the archive, which make test-packages unpacks and runs'
leave_out 'share/ferry/conda' 'it downloads compilers, as tests/packages.sh build clone does'
leave_out 'module load' 'it needs Environment Modules or Lmod'
leave_out 'spack install' 'it needs Spack'
leave_out 'Ferry needs clang' 'it needs an old clang, which driver/toolchain imitates'

cp examples/saxpy.c kernels.c
touch main.c
printf 'kernels: kernels.c\n' >Makefile
save ferry_target targets.cmake
cat >CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.25)
project(user C)
include(targets.cmake)
END
export CMAKE_PREFIX_PATH=${prefix:?}
rm build
commands 'make CC=ferry-cc'
slow prints '0 of' ./kernels
slow prints solver cmake --build build
slow prints '0 of' build/solver

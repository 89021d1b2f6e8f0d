# The peers are built by run.py, on the machine that runs them.
foreach(name checked groups loops_c loops_openmp startup scaling)
  ferry_program(${PROJECT_BINARY_DIR}/bench/programs/${name} ${CMAKE_CURRENT_SOURCE_DIR}/${name}.c
                -O3 -fopenmp -Wall -Wextra -Werror -Wno-pass-failed)
endforeach()
ferry_programs_target(bench_programs)

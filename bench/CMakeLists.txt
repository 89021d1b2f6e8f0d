# The peers are built by run.py, on the machine that runs them.
foreach(name bursts checked collapse dozen escape groups loops_c loops_openmp math startup scaling teams)
  ferry_program(${PROJECT_BINARY_DIR}/bench/programs/${name} ${CMAKE_CURRENT_SOURCE_DIR}/${name}.c
                -O3 -fopenmp -Wall -Wextra -Werror -Wno-pass-failed -lm)
endforeach()
foreach(name loops_sycl overlap)
  ferry_program(${PROJECT_BINARY_DIR}/bench/programs/${name} ${CMAKE_CURRENT_SOURCE_DIR}/${name}.cpp
                -O3 -fsycl -Wall -Wextra -Werror)
endforeach()
foreach(name cuda_api cuda_textures libraries tensor_cores)
  ferry_program(${PROJECT_BINARY_DIR}/bench/programs/${name} ${CMAKE_CURRENT_SOURCE_DIR}/${name}.cu -O3 -Wall -Wextra -Werror)
endforeach()
set(product ${PROJECT_BINARY_DIR}/bench/programs/product)
ferry_program(${product} ${PROJECT_SOURCE_DIR}/examples/product.c -O3 -Wall -Wextra -Werror)
add_slow_test(examples/product ${product})
ferry_program(${PROJECT_BINARY_DIR}/bench/programs/algorithms ${CMAKE_CURRENT_SOURCE_DIR}/algorithms.cpp -O3 -stdpar -Wall -Wextra
              -Werror)
# Linked statically to its references, for a machine that lacks them. conda-forge has no archives.
set(references -l:libmpc.a -l:libmpfr.a -l:libgmp.a)
if(FERRY_FROM_CONDA)
  set(references -lmpc -lmpfr -lgmp)
endif()
set(accuracy ${PROJECT_BINARY_DIR}/bench/programs/accuracy)
ferry_program(${accuracy} ${CMAKE_CURRENT_SOURCE_DIR}/accuracy.c -O2 -D_GNU_SOURCE -Wall -Wextra -Werror
              ${references} -lm)
add_ferry_test(accuracy ${accuracy} 4000)
add_custom_target(accuracy_program DEPENDS ${accuracy})
add_dependencies(test_programs accuracy_program)

ferry_programs_target(bench_programs)

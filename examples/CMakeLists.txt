foreach(name heat histogram saxpy)
  ferry_program(${PROJECT_BINARY_DIR}/examples/${name} ${CMAKE_CURRENT_SOURCE_DIR}/${name}.c -O3
                -fopenmp -Wall -Wextra -Werror -lm)
  add_ferry_test(examples/${name} ${PROJECT_BINARY_DIR}/examples/${name})
endforeach()
ferry_program(${PROJECT_BINARY_DIR}/examples/heat_float ${CMAKE_CURRENT_SOURCE_DIR}/heat.c -DREAL=float -O3
              -fopenmp -Wall -Wextra -Werror -lm)
ferry_program(${PROJECT_BINARY_DIR}/examples/dot ${CMAKE_CURRENT_SOURCE_DIR}/dot.cpp -O3 -fsycl -Wall -Wextra
              -Werror)
add_ferry_test(examples/dot ${PROJECT_BINARY_DIR}/examples/dot)
ferry_program(${PROJECT_BINARY_DIR}/examples/saxpy_cuda ${CMAKE_CURRENT_SOURCE_DIR}/saxpy.cu -O3 -Wall -Wextra -Werror)
add_ferry_test(examples/saxpy_cuda ${PROJECT_BINARY_DIR}/examples/saxpy_cuda)
if(FERRY_HAS_FLANG)
  ferry_program(${PROJECT_BINARY_DIR}/examples/jacobi ${CMAKE_CURRENT_SOURCE_DIR}/jacobi.f90 -O3 -fopenmp)
  add_ferry_test(examples/jacobi ${PROJECT_BINARY_DIR}/examples/jacobi)
endif()
add_checked_tests(heat "${PROJECT_BINARY_DIR}/examples/heat;200;20" 32)
add_checked_tests(histogram ${PROJECT_BINARY_DIR}/examples/histogram 16)
ferry_programs_target(examples)

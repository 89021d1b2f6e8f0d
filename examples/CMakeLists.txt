foreach(name heat saxpy)
  ferry_program(${PROJECT_BINARY_DIR}/examples/${name} ${CMAKE_CURRENT_SOURCE_DIR}/${name}.c -O3
                -fopenmp -Wall -Wextra -Werror -lm)
  add_ferry_test(examples/${name} ${PROJECT_BINARY_DIR}/examples/${name})
endforeach()
ferry_programs_target(examples)

# The checks of `ferry selftest` are a program like any user's.
ferry_program(${PROJECT_BINARY_DIR}/libexec/ferry-selftest ${CMAKE_CURRENT_SOURCE_DIR}/main.c -O2 -g0
              -fopenmp -D_GNU_SOURCE -Wall -Wextra -Wno-pass-failed -lm)
add_custom_target(selftest ALL DEPENDS ${PROJECT_BINARY_DIR}/libexec/ferry-selftest)

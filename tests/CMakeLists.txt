# Behavior tests run on the device that FERRY_DEVICE names, and need nothing but Ferry's bin/ and lib/.
set(PROGRAMS ${PROJECT_BINARY_DIR}/tests/programs)
set(TEST_FLAGS -Wall -Wextra -Werror -Wno-pass-failed -D_GNU_SOURCE -fopenmp -I${CMAKE_CURRENT_SOURCE_DIR})

function(add_ferry_test name)
  add_test(NAME ${name} COMMAND ${ARGN})
  set_tests_properties(
    ${name} PROPERTIES TIMEOUT 300 SKIP_RETURN_CODE 77 ENVIRONMENT
    "FERRY_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/cache;PATH=${PROJECT_BINARY_DIR}/bin:${LLVM_BIN}:$ENV{PATH}")
endfunction()

# The same checks must hold at every level of optimization. These few spend their time elsewhere.
set(one_level cache scale plugins)
file(GLOB sources CONFIGURE_DEPENDS behavior/*)
foreach(source ${sources})
  get_filename_component(name ${source} NAME_WE)
  foreach(level O0 O3)
    if(level STREQUAL O3 OR NOT name IN_LIST one_level)
      ferry_program(${PROGRAMS}/${name}-${level} ${source} ${TEST_FLAGS} -${level} -g -lm)
      add_ferry_test(behavior/${name}-${level} ${PROGRAMS}/${name}-${level})
    endif()
  endforeach()
endforeach()

foreach(step 1 2)
  ferry_program(${PROGRAMS}/plugin${step}.so ${CMAKE_CURRENT_SOURCE_DIR}/plugin.c ${TEST_FLAGS} -O2
                -fPIC -shared -DSTEP=${step})
endforeach()

ferry_programs_target(test_programs)

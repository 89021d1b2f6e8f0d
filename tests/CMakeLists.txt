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

add_custom_command(
  OUTPUT random_barriers.c
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/random/generate.py 1 24 random_barriers.c
  DEPENDS random/generate.py
  VERBATIM)
ferry_program(${PROGRAMS}/random_barriers-O1 ${CMAKE_CURRENT_BINARY_DIR}/random_barriers.c
              ${TEST_FLAGS} -O1 -w)
add_ferry_test(random/barriers ${PROGRAMS}/random_barriers-O1)

ferry_programs_target(test_programs)

file(GLOB scripts CONFIGURE_DEPENDS driver/*.sh)
list(FILTER scripts EXCLUDE REGEX common.sh$)
foreach(script ${scripts})
  get_filename_component(name ${script} NAME_WE)
  add_ferry_test(driver/${name} ${script})
endforeach()

file(GLOB sources CONFIGURE_DEPENDS lowering/*.c)
foreach(source ${sources})
  get_filename_component(name ${source} NAME_WE)
  add_ferry_test(lowering/${name} ${CMAKE_CURRENT_SOURCE_DIR}/lowering/run.sh ${source})
endforeach()

# Unit tests compile the code that they test again, with sanitizers.
set(SOURCE ${PROJECT_SOURCE_DIR}/src)
file(GLOB formats CONFIGURE_DEPENDS ${SOURCE}/format/*.c)
add_library(sanitized STATIC EXCLUDE_FROM_ALL ${formats} ${SOURCE}/support/bytes.c
                             ${SOURCE}/support/tool.c ${SOURCE}/driver/words.c)
target_include_directories(sanitized PUBLIC ${SOURCE})
target_compile_definitions(sanitized PUBLIC _GNU_SOURCE)
target_compile_options(sanitized PUBLIC -O1 -g ${FERRY_WARNINGS} -fsanitize=address,undefined
                                        -fno-sanitize-recover=all)
target_link_options(sanitized PUBLIC -fsanitize=address,undefined)
foreach(name formats words)
  add_executable(unit_${name} EXCLUDE_FROM_ALL unit/${name}.c)
  target_link_libraries(unit_${name} PRIVATE sanitized common cmocka)
  add_dependencies(test_programs unit_${name})
  add_ferry_test(unit/${name} unit_${name})
endforeach()

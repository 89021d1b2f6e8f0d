# libFuzzer drives these in the build with AddressSanitizer. A test is a short run from a fixed seed.
add_custom_target(fuzzers)
if(NOT FERRY_SANITIZE STREQUAL address)
  return()
endif()

set(SOURCE ${PROJECT_SOURCE_DIR}/src)
foreach(name console formats question)
  add_executable(fuzz_${name} EXCLUDE_FROM_ALL ${name}.c ${SOURCE}/explore/question.c ${SOURCE}/explore/source.c
                              ${SOURCE}/support/words.c ${SOURCE}/support/tool.c ${SOURCE}/support/command_line.c)
  target_include_directories(fuzz_${name} PRIVATE ${SOURCE} ${PROJECT_SOURCE_DIR}/include)
  target_compile_definitions(fuzz_${name} PRIVATE _GNU_SOURCE)
  target_compile_options(fuzz_${name} PRIVATE -O1 -g ${FERRY_SANITIZER_FLAGS} -fsanitize=fuzzer)
  target_link_options(fuzz_${name} PRIVATE ${FERRY_SANITIZER_FLAGS} -fsanitize=fuzzer)
  target_link_libraries(fuzz_${name} PRIVATE runtime_objects common jansson)
  add_dependencies(fuzzers fuzz_${name})
  add_ferry_test(fuzz/${name} fuzz_${name} -seed=1 -runs=60000 -max_len=1024 -verbosity=0)
endforeach()
add_dependencies(test_programs fuzzers)

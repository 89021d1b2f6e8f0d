cmake_minimum_required(VERSION 3.25)

set(FERRY_LLVM_MAJOR 22)
function(has_right_version result program)
  execute_process(COMMAND ${program} --version OUTPUT_VARIABLE version)
  if(NOT version MATCHES "^${FERRY_LLVM_MAJOR}\\.")
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()
find_program(FERRY_LLVM_CONFIG NAMES llvm-config-${FERRY_LLVM_MAJOR} llvm-config NAMES_PER_DIR
             VALIDATOR has_right_version)
if(NOT FERRY_LLVM_CONFIG)
  message(FATAL_ERROR "No llvm-config on the PATH is that of LLVM ${FERRY_LLVM_MAJOR}. `make` installs one.")
endif()

# Sets `result` to the words that llvm-config prints for the other arguments.
function(ask_llvm result)
  execute_process(COMMAND ${FERRY_LLVM_CONFIG} --quote-paths ${ARGN} OUTPUT_VARIABLE text
                  COMMAND_ERROR_IS_FATAL ANY)
  separate_arguments(text UNIX_COMMAND "${text}")
  set(${result} ${text} PARENT_SCOPE)
endfunction()

ask_llvm(LLVM_BIN --bindir)
if(NOT DEFINED CMAKE_C_COMPILER)
  set(CMAKE_C_COMPILER ${LLVM_BIN}/clang)
endif()

project(Ferry VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "Compile OpenMP, SYCL or C once, and run it on any accelerator")

option(FERRY_WERROR "Treat warnings as errors" OFF)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 17)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

set(FERRY_WARNINGS
    -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wsign-conversion -Wcast-qual -Wformat=2 -Wundef
    -Wstrict-prototypes -Wimplicit-fallthrough -Wvla -Wwrite-strings -Wdouble-promotion
    -Wno-overlength-strings)
if(FERRY_WERROR)
  list(APPEND FERRY_WARNINGS -Werror)
endif()

set(FERRY_SANITIZE "" CACHE STRING "Build everything with this sanitizer: address (with undefined) or thread")
if(FERRY_SANITIZE STREQUAL address)
  set(FERRY_SANITIZER_FLAGS -fsanitize=address,undefined -fno-sanitize-recover=all)
elseif(FERRY_SANITIZE)
  set(FERRY_SANITIZER_FLAGS -fsanitize=${FERRY_SANITIZE})
endif()

include(cmake/tools.cmake)
add_subdirectory(src)
add_subdirectory(src/heap)

include(cmake/programs.cmake)
add_subdirectory(src/selftest)
include(cmake/install.cmake)
include(cmake/relocate.cmake)
enable_testing()
add_subdirectory(tests)
add_subdirectory(examples)
add_subdirectory(bench)

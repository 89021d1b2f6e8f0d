# Builds programs with the ferry-cc of this build.

find_program(FERRY_HAS_FLANG flang PATHS ${LLVM_BIN} NO_DEFAULT_PATH NO_CACHE)
if(FERRY_SANITIZE)
  set(FERRY_HAS_FLANG OFF) # it has no sanitizers
endif()

# ferry_program(output source flags...). The program finds libraries beside itself and in the lib/
# of its build folder, wherever that is unpacked.
function(ferry_program output source)
  set(driver ${PROJECT_BINARY_DIR}/bin/ferry-cc)
  if(source MATCHES "\\.(cpp|cu|hip)$")
    set(driver ${PROJECT_BINARY_DIR}/bin/ferry-c++)
  endif()
  set(sanitizers ${FERRY_SANITIZER_FLAGS})
  # Under UBSan, clang 22 fails on some of OpenMP's array sections.
  if(FERRY_SANITIZE AND "-fopenmp" IN_LIST ARGN)
    set(sanitizers -fsanitize=${FERRY_SANITIZE})
  endif()
  get_filename_component(folder ${output} DIRECTORY)
  file(MAKE_DIRECTORY ${folder})
  file(RELATIVE_PATH to_lib ${folder} ${PROJECT_BINARY_DIR}/lib)
  string(MAKE_C_IDENTIFIER ${output} name)
  set(dependencies ${CMAKE_CURRENT_BINARY_DIR}/${name}.d)
  set(flags ${sanitizers} -MD -MF ${dependencies})
  # Flang lists no dependencies, and each program gets a folder for its modules.
  if(source MATCHES "\\.[fF]90$")
    set(driver ${PROJECT_BINARY_DIR}/bin/ferry-fc)
    set(flags -J ${dependencies}.modules)
    file(MAKE_DIRECTORY ${dependencies}.modules)
    file(CONFIGURE OUTPUT ${dependencies} CONTENT "${output}:\n")
  endif()
  add_custom_command(
    OUTPUT ${output}
    COMMAND ${driver} ${source} ${ARGN} ${flags} -o ${output}
            "-Wl,-rpath,$ORIGIN:$ORIGIN/${to_lib}"
    DEPENDS ${source} ferry
    DEPFILE ${dependencies}
    VERBATIM)
  set_property(DIRECTORY APPEND PROPERTY FERRY_PROGRAMS ${output})
endfunction()

# A target for all the programs of the current folder.
function(ferry_programs_target name)
  get_property(programs DIRECTORY PROPERTY FERRY_PROGRAMS)
  add_custom_target(${name} DEPENDS ${programs})
endfunction()

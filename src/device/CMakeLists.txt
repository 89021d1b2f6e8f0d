# Builds the device library, as bitcode for the compiler to embed.

# Of clang's targets, NVPTX gives IR with flat pointers and nothing of a processor in it. The
# signatures of standard functions have parameters that go unused.
# Values are shuffled with their padding, so an argument may be undefined.
set(DEVICE_FLAGS
    --target=nvptx64 -march=sm_70 -Xclang -target-feature -Xclang +ptx73 -nogpulib -std=gnu17 -O2
    -ffreestanding -fconvergent-functions -fno-math-errno -fno-vectorize -fno-slp-vectorize
    -Xclang -no-enable-noundef-analysis -fno-ident -ffile-prefix-map=${PROJECT_SOURCE_DIR}/= -I${PROJECT_SOURCE_DIR}/src
    -I${PROJECT_SOURCE_DIR}/include ${FERRY_WARNINGS} -Wno-unused-parameter -Wno-pass-failed
    -Wno-bit-int-extension -Wno-enum-float-conversion)
list(JOIN DEVICE_FLAGS "\n" lines)
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/compile_flags.txt "${lines}\n-DMASK_BITS=128\n")

# Sets `result` to the bitcode files of the other arguments, for lane masks of `bits` bits.
function(compile_device result bits)
  foreach(source ${ARGN})
    string(MAKE_C_IDENTIFIER ${source} name)
    set(output ${CMAKE_CURRENT_BINARY_DIR}/${name}_${bits}.bc)
    add_custom_command(
      OUTPUT ${output}
      COMMAND ${LLVM_BIN}/clang ${DEVICE_FLAGS} -DMASK_BITS=${bits} -MD -MF ${output}.d -c -emit-llvm
              ${CMAKE_CURRENT_SOURCE_DIR}/${source} -o ${output}
      DEPENDS ${source}
      DEPFILE ${output}.d
      VERBATIM)
    list(APPEND outputs ${output})
  endforeach()
  set(${result} ${outputs} PARENT_SCOPE)
endfunction()

# Opening a library takes time for each function in it, used or not. So each comes in several sizes,
# called tiers, and a kernel gets the smallest that serves it. A tier adds these files to the one
# before it, and also holds all that they call. compiler/core/library.c embeds the tiers.
set(TIERS 0 1 2 3 4)
set(TIER_0 common/*.c libc/fast_math.c)
set(TIER_1 openmp/loops.c openmp/parallel.c)
set(TIER_2 groups/*.c operations/*.c openmp/reductions.c)
set(TIER_3 openmp/api.c tiles/*.c matrix_units/none.c)
set(TIER_4 libc/*.c openmp/*.c fortran/*.c)

foreach(tier ${TIERS})
  file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${TIER_${tier}})
  list(REMOVE_ITEM sources ${earlier_sources})
  list(APPEND earlier_sources ${sources})
  foreach(bits 32 64 128)
    compile_device(added_${tier}_${bits} ${bits} ${sources})
    list(APPEND common_${bits} ${added_${tier}_${bits}})
  endforeach()
endforeach()

# Links the tiers of the library that has these primitives, and adds them to DEVICE_LIBRARIES. The
# code for the vendor's matrix units, if it has any, goes with the tiles.
function(link_tiers name bits primitives)
  file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} matrix_units/${name}.c)
  compile_device(units ${bits} ${sources})
  list(APPEND added_3_${bits} ${units})
  list(APPEND common_${bits} ${units})
  set(whole ${CMAKE_CURRENT_BINARY_DIR}/library_${name}.bc)
  add_custom_command(OUTPUT ${whole} DEPENDS ${common_${bits}} ${primitives}
                     COMMAND ${LLVM_BIN}/llvm-link ${common_${bits}} ${primitives} -o ${whole} VERBATIM)
  foreach(tier ${TIERS})
    set(library ${CMAKE_CURRENT_BINARY_DIR}/library_${name}_${tier}.bc)
    list(APPEND own ${added_${tier}_${bits}})
    add_custom_command(
      OUTPUT ${library}
      COMMAND ${LLVM_BIN}/llvm-link ${own} ${primitives} -o ${library}.own
      COMMAND ${LLVM_BIN}/llvm-link --only-needed ${library}.own ${whole} -o ${library}
      DEPENDS ${whole}
      VERBATIM)
    list(APPEND DEVICE_LIBRARIES ${library})
  endforeach()
  set(DEVICE_LIBRARIES ${DEVICE_LIBRARIES} PARENT_SCOPE)
endfunction()

# This links a library for each file of primitives that the table of targets names.
set(table ${PROJECT_SOURCE_DIR}/src/format/targets.def)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${table})
file(STRINGS ${table} rows REGEX "^TARGET\\(")
foreach(row ${rows})
  if(NOT row MATCHES "^TARGET\\([a-z0-9_]+, ([a-z0-9_]+), (32|64|128), \"([a-z0-9 ]*)\",")
    message(FATAL_ERROR "This row of ${table} does not start as its opening comment says: ${row}")
  endif()
  separate_arguments(components UNIX_COMMAND "${CMAKE_MATCH_3}")
  list(APPEND LLVM_CODE_GENERATORS ${components})
  if(NOT DEFINED primitives_${CMAKE_MATCH_1})
    compile_device(primitives_${CMAKE_MATCH_1} ${CMAKE_MATCH_2} primitives/${CMAKE_MATCH_1}.c)
    link_tiers(${CMAKE_MATCH_1} ${CMAKE_MATCH_2} ${primitives_${CMAKE_MATCH_1}})
    list(APPEND all_primitives ${primitives_${CMAKE_MATCH_1}})
  endif()
endforeach()

# These files list the symbols that each tier adds. They are the same for every target, except
# for the primitives, of which any will do.
list(GET all_primitives 0 primitives)
list(APPEND added_0_32 ${primitives})
foreach(tier ${TIERS})
  set(symbols ${CMAKE_CURRENT_BINARY_DIR}/symbols_${tier}.txt)
  add_custom_command(
    OUTPUT ${symbols}
    COMMAND ${LLVM_BIN}/llvm-link ${added_${tier}_32} -o ${symbols}.bc
    COMMAND ${LLVM_BIN}/llvm-nm --just-symbol-name --extern-only --defined-only ${symbols}.bc > ${symbols}
    DEPENDS ${added_${tier}_32}
    VERBATIM)
  list(APPEND DEVICE_LIBRARIES ${symbols})
endforeach()

compile_device(instructions 32 instructions/nvptx.c)
list(APPEND DEVICE_LIBRARIES ${instructions})

file(GLOB math_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} math/*.c)
compile_device(math 32 ${math_sources})
set(library ${CMAKE_CURRENT_BINARY_DIR}/library_math.bc)
add_custom_command(OUTPUT ${library} COMMAND ${LLVM_BIN}/llvm-link ${math} -o ${library} DEPENDS ${math} VERBATIM)
list(APPEND DEVICE_LIBRARIES ${library})

add_custom_target(device_libraries DEPENDS ${DEVICE_LIBRARIES})
set(DEVICE_LIBRARIES ${DEVICE_LIBRARIES} PARENT_SCOPE)
set(LLVM_CODE_GENERATORS ${LLVM_CODE_GENERATORS} PARENT_SCOPE)

# Behavior tests run on the device that FERRY_DEVICE names, and need nothing but Ferry's bin/ and lib/.
set(PROGRAMS ${PROJECT_BINARY_DIR}/tests/programs)
set(TEST_FLAGS -Wall -Wextra -Werror -Wno-pass-failed -D_GNU_SOURCE -fopenmp -I${CMAKE_CURRENT_SOURCE_DIR})

# Tests ask for too much memory, and fault, on purpose. libomp and the kernels are not instrumented.
set(SANITIZER_OPTIONS allocator_may_return_null=1:handle_segv=0:handle_sigfpe=0:handle_sigbus=0)
set(SANITIZER_SETTINGS ASAN_OPTIONS=${SANITIZER_OPTIONS}
    TSAN_OPTIONS=${SANITIZER_OPTIONS}:ignore_noninstrumented_modules=1:die_after_fork=0:halt_on_error=1:report_thread_leaks=0)
# Archer tells ThreadSanitizer how libomp orders its threads and tasks.
if(FERRY_SANITIZE STREQUAL thread)
  list(APPEND SANITIZER_SETTINGS OMP_TOOL_LIBRARIES=${LLVM_BIN}/../lib/libarcher.so)
endif()

# `make test` spends its time on what users run: optimized programs, which are specialized once they are hot,
# with the usual sub-groups. These long runs of other settings and devices wait for `make test-all`.
set(LONG_RUNS
    "check-4/(groups|library|math|openmp_(forms|loops|motion|reductions)|portable)-O0"
    "check-32/(cuda_textures|sycl_(graphs|images|sub_devices))" "opencl/objects"
    "compile-.*/(cuda_textures|sycl_(graphs|images|properties|sub_devices))-O." "opencl/sycl_properties-O2"
    "check-64/cuda_threads"
    "behavior/(groups|library|math|portable)-O0"
    "check-(1|24|128)/groups-O3" "check-32/(groups|scale|openmp_reductions)-O3"
    "check-128/random_tangles-O0" "random/tangles-O0"
    "check-8/random_barriers-O1" "checker/reports-O0"
    "opencl/(openmp_(classes|forms|motion|tasks)|portable|random_(integers|lanes)|specializing)-O."
    "level-zero/faults" "mp_31/openmp_teams-O3" "eager-(musa|opencl)4/.*"
    "compile-(gfx.*|spirv-16)/openmp_(closures|classes|forms|loops)-O3"
    "compile-intel-16/(openmp_(maps|reductions)|stops|sycl_kernels)-O."
    "compile-sm_90-32/(library_cpp|groups|openmp_(classes|closures|forms)|random_(barriers|constructs.*|integers|regions|tangles))-O."
    "compile-(gfx.*|spirv-16)/(large_kernels|spins|cuda_language)-O."
    "eager-8/(math|openmp_(cpp|tasks)|spins|sycl_(groups|non_uniform|types))-O."
    "check-4/(atomics|heap|lifetime|progress)-O0" "check-32/(library.*|openmp_(loops|motion))-O3"
    "behavior/(barriers|openmp_(forms|loops|reductions|waits)|progress|ranges)-O0"
    "opencl/(last_thread|lifetime|openmp_(cpp|devices|waits))-O3" "mp_31/(printing|regrouping|stops)-O3"
    "opencl/meetings" "level-zero/ranges-O3" "compile-sm_90-32/spins-O3")

# Only `make test-all` and `make pack` build these programs, and all their runs are slow tests. Each
# is the unoptimized twin of a program that `make test` runs, or takes long to compile.
set(LONG_BUILDS "/programs/(library_cpp|openmp_(classes|closures|cpp)|random_constructs(_cpp)?|stdpar_algorithms)-O0|/sycl_(partial_shuffles|small_extensions)-")

# Compiling ahead makes it a matter of timing which variant a launch runs, and compiles kernels twice.
# So only the tests of the process's life have it on.
set(COMPILED_AHEAD "/(children|last_thread|lifetime|plugins)-O3$|^driver/(allocations-all|constructors|forks)$|^vendors/several$")

function(add_ferry_test name)
  set(ahead off)
  if(name MATCHES "${COMPILED_AHEAD}")
    set(ahead on)
  endif()
  add_test(NAME ${name} COMMAND ${ARGN})
  set_tests_properties(
    ${name} PROPERTIES TIMEOUT 240 SKIP_RETURN_CODE 77 ENVIRONMENT
    "FERRY_VERIFY_IR=1;FERRY_COMPILE_AHEAD=${ahead};FERRY_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/cache;PATH=${PROJECT_BINARY_DIR}/bin:${LLVM_BIN}:$ENV{PATH};${SANITIZER_SETTINGS}")
  foreach(pattern ${LONG_RUNS})
    if(name MATCHES "^${pattern}$" OR "${ARGN}" MATCHES "${LONG_BUILDS}")
      set_tests_properties(${name} PROPERTIES LABELS slow TIMEOUT 1200)
    endif()
  endforeach()
endfunction()

# These wait for `make test-all`.
function(add_slow_test name)
  add_ferry_test(${name} ${ARGN})
  set_tests_properties(${name} PROPERTIES LABELS slow TIMEOUT 1200)
endfunction()

# Runs a program on `check` with each of these sub-group widths.
function(add_checked_tests name program)
  foreach(width ${ARGN})
    add_ferry_test(check-${width}/${name} env FERRY_DEVICE=check FERRY_SUBGROUP_SIZE=${width} ${program})
  endforeach()
endfunction()

# Specializes each kernel at its first launch, and widens it to this width where it can.
function(add_eager_test adder width program)
  get_filename_component(name ${program} NAME)
  string(REGEX MATCH "musa|opencl" device "${ARGN}")
  cmake_language(CALL ${adder} eager-${device}${width}/${name} env FERRY_SPECIALIZE=eager FERRY_WIDTH=${width}
                 ${ARGN} ${program})
endfunction()

# The same checks must hold at every level of optimization. These few spend their time elsewhere.
set(one_level cache large_kernels scale plugins views)
file(GLOB sources CONFIGURE_DEPENDS behavior/*)
foreach(source ${sources})
  get_filename_component(name ${source} NAME_WE)
  foreach(level O0 O3)
    if(level STREQUAL O3 OR NOT name IN_LIST one_level)
      ferry_program(${PROGRAMS}/${name}-${level} ${source} ${TEST_FLAGS} -${level} -g -lm
                    -l:libatomic.a)
      add_ferry_test(behavior/${name}-${level} ${PROGRAMS}/${name}-${level})
    endif()
  endforeach()
  add_checked_tests(${name}-O3 ${PROGRAMS}/${name}-O3 32)
  if(NOT name IN_LIST one_level)
    add_checked_tests(${name}-O0 ${PROGRAMS}/${name}-O0 4)
  endif()
endforeach()
add_checked_tests(groups-O3 ${PROGRAMS}/groups-O3 1 24 128)
add_checked_tests(groups_mixed-O3 ${PROGRAMS}/groups_mixed-O3 1 64)
add_checked_tests(openmp_teams-O3 ${PROGRAMS}/openmp_teams-O3 1 24 128)
add_ferry_test(cpu-8/groups_mixed-O3 env FERRY_DEVICE=cpu FERRY_SUBGROUP_SIZE=8 ${PROGRAMS}/groups_mixed-O3)

# These take long to compile, so each has one level.
file(GLOB sources CONFIGURE_DEPENDS sycl/*.cpp)
set(unoptimized atomics_streams graphs groups images non_uniform small_extensions sub_devices types waits)
foreach(source ${sources})
  get_filename_component(name ${source} NAME_WE)
  set(level O2)
  if(name IN_LIST unoptimized)
    set(level O0)
  endif()
  set(program ${PROGRAMS}/sycl_${name}-${level})
  ferry_program(${program} ${source} -fsycl -Wall -Wextra -Werror -I${CMAKE_CURRENT_SOURCE_DIR} -${level})
  add_ferry_test(sycl/${name} ${program})
  add_checked_tests(sycl_${name} ${program} 32)
endforeach()
add_slow_test(sycl/headers ${CMAKE_CURRENT_SOURCE_DIR}/sycl/headers.sh)

# CUDA's device code is the same at every level.
file(GLOB sources CONFIGURE_DEPENDS cuda/*.cu cuda/*.hip)
foreach(source ${sources})
  get_filename_component(name ${source} NAME_WE)
  set(program ${PROGRAMS}/cuda_${name}-O1)
  ferry_program(${program} ${source} -Wall -Wextra -Werror -I${CMAKE_CURRENT_SOURCE_DIR} -O1)
  add_ferry_test(cuda/${name} ${program})
  add_checked_tests(cuda_${name} ${program} 32)
endforeach()

# The device functions and the libraries. With 64 lanes, each sub-group holds two warps.
add_custom_command(OUTPUT random_ptx.cu COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/random/ptx.py 1 5 random_ptx.cu
                   DEPENDS random/ptx.py VERBATIM)
file(GLOB sources CONFIGURE_DEPENDS cuda/device/*.cu cuda/device/*.hip cuda/libraries/*.cu cuda/libraries/*.hip)
foreach(source ${sources} ${CMAKE_CURRENT_BINARY_DIR}/random_ptx.cu)
  get_filename_component(name ${source} NAME_WE)
  ferry_program(${PROGRAMS}/cuda_${name}-O0 ${source} -Wall -Wextra -Werror -O0)
  add_ferry_test(cuda/${name} ${PROGRAMS}/cuda_${name}-O0)
endforeach()
add_checked_tests(cuda_blas ${PROGRAMS}/cuda_blas-O0 32)
add_checked_tests(cuda_threads ${PROGRAMS}/cuda_threads-O0 32 64)
foreach(name cccl intrinsics narrow ptx reals)
  add_slow_test(cuda/${name} ${CMAKE_CURRENT_SOURCE_DIR}/cuda/long/run.sh ${name})
endforeach()
add_slow_test(cpu-64/cuda_threads env FERRY_DEVICE=cpu FERRY_SUBGROUP_SIZE=64 ${PROGRAMS}/cuda_threads-O0)
add_slow_test(cpu-128/sycl_partial_shuffles env FERRY_DEVICE=cpu FERRY_SUBGROUP_SIZE=128 ${PROGRAMS}/sycl_partial_shuffles-O2)

foreach(level O0 O3)
  set(program ${CMAKE_CURRENT_BINARY_DIR}/checker/reports-${level})
  ferry_program(${program} ${CMAKE_CURRENT_SOURCE_DIR}/checker/reports.c ${TEST_FLAGS} -${level} -g
                -Wno-unused-parameter)
  add_ferry_test(checker/reports-${level} ${program})
endforeach()
set(program ${CMAKE_CURRENT_BINARY_DIR}/checker/applications)
ferry_program(${program} ${CMAKE_CURRENT_SOURCE_DIR}/checker/applications.c ${TEST_FLAGS} -O2 -g)
add_ferry_test(checker/applications ${program})

foreach(step 1 2)
  ferry_program(${PROGRAMS}/plugin${step}.so ${CMAKE_CURRENT_SOURCE_DIR}/plugin.c ${TEST_FLAGS} -O2
                -fPIC -shared -DSTEP=${step})
endforeach()

# A program of `count` random cases, from the first seed on. With `_cpp` after the script's name, it
# is in C++.
function(add_random_test name level first count)
  string(REGEX REPLACE _cpp$ "" script ${name})
  set(source ${CMAKE_CURRENT_BINARY_DIR}/random_${name}-${level}.c)
  if(NOT script STREQUAL name)
    string(APPEND source pp)
  endif()
  add_custom_command(
    OUTPUT ${source}
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/random/${script}.py ${first} ${count} ${source}
    DEPENDS random/${script}.py random/captures.py
    VERBATIM)
  ferry_program(${PROGRAMS}/random_${name}-${level} ${source} ${TEST_FLAGS} -${level} -w -lm)
  add_ferry_test(random/${name}-${level} ${PROGRAMS}/random_${name}-${level})
  add_checked_tests(random_${name}-${level} ${PROGRAMS}/random_${name}-${level} ${ARGN})
endfunction()

add_random_test(barriers O1 1 12 8)
add_random_test(lanes O2 1 16 8)
add_random_test(regions O2 1 16 8)
add_random_test(nests O2 1 12 8)
add_random_test(triangles O2 1 12)
add_random_test(chains O2 1 24 8)
add_random_test(constructs O0 1 16 8)
add_random_test(constructs O2 17 16 8)
add_random_test(constructs_cpp O0 1 10 8)
add_random_test(constructs_cpp O2 11 10 8)
add_random_test(extents O2 1 12)
add_random_test(integers O0 1 6 4)
add_random_test(integers O2 7 18 4)
add_random_test(steady O0 1 4)
add_random_test(steady O2 5 8)
add_random_test(tangles O0 1 12 128)
add_random_test(tangles O2 13 12 32)
add_slow_test(random/hierarchy ${CMAKE_CURRENT_SOURCE_DIR}/random/hierarchy.sh 1 32)

# Only `cpu` and `check` have all the widths of sub-group that these kernels require.
function(add_lockstep_test adder first count)
  set(program ${CMAKE_CURRENT_BINARY_DIR}/lockstep_${first})
  add_custom_command(
    OUTPUT ${program}.c
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/random/lockstep.py ${first} ${count} ${program}.c
    DEPENDS random/lockstep.py
    VERBATIM)
  ferry_program(${program} ${program}.c ${TEST_FLAGS} -O1 -w)
  foreach(device cpu check)
    cmake_language(CALL ${adder} random/lockstep_${first}-${device} env FERRY_DEVICE=${device} ${program})
  endforeach()
endfunction()

add_lockstep_test(add_ferry_test 1 12)
add_lockstep_test(add_slow_test 13 60)

add_ferry_test(random/two_passes ${CMAKE_CURRENT_SOURCE_DIR}/random/two_passes.sh 100 2)
add_slow_test(random/two_passes-many ${CMAKE_CURRENT_SOURCE_DIR}/random/two_passes.sh 200 24)
add_slow_test(random/two_passes-captures ${CMAKE_CURRENT_SOURCE_DIR}/random/two_passes.sh 1 24)

# `cache` and `scale` count compiles, and the others have settings of their own.
get_property(programs DIRECTORY PROPERTY FERRY_PROGRAMS)
list(FILTER programs INCLUDE REGEX "/programs/.*-O.$")
list(FILTER programs EXCLUDE REGEX "/(cache|scale|specializing|undefined|views|random_(extents|steady))-")
# The quick ones: each takes a few seconds at most.
set(often_specialized "arguments|barriers|chunks|data|errors|kernels_cpp|lanes|local_memory|math|random_lanes|ranges|recursion")
string(APPEND often_specialized "|spins|openmp_(chains|cpp|maps|pointers|shared|tasks|teams)")
foreach(program ${programs})
  if(program MATCHES "/((${often_specialized})-O[123]|sycl_(groups|kernels|non_uniform|tasks|types)-O.)$")
    add_eager_test(add_ferry_test 8 ${program})
  else()
    add_eager_test(add_slow_test 8 ${program})
  endif()
  # With an empty cache, these run guesses as they come, and a stand-in wherever there may be one.
  get_filename_component(name ${program} NAME)
  add_slow_test(ahead/${name} ${CMAKE_CURRENT_SOURCE_DIR}/uncached.sh FERRY_COMPILE_AHEAD=on ${program})
  set(stand_ins ${CMAKE_CURRENT_SOURCE_DIR}/uncached.sh FERRY_COMPILE_AHEAD=eager ${program})
  if(name MATCHES "^(ranges|openmp_teams)-O3$")
    add_ferry_test(stand-ins/${name} ${stand_ins})
  else()
    add_slow_test(stand-ins/${name} ${stand_ins})
  endif()
endforeach()
foreach(width 1 2 32)
  add_eager_test(add_slow_test ${width} ${PROGRAMS}/random_lanes-O2)
endforeach()
# Every candidate gets a trial.
add_slow_test(tuned/random_lanes-O2 env FERRY_SPECIALIZE=wait ${PROGRAMS}/random_lanes-O2 60)
# Sub-groups as vectors.
add_eager_test(add_ferry_test 16 ${PROGRAMS}/groups_mixed-O3 FERRY_DEVICE=cpu FERRY_SUBGROUP_SIZE=16)
foreach(name groups-O3 random_tangles-O2 sycl_groups-O0 sycl_non_uniform-O0)
  add_eager_test(add_slow_test 16 ${PROGRAMS}/${name} FERRY_DEVICE=cpu FERRY_SUBGROUP_SIZE=16)
endforeach()

ferry_program(${PROGRAMS}/stdpar_reach-O2 ${CMAKE_CURRENT_SOURCE_DIR}/stdpar/reach.cpp -stdpar -Wall -Wextra -Werror
              -I${CMAKE_CURRENT_SOURCE_DIR} -O2)
add_ferry_test(stdpar/reach ${PROGRAMS}/stdpar_reach-O2)
add_checked_tests(stdpar_reach ${PROGRAMS}/stdpar_reach-O2 32)

ferry_program(${PROGRAMS}/stdpar_fork-O0 ${CMAKE_CURRENT_SOURCE_DIR}/stdpar/fork.c -stdpar ${TEST_FLAGS} -O0)
add_ferry_test(stdpar/fork ${PROGRAMS}/stdpar_fork-O0)
add_ferry_test(cuda/stdpar_fork env TEST_DRIVER_WITHHOLDS=1 ${CMAKE_CURRENT_SOURCE_DIR}/vendors/on.sh cuda sm_80
               ${PROGRAMS}/stdpar_fork-O0)

ferry_program(${PROGRAMS}/stdpar_first_call-O0 ${CMAKE_CURRENT_SOURCE_DIR}/stdpar/first_call.cpp -stdpar -std=c++20 -O0)
add_ferry_test(stdpar/first_call ${PROGRAMS}/stdpar_first_call-O0)

ferry_program(${PROGRAMS}/stdpar_algorithms-O0 ${CMAKE_CURRENT_SOURCE_DIR}/stdpar/algorithms.cpp -stdpar -std=c++20
              -Wall -Wextra -Werror -I${CMAKE_CURRENT_SOURCE_DIR} -O0)
add_slow_test(stdpar/algorithms ${PROGRAMS}/stdpar_algorithms-O0)
add_slow_test(stdpar/driver ${CMAKE_CURRENT_SOURCE_DIR}/stdpar/driver.sh)
foreach(width 32 64)
  add_slow_test(check-${width}/stdpar_algorithms env FERRY_DEVICE=check FERRY_SUBGROUP_SIZE=${width}
                ${PROGRAMS}/stdpar_algorithms-O0)
endforeach()

get_property(quick_programs DIRECTORY PROPERTY FERRY_PROGRAMS)
set(slow_programs ${quick_programs})
list(FILTER quick_programs EXCLUDE REGEX "${LONG_BUILDS}")
list(FILTER slow_programs INCLUDE REGEX "${LONG_BUILDS}")
add_custom_target(test_programs DEPENDS ${quick_programs})
add_custom_target(slow_programs DEPENDS ${slow_programs})

add_subdirectory(aarch64)
add_subdirectory(fortran)
add_subdirectory(matrices)
add_subdirectory(vendors)
add_subdirectory(fuzz)

file(GLOB scripts CONFIGURE_DEPENDS driver/*.sh)
list(FILTER scripts EXCLUDE REGEX common.sh$)
foreach(script ${scripts})
  get_filename_component(name ${script} NAME_WE)
  add_ferry_test(driver/${name} ${script})
endforeach()

add_slow_test(driver/allocations-all ${CMAKE_CURRENT_SOURCE_DIR}/driver/allocations.sh all)
add_slow_test(driver/cuda-all ${CMAKE_CURRENT_SOURCE_DIR}/driver/cuda.sh all)
add_slow_test(driver/device_pass-programs ${CMAKE_CURRENT_SOURCE_DIR}/driver/device_pass.sh programs)
add_slow_test(driver/diagnostics-large ${CMAKE_CURRENT_SOURCE_DIR}/driver/diagnostics.sh large)
add_slow_test(driver/imports-all ${CMAKE_CURRENT_SOURCE_DIR}/driver/imports.sh all)
add_slow_test(driver/install-packages ${CMAKE_CURRENT_SOURCE_DIR}/driver/install.sh packages)
add_slow_test(driver/install-clone ${CMAKE_CURRENT_SOURCE_DIR}/driver/install.sh clone)
add_slow_test(driver/manual-all ${CMAKE_CURRENT_SOURCE_DIR}/driver/manual.sh all)
add_ferry_test(explore ${CMAKE_CURRENT_SOURCE_DIR}/explore/explorer.py)
add_slow_test(explore-all ${CMAKE_CURRENT_SOURCE_DIR}/explore/explorer.py slow)

file(GLOB sources CONFIGURE_DEPENDS lowering/*.c lowering/*.cpp lowering/*.cu)
foreach(source ${sources})
  get_filename_component(name ${source} NAME_WE)
  add_ferry_test(lowering/${name} ${CMAKE_CURRENT_SOURCE_DIR}/lowering/run.sh ${source})
endforeach()

file(GLOB sources CONFIGURE_DEPENDS passes/*.ll)
foreach(source ${sources})
  get_filename_component(name ${source} NAME_WLE)
  add_ferry_test(passes/${name} ${CMAKE_CURRENT_SOURCE_DIR}/passes/run.sh ${source})
endforeach()
add_ferry_test(passes/coverage ${CMAKE_CURRENT_SOURCE_DIR}/passes/coverage.sh ${CMAKE_CURRENT_SOURCE_DIR}/passes)

# Unit tests compile the code that they test again, with sanitizers.
if(FERRY_SANITIZE)
  return()
endif()
set(SOURCE ${PROJECT_SOURCE_DIR}/src)
file(GLOB folders CONFIGURE_DEPENDS ${SOURCE}/format/*.c ${SOURCE}/frontend/openmp/rewrites/*.c)
add_library(sanitized STATIC EXCLUDE_FROM_ALL ${folders} ${SOURCE}/support/bytes.c
                             ${SOURCE}/support/cpu_quota.c ${SOURCE}/support/tool.c ${SOURCE}/support/words.c
                             ${SOURCE}/runtime/core/printf_format.c ${SOURCE}/compiler/ir/text.c
                             ${SOURCE}/frontend/sycl/attributes.c ${SOURCE}/frontend/clang/tokens.c
                             ${SOURCE}/frontend/cuda/corrections.c ${SOURCE}/frontend/cuda/spelling.c ${SOURCE}/compiler/ptx/parse.c
                             ${SOURCE}/runtime/api/sycl/selector.c ${SOURCE}/runtime/devices/check/suppressions.c
                             ${SOURCE}/runtime/compile/autotune/payoff.c ${SOURCE}/runtime/compile/autotune/ranking.c)
target_include_directories(sanitized PUBLIC ${SOURCE} ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(sanitized PUBLIC _GNU_SOURCE)
target_compile_options(sanitized PUBLIC -O1 -g ${FERRY_WARNINGS} -fsanitize=address,undefined
                                        -fno-sanitize-recover=all)
target_link_options(sanitized PUBLIC -fsanitize=address,undefined)
foreach(name attributes console cpu_quota formats ir_text launch_policy ptx_text ranking rewrites selector spelling suppressions targets words)
  add_executable(unit_${name} EXCLUDE_FROM_ALL unit/${name}.c)
  target_link_libraries(unit_${name} PRIVATE sanitized common cmocka)
  add_dependencies(test_programs unit_${name})
  add_ferry_test(unit/${name} unit_${name})
endforeach()

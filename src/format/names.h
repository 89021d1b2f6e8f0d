// The table of names that Ferry's parts share: the public headers, the front ends, the compiler,
// the device library and libferry. A name that only one file uses is built there from a prefix.
//
// The start of a macro's name says who defines the symbol, and tests/driver/names.sh checks that.
// What front ends or the public headers put into objects is part of the unit format.
#ifndef FERRY_FORMAT_NAMES_H
#define FERRY_FORMAT_NAMES_H

#define PUBLIC_PREFIX "ferry_"        // of what the public headers declare
#define INTERNAL_PREFIX "__ferry_"    // of what only the compiler and the device library call
#define GENERATED_PREFIX "ferry."     // of annotations, and of symbols that no source can name
#define KERNEL_PREFIX "ferry.kernel." // followed by the kernel's number in its unit
#define SCOPE_SUFFIX ".ferry_scope_"  // of another program's symbols; its scope number follows
#define HOOK_PREFIX "__ferry_hook_"
#define ABSENT_PREFIX "__absent_"     // of what a target lacks; a call that is left is an error
#define FAST_PREFIX "__ferry_fast_"   // of the approximations in device/libc/fast_math.c
#define OWN_PREFIX "__own_"           // of the functions in device/math
#define NATIVE_PREFIX "ferry_native_" // of the functions behind sycl::native
#define STAND_IN_PREFIX "ferry_libm_" // of maths calls that LLVM must not recognize
#define LATE_RSQRT GENERATED_PREFIX "rsqrtf" // a pure function until the CPU's code is final
#define LOCKED_PREFIX "__locked_atomic_"     // of the atomics that are too wide for an instruction
#define UNSUPPORTED_PREFIX "__unsupported_omp_"       // followed by the clause or directive
#define VECTOR_REDUCE_PREFIX "__ferry_vector_reduce_" // followed by an operation, as LLVM names it

// include/cuda/detail/library.h describes the functions that start with these.
#define WARP_PREFIX "ferry_warp_"
#define OPERATION_PREFIX "ferry_op_"
#define APPROXIMATE_PREFIX "ferry_op_approximate_" // these get the fast level of maths
#define BARRIER_OPERATION_PREFIX "ferry_op_barrier_"

// Followed by x, y or z, these name the functions that give a work-item's coordinates on the CPU.
#define LOCAL_ID_PREFIX "__ferry_local_id_"
#define GROUP_ID_PREFIX "__ferry_group_id_"
#define LOCAL_SIZE_PREFIX "__ferry_local_size_"

// ELF sections of objects and binaries, and the symbols of an image.
#define UNIT_SECTION ".ferry.units"
#define AOT_SECTION ".ferry.images"
#define MANAGED_SECTION ".ferry.managed"      // marks a __managed__ variable for the front end
#define VARIABLE_TABLE "ferry_variables"      // the loader fills it with their addresses
#define CHECK_DESCRIPTION "ferry_description" // the check_description of an image

// String attributes of functions.
#define ATTRIBUTE_PREFIX "ferry-"
#define KERNEL_NAME_ATTRIBUTE "ferry-kernel"    // how messages name the kernel
#define KERNEL_SYMBOL_ATTRIBUTE "ferry-symbol"  // how profilers name it
#define KERNEL_LINES_ATTRIBUTE "ferry-lines"    // its file was built with -g
#define REFUSAL_ATTRIBUTE "ferry-refusal"       // why no device can run the kernel
#define KERNEL_GRID_ATTRIBUTE "ferry-grid"      // its launches count groups, so none is partial
#define KERNEL_RESIDENT_ATTRIBUTE "ferry-fits"  // how many groups must fit on a compute unit
#define KERNEL_CLAMPS_ATTRIBUTE "ferry-clamps"  // its shifts and conversions clamp on every device
#define LEVEL_ATTRIBUTE "ferry-math"            // the -fferry-math of a function or a call
#define POINTER_NAME_ATTRIBUTE "ferry-pointer"  // what a function's id is made from
#define OUTLINED_ATTRIBUTE "ferry-outlined"     // a construct's body, never called in a loop
#define ARTIFICIAL_ATTRIBUTE "ferry-artificial" // the source has no such function
#define VARIANT_ATTRIBUTE "ferry-variant"       // the host may run another, by `declare variant`
#define LIBRARY_ATTRIBUTE "ferry-library"       // the function comes from the device library

// Linking joins these arrays. Their "llvm." prefix keeps passes from taking them for variables.
#define POINTER_LISTS "llvm.ferry."
#define POINTED_FUNCTIONS "llvm.ferry.pointed" // the functions whose address is taken
#define HOST_SYMBOLS "llvm.ferry.host" // functions and virtual tables that the host may point to

// The fields of an entry of HOST_SYMBOLS: the device's symbol, its size if it is a virtual table,
// and a device variable that holds the host's address.
enum { HOST_SYMBOL_OWN, HOST_SYMBOL_BYTES, HOST_SYMBOL_ADDRESS };

// Markers: nothing defines them, and a front end or a pass replaces their calls.
#define MARK_FRESH_LOCAL "ferry_fresh_local_"  // each call stands for a variable in local memory
#define MARK_SCOPED "ferry.scoped"             // gives a scope to the atomics on its result
#define MARK_DEVICE_TABLE "ferry.device_table" // maps a virtual table's address to the device's
#define MARK_ABSENT_CLOCK "__absent_clock"
#define MARK_EXIT "ferry.exit" // ends the work-item

// CUDA's headers define templates of these names, whose accesses a target may treat specially.
#define MARK_READ_ONLY "ferry_read_only_"
#define MARK_MAY_FLUSH "ferry_may_flush_"

// A `target update` of a variable with this prefix stands for an update of an array section. The
// variable holds the section's dimensions as libferry takes them, with the address of the first
// element in place of an offset.
#define MARK_ARRAY_SECTION "__ferry_section_"

// include/sycl/detail/hierarchy.hpp explains these markers.
#define HIERARCHY_PREFIX "ferry_hierarchy_"
#define MARK_IS_PARALLEL "ferry_hierarchy_is_parallel_"
#define MARK_BEGIN_ITEMS "ferry_hierarchy_begin_items_"
#define MARK_END_ITEMS "ferry_hierarchy_end_items_"
#define MARK_RESERVE_PRIVATE "ferry_hierarchy_reserve_"
#define MARK_OWN_PRIVATE "ferry_hierarchy_own_memory_"

// The device library defines these.
#define LIB_GLOBAL_ID "ferry_global_id"
#define LIB_GLOBAL_SIZE "ferry_global_size"
#define LIB_LOCAL_ID "ferry_local_id"
#define LIB_LOCAL_SIZE "ferry_local_size"
#define LIB_GROUP_ID "ferry_group_id"
#define LIB_GROUP_COUNT "ferry_group_count"
#define LIB_WORK_GROUP_BARRIER "ferry_barrier"
#define LIB_LOCAL_MEMORY "ferry_local_memory"
#define LIB_GET_LANE_COUNT "ferry_lane_count"
#define LIB_REQUIRE_SUBGROUP_SIZE "ferry_require_subgroup_size"
#define LIB_ATOMIC_FENCE "ferry_atomic_fence"
#define LIB_PRINT_PIECE "ferry_print_piece_"
#define LIB_SPACES_OF "ferry_spaces_of_"
#define LIB_IS_HIERARCHICAL "ferry_is_hierarchical_"
#define LIB_WORK_GROUP "ferry_work_group_"
#define LIB_SUB_GROUP "ferry_sub_group_"
#define LIB_FIXED_SIZE_GROUP "ferry_fixed_size_group_"
#define LIB_GROUP_BARRIER "ferry_group_barrier_"
#define LIB_MOVE "ferry_move_"
#define LIB_COMBINE "ferry_combine_"
#define LIB_JOINT "ferry_joint_"
#define LIB_MEMBER_ID "ferry_member_id_"
#define LIB_TANGLE_GROUP "ferry_tangle_group_"
#define LIB_ATOMIC_FENCE "ferry_atomic_fence"
#define LIB_RUN_GROUPS "ferry_run_groups"
#define LIB_BARRIER "__ferry_barrier"
#define LIB_SYNC_LANES "__ferry_sync_lanes"
#define LIB_STEP "__ferry_step"
#define LIB_DESCEND "__ferry_descend"
#define LIB_SPIN "__ferry_spin"
#define LIB_GROUP_FENCE "__ferry_group_fence"
#define LIB_SYSTEM_FENCE "__ferry_system_fence"
#define LIB_LAUNCH_LOCAL_MEMORY "__ferry_launch_local_memory"
#define LIB_IN_RANGE "__ferry_in_range"
#define LIB_FINISH_UNLOCK "__ferry_finish_unlock"
#define LIB_START_MEETINGS "__ferry_start_meetings"
#define LIB_CHECK_MEETING "__ferry_check_meeting"
#define LIB_TANGLE_ENTER "__ferry_tangle_enter"
#define LIB_TANGLE_SELECT "__ferry_tangle_select"
#define LIB_TANGLE_ANY "__ferry_tangle_any"
#define LIB_TANGLE_MASK "__ferry_tangle_mask"
#define LIB_TANGLE_NARROW "__ferry_tangle_narrow"
#define LIB_TANGLE_LEAVE "__ferry_tangle_leave"
#define LIB_STOP "__ferry_stop"
#define LIB_BAD_CALL "__ferry_bad_call"
#define LIB_WRITE_STOP "ferry_write_stop"
#define LIB_WRITE_RECORD "ferry_write_record"
#define LIB_HEAP_ALLOCATE "ferry_heap_allocate"
#define LIB_HEAP_RELEASE "ferry_heap_release"
#define LIB_TEAM_EXISTS "__ferry_team_exists"

// The device library and passes call these, and the compiler replaces the calls or defines them.
#define BUILTIN_HEADER "__ferry_header"
#define BUILTIN_ITEM "__ferry_item"
#define BUILTIN_ITEM_STATE "__ferry_item_state"
#define BUILTIN_ITEM_IN_THREAD "__ferry_item_in_thread"
#define BUILTIN_ROW_IN_THREAD "__ferry_row_in_thread"
#define BUILTIN_LOCAL_BASE "__ferry_local_base"
#define BUILTIN_DYNAMIC_SHARED "__ferry_dynamic_shared"
#define BUILTIN_EXCHANGE "__ferry_exchange"
#define BUILTIN_SITE "__ferry_site"
#define BUILTIN_SPACES_OF "__ferry_spaces_of"
#define BUILTIN_IS_HIERARCHICAL "__ferry_is_hierarchical"
#define BUILTIN_VECTOR_BALLOT "__ferry_vector_ballot"
#define BUILTIN_VECTOR_SHUFFLE "__ferry_vector_shuffle"
#define BUILTIN_RUN_GROUP "ferry_run_group"
#define BUILTIN_MAX_NEIGHBORS "ferry_max_neighbors"

// The device library reads these constants, and the compiler defines them for each image.
#define CONSTANT_KERNEL_NAME "__ferry_kernel_name"
#define CONSTANT_KNOWN_GROUP "__ferry_known_group"
#define CONSTANT_GROUP_LIMIT "__ferry_group_limit"
#define CONSTANT_MOST_GROUPS "__ferry_most_groups"
#define CONSTANT_WHOLE_GROUPS "__ferry_whole_groups"
#define CONSTANT_ITEMS_PER_THREAD "__ferry_items_per_thread"
#define CONSTANT_ROWS_PER_THREAD "__ferry_rows_per_thread"
#define CONSTANT_REGROUPED "__ferry_regrouped"
#define CONSTANT_PROCESSOR "__ferry_processor"
#define CONSTANT_LANE_COUNT "__ferry_lane_count"
#define CONSTANT_VECTOR_LANES "__ferry_vector_lanes"
#define CONSTANT_HEAP_IS_HOOKED "__ferry_heap_is_hooked"
#define CONSTANT_CAPABILITY "__ferry_capability"
#define CONSTANT_IS_PAIRED "__ferry_is_paired"
#define CONSTANT_ISA_VERSION "__ferry_isa_version"
#define CONSTANT_CLOCK_KILOHERTZ "__ferry_clock_kilohertz"
#define CONSTANT_IS_FLAT "__ferry_is_flat"
#define CONSTANT_FASTEST_DIMENSION "__ferry_fastest_dimension"

// Images for the host's processor call these, and libferry's loader binds them.
#define HOOK_YIELD "__ferry_hook_yield"
#define HOOK_NANOSECONDS "__ferry_hook_nanoseconds"
#define HOOK_ALLOCATE "__ferry_hook_allocate"
#define HOOK_RELEASE "__ferry_hook_release"
#define HOOK_RESERVE "__ferry_hook_reserve"
#define HOOK_PUT "__ferry_hook_put"
#define HOOK_CHECK_READ "__ferry_check_read"
#define HOOK_CHECK_WRITE "__ferry_check_write"
#define HOOK_CHECK_COPY "__ferry_check_copy"
#define HOOK_CHECK_FILL "__ferry_check_fill"
#define HOOK_CHECK_ATOMIC "__ferry_check_atomic"
#define HOOK_CHECK_ATOMIC_END "__ferry_check_atomic_end"
#define HOOK_CHECK_EXCHANGE "__ferry_check_exchange"
#define HOOK_CHECK_POLL "__ferry_check_poll"
#define HOOK_CHECK_FENCE "__ferry_check_fence"
#define HOOK_CHECK_OVERRUN "__ferry_check_overrun"
#define HOOK_CHECK_PRIVATE "__ferry_check_private"

// libferry exports these to the host code that the front ends generate.
#define RUNTIME_REGISTER "ferry_register_"
#define RUNTIME_REGISTER_IMPORTER "ferry_register_importer_"
#define RUNTIME_UNREGISTER "ferry_unregister_"
#define RUNTIME_REGISTER_CLOSURES "ferry_register_closures_"
#define RUNTIME_UNREGISTER_CLOSURES "ferry_unregister_closures_"
#define RUNTIME_REGISTER_CUDA "ferry_register_cuda_"
#define RUNTIME_UNREGISTER_CUDA "ferry_unregister_cuda_"
#define RUNTIME_CUDA_LAUNCH "ferry_cuda_launch_"
#define RUNTIME_CUDA_MANAGED "ferry_cuda_managed_"
#define RUNTIME_ARGUMENTS "ferry_arguments_"
#define RUNTIME_SUBMIT "ferry_submit_"
#define RUNTIME_DEVICE_ONLY "ferry_device_only_"
#define RUNTIME_SECTION "ferry_section_"
#define RUNTIME_KEEP_VALUE "ferry_keep_value_"
#define RUNTIME_START_REGION "ferry_start_region_"
#define RUNTIME_START_UPDATE "ferry_start_update_"
#define RUNTIME_FINISH_REGIONS "ferry_finish_regions_"
#define RUNTIME_SETTLE_MEMORY "ferry_settle_memory_"
#define RUNTIME_HEAP_ALLOCATE "ferry_heap_allocate_"
#define RUNTIME_HEAP_NEW "ferry_heap_new_"
#define RUNTIME_HEAP_INSTALL "ferry_heap_install_"
#define RUNTIME_HEAP_CALLOC "ferry_heap_calloc_"
#define RUNTIME_HEAP_REALLOC "ferry_heap_realloc_"
#define RUNTIME_HEAP_POSIX_MEMALIGN "ferry_heap_posix_memalign_"
#define RUNTIME_STDPAR_WAIT "ferry_stdpar_wait_"

// OpenMP's markers, which openmp_markers.h describes. A loop marker's name ends in a type.
#define OMP_PREFIX "__ferry_omp_"
#define OMP_HINT_PREFIX "__ferry_omp_hint_"
#define OMP_STATIC_PREFIX "__ferry_omp_static_"
#define OMP_REDUCE_PREFIX "__ferry_omp_reduce_"
#define MARK_OMP_PARALLEL "__ferry_omp_parallel"
#define MARK_OMP_SHARED_VARIABLE "__ferry_omp_shared_variable"
#define MARK_OMP_COPYPRIVATE "__ferry_omp_copyprivate"
#define MARK_OMP_NEST "__ferry_omp_nest"
#define MARK_OMP_NEST_INDEX "__ferry_omp_nest_index"
#define MARK_OMP_NEST_NEXT "__ferry_omp_nest_next"
#define MARK_OMP_KERNEL "__ferry_omp_hint_kernel"
#define MARK_OMP_SECTIONS "__ferry_omp_hint_sections"
#define MARK_OMP_DOACROSS "__ferry_omp_hint_doacross"
#define MARK_OMP_LOOP_END "__ferry_omp_hint_loop_end"
#define MARK_OMP_LOOP_STEP "__ferry_omp_hint_loop_step"
#define MARK_OMP_LOOP_EXIT "__ferry_omp_hint_loop_exit"
#define LIB_OMP_BARRIER "__ferry_omp_barrier"
#define LIB_OMP_FLUSH "__ferry_omp_flush"
#define LIB_OMP_SINGLE "__ferry_omp_single"
#define LIB_OMP_MASKED "__ferry_omp_masked"
#define LIB_OMP_ERROR "__ferry_omp_error"
#define LIB_OMP_STATIC_DISTRIBUTE "__ferry_omp_static_distribute_"
#define LIB_OMP_STATIC_FOR "__ferry_omp_static_for_"
#define LIB_OMP_DYNAMIC_FOR "__ferry_omp_dynamic_for_"
#define LIB_OMP_NEXT_CHUNK "__ferry_omp_next_chunk_"
#define LIB_OMP_END_DISTRIBUTE "__ferry_omp_end_distribute"
#define LIB_OMP_ORDERED "__ferry_omp_ordered"
#define LIB_OMP_END_ITERATION "__ferry_omp_end_iteration"
#define LIB_OMP_SHUFFLE_I32 "__ferry_omp_shuffle_i32"
#define LIB_OMP_SHUFFLE_I64 "__ferry_omp_shuffle_i64"
#define LIB_OMP_REDUCE_THREADS "__ferry_omp_reduce_threads"
#define LIB_OMP_REDUCE_TEAMS "__ferry_omp_reduce_teams"
#define LIB_OMP_RUN_TASK "__ferry_omp_run_task"
#define LIB_OMP_TASKLOOP "__ferry_omp_taskloop"
#define LIB_OMP_INIT_ALLOCATOR "__ferry_omp_init_allocator"
#define LIB_OMP_DESTROY_ALLOCATOR "__ferry_omp_destroy_allocator"
#define LIB_OMP_ALLOCATE "__ferry_omp_allocate"
#define LIB_OMP_FREE "__ferry_omp_free"

// These are the interface between the OpenMP passes and device/openmp.
#define LIB_OMP_BEGIN_TEAM "__ferry_omp_begin_team"
#define LIB_OMP_ENTER_REGION "__ferry_omp_enter_region"
#define LIB_OMP_LEAVE_REGION "__ferry_omp_leave_region"
#define LIB_OMP_REGION_IS_PARTIAL "__ferry_omp_region_is_partial"
#define LIB_OMP_RESET_ORDER "__ferry_omp_reset_order"
#define LIB_OMP_IS_MAIN_THREAD "__ferry_omp_is_main_thread"
#define LIB_OMP_GIVES_COPY "__ferry_omp_gives_copy"
#define LIB_OMP_CHAIN_ALLOCATE "__ferry_omp_chain_allocate"
#define LIB_OMP_CHAIN_FREE "__ferry_omp_chain_free"
#define LIB_OMP_ENTER_COROUTINE "__ferry_omp_enter_coroutine"
#define LIB_OMP_NEXT_ROUND "__ferry_omp_next_round"
#define BUILTIN_OMP_SUSPEND "__ferry_omp_suspend"
#define BUILTIN_OMP_LOOP_BOUND "__ferry_omp_loop_bound"
#define CONSTANT_EXECUTION_MODE "__ferry_execution_mode"
#define CONSTANT_USUAL_THREADS "__ferry_usual_threads"
#define CONSTANT_LACKS_SHUFFLES "__ferry_lacks_shuffles"
#define CONSTANT_SERIAL_RECORD_BYTES "__ferry_serial_record_bytes"

// Fortran's front end calls these.
#define LIB_FORTRAN_ALLOCATE "__ferry_fortran_allocate"
#define LIB_FORTRAN_COMPLEX_POWER "__ferry_fortran_complex_power"
#define LIB_FORTRAN_BEGIN_OUTPUT "__ferry_fortran_begin_output"

#endif

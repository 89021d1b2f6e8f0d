! OpenMP's modules, which conda-forge's flang lacks. The routines and values are those of libomp.
module omp_lib_kinds
  use, intrinsic :: iso_c_binding, only: c_intptr_t
  implicit none
  private :: c_intptr_t
  integer, parameter :: omp_integer_kind = 4, omp_logical_kind = 4, omp_sched_kind = 4, &
    omp_proc_bind_kind = 4, omp_sync_hint_kind = 4, omp_lock_hint_kind = 4, &
    omp_pause_resource_kind = 4, omp_alloctrait_key_kind = 4
  integer, parameter :: omp_lock_kind = c_intptr_t, omp_nest_lock_kind = c_intptr_t, &
    omp_allocator_handle_kind = c_intptr_t, omp_memspace_handle_kind = c_intptr_t, &
    omp_alloctrait_val_kind = c_intptr_t, omp_depend_kind = c_intptr_t, &
    omp_event_handle_kind = c_intptr_t
  type omp_alloctrait
    integer(omp_alloctrait_key_kind) :: key
    integer(omp_alloctrait_val_kind) :: value
  end type
end module

#define SUBROUTINE(name, arguments) end; subroutine name arguments bind(c); import
#define FUNCTION(kind, name, arguments) end; function name arguments bind(c); import; kind :: name
#define QUERY(kind, name) FUNCTION(kind, name, ())
#define SETTER(kind, name, argument) SUBROUTINE(name, (argument)); kind, value :: argument
#define BY_VALUE(kind) kind, value ::
#define INT integer(4)
#define BOOL logical(4)
#define SIZE integer(c_size_t)
#define HANDLE integer(c_intptr_t)
#define ADDRESS type(c_ptr)

module omp_lib
  use omp_lib_kinds
  use, intrinsic :: iso_c_binding, only: c_intptr_t, c_ptr, c_size_t
  implicit none
  private :: c_intptr_t, c_ptr, c_size_t

  INT, parameter :: openmp_version = 201611
  INT, parameter :: omp_sched_static = 1, omp_sched_dynamic = 2, omp_sched_guided = 3, &
    omp_sched_auto = 4, omp_sched_monotonic = ibset(0, 31)
  INT, parameter :: omp_proc_bind_false = 0, omp_proc_bind_true = 1, omp_proc_bind_master = 2, &
    omp_proc_bind_close = 3, omp_proc_bind_spread = 4
  INT, parameter :: omp_sync_hint_none = 0, omp_sync_hint_uncontended = 1, &
    omp_sync_hint_contended = 2, omp_sync_hint_nonspeculative = 4, omp_sync_hint_speculative = 8
  INT, parameter :: omp_lock_hint_none = 0, omp_lock_hint_uncontended = 1, &
    omp_lock_hint_contended = 2, omp_lock_hint_nonspeculative = 4, omp_lock_hint_speculative = 8
  INT, parameter :: omp_pause_soft = 1, omp_pause_hard = 2
  INT, parameter :: omp_atk_sync_hint = 1, omp_atk_alignment = 2, omp_atk_access = 3, &
    omp_atk_pool_size = 4, omp_atk_fallback = 5, omp_atk_fb_data = 6, omp_atk_pinned = 7, &
    omp_atk_partition = 8
  HANDLE, parameter :: omp_atv_default = -1, omp_atv_false = 0, omp_atv_true = 1, &
    omp_atv_contended = 3, omp_atv_uncontended = 4, omp_atv_serialized = 5, omp_atv_private = 6, &
    omp_atv_thread = 8, omp_atv_pteam = 9, omp_atv_cgroup = 10, omp_atv_default_mem_fb = 11, &
    omp_atv_null_fb = 12, omp_atv_abort_fb = 13, omp_atv_allocator_fb = 14, &
    omp_atv_environment = 15, omp_atv_nearest = 16, omp_atv_blocked = 17, &
    omp_atv_interleaved = 18, omp_atv_all = 19
  HANDLE, parameter :: omp_null_allocator = 0, omp_default_mem_alloc = 1, &
    omp_large_cap_mem_alloc = 2, omp_const_mem_alloc = 3, omp_high_bw_mem_alloc = 4, &
    omp_low_lat_mem_alloc = 5, omp_cgroup_mem_alloc = 6, omp_pteam_mem_alloc = 7, &
    omp_thread_mem_alloc = 8
  HANDLE, parameter :: omp_default_mem_space = 99, omp_large_cap_mem_space = 1, &
    omp_const_mem_space = 2, omp_high_bw_mem_space = 3, omp_low_lat_mem_space = 4

  ! Each macro ends the interface before it.
  interface
    subroutine omp_display_env(verbose) bind(c); BY_VALUE(BOOL) verbose
    QUERY(real(8), omp_get_wtime)
    QUERY(real(8), omp_get_wtick)
    QUERY(BOOL, omp_in_parallel)
    QUERY(BOOL, omp_in_final)
    QUERY(BOOL, omp_in_explicit_task)
    QUERY(BOOL, omp_is_initial_device)
    QUERY(BOOL, omp_get_dynamic)
    QUERY(BOOL, omp_get_nested)
    QUERY(BOOL, omp_get_cancellation)
    QUERY(INT, omp_get_num_threads)
    QUERY(INT, omp_get_max_threads)
    QUERY(INT, omp_get_thread_num)
    QUERY(INT, omp_get_thread_limit)
    QUERY(INT, omp_get_num_procs)
    QUERY(INT, omp_get_level)
    QUERY(INT, omp_get_active_level)
    QUERY(INT, omp_get_max_active_levels)
    QUERY(INT, omp_get_supported_active_levels)
    QUERY(INT, omp_get_max_task_priority)
    QUERY(INT, omp_get_proc_bind)
    QUERY(INT, omp_get_num_places)
    QUERY(INT, omp_get_place_num)
    QUERY(INT, omp_get_partition_num_places)
    QUERY(INT, omp_get_num_teams)
    QUERY(INT, omp_get_max_teams)
    QUERY(INT, omp_get_team_num)
    QUERY(INT, omp_get_teams_thread_limit)
    QUERY(INT, omp_get_num_devices)
    QUERY(INT, omp_get_device_num)
    QUERY(INT, omp_get_default_device)
    QUERY(INT, omp_get_initial_device)
    QUERY(HANDLE, omp_get_default_allocator)
    SETTER(BOOL, omp_set_dynamic, dynamic_threads)
    SETTER(BOOL, omp_set_nested, nested)
    SETTER(INT, omp_set_num_threads, num_threads)
    SETTER(INT, omp_set_max_active_levels, max_levels)
    SETTER(INT, omp_set_num_teams, num_teams)
    SETTER(INT, omp_set_teams_thread_limit, thread_limit)
    SETTER(INT, omp_set_default_device, device_num)
    SETTER(HANDLE, omp_set_default_allocator, allocator)
    SETTER(HANDLE, omp_destroy_allocator, allocator)
    SETTER(HANDLE, omp_fulfill_event, event)
    FUNCTION(INT, omp_get_ancestor_thread_num, (level)); BY_VALUE(INT) level
    FUNCTION(INT, omp_get_team_size, (level)); BY_VALUE(INT) level
    FUNCTION(INT, omp_get_place_num_procs, (place_num)); BY_VALUE(INT) place_num
    SUBROUTINE(omp_get_place_proc_ids, (place_num, ids)); BY_VALUE(INT) place_num; INT :: ids(*)
    SUBROUTINE(omp_get_partition_place_nums, (place_nums)); INT :: place_nums(*)
    SUBROUTINE(omp_set_schedule, (kind, chunk_size)); BY_VALUE(INT) kind, chunk_size
    SUBROUTINE(omp_get_schedule, (kind, chunk_size)); INT :: kind, chunk_size
    FUNCTION(INT, omp_pause_resource, (kind, device_num)); BY_VALUE(INT) kind, device_num
    FUNCTION(INT, omp_pause_resource_all, (kind)); BY_VALUE(INT) kind

    SUBROUTINE(omp_init_lock, (svar)); HANDLE :: svar
    SUBROUTINE(omp_init_lock_with_hint, (svar, hint)); HANDLE :: svar; BY_VALUE(INT) hint
    SUBROUTINE(omp_set_lock, (svar)); HANDLE :: svar
    FUNCTION(BOOL, omp_test_lock, (svar)); HANDLE :: svar
    SUBROUTINE(omp_unset_lock, (svar)); HANDLE :: svar
    SUBROUTINE(omp_destroy_lock, (svar)); HANDLE :: svar
    SUBROUTINE(omp_init_nest_lock, (nvar)); HANDLE :: nvar
    SUBROUTINE(omp_init_nest_lock_with_hint, (nvar, hint)); HANDLE :: nvar; BY_VALUE(INT) hint
    SUBROUTINE(omp_set_nest_lock, (nvar)); HANDLE :: nvar
    FUNCTION(INT, omp_test_nest_lock, (nvar)); HANDLE :: nvar
    SUBROUTINE(omp_unset_nest_lock, (nvar)); HANDLE :: nvar
    SUBROUTINE(omp_destroy_nest_lock, (nvar)); HANDLE :: nvar

    FUNCTION(HANDLE, omp_init_allocator, (memspace, ntraits, traits))
      BY_VALUE(HANDLE) memspace; BY_VALUE(INT) ntraits; type(omp_alloctrait), intent(in) :: traits(*)
    FUNCTION(ADDRESS, omp_alloc, (size, allocator))
      BY_VALUE(SIZE) size; BY_VALUE(HANDLE) allocator
    FUNCTION(ADDRESS, omp_aligned_alloc, (alignment, size, allocator))
      BY_VALUE(SIZE) alignment, size; BY_VALUE(HANDLE) allocator
    FUNCTION(ADDRESS, omp_calloc, (nmemb, size, allocator))
      BY_VALUE(SIZE) nmemb, size; BY_VALUE(HANDLE) allocator
    FUNCTION(ADDRESS, omp_aligned_calloc, (alignment, nmemb, size, allocator))
      BY_VALUE(SIZE) alignment, nmemb, size; BY_VALUE(HANDLE) allocator
    FUNCTION(ADDRESS, omp_realloc, (ptr, size, allocator, free_allocator))
      BY_VALUE(ADDRESS) ptr; BY_VALUE(SIZE) size; BY_VALUE(HANDLE) allocator, free_allocator
    SUBROUTINE(omp_free, (ptr, allocator))
      BY_VALUE(ADDRESS) ptr; BY_VALUE(HANDLE) allocator

    FUNCTION(ADDRESS, omp_target_alloc, (size, device_num))
      BY_VALUE(SIZE) size; BY_VALUE(INT) device_num
    SUBROUTINE(omp_target_free, (device_ptr, device_num))
      BY_VALUE(ADDRESS) device_ptr; BY_VALUE(INT) device_num
    FUNCTION(INT, omp_target_is_present, (ptr, device_num))
      BY_VALUE(ADDRESS) ptr; BY_VALUE(INT) device_num
    FUNCTION(INT, omp_target_is_accessible, (ptr, size, device_num))
      BY_VALUE(ADDRESS) ptr; BY_VALUE(SIZE) size; BY_VALUE(INT) device_num
    FUNCTION(ADDRESS, omp_get_mapped_ptr, (ptr, device_num))
      BY_VALUE(ADDRESS) ptr; BY_VALUE(INT) device_num
    FUNCTION(INT, omp_target_associate_ptr, (host_ptr, device_ptr, size, device_offset, device_num))
      BY_VALUE(ADDRESS) host_ptr, device_ptr; BY_VALUE(SIZE) size, device_offset
      BY_VALUE(INT) device_num
    FUNCTION(INT, omp_target_disassociate_ptr, (ptr, device_num))
      BY_VALUE(ADDRESS) ptr; BY_VALUE(INT) device_num
    FUNCTION(INT, omp_target_memcpy, (dst, src, length, dst_offset, src_offset, dst_device_num, &
        src_device_num))
      BY_VALUE(ADDRESS) dst, src; BY_VALUE(SIZE) length, dst_offset, src_offset
      BY_VALUE(INT) dst_device_num, src_device_num
    FUNCTION(INT, omp_target_memcpy_rect, (dst, src, element_size, num_dims, volume, dst_offsets, &
        src_offsets, dst_dimensions, src_dimensions, dst_device_num, src_device_num))
      BY_VALUE(ADDRESS) dst, src; BY_VALUE(SIZE) element_size
      BY_VALUE(INT) num_dims, dst_device_num, src_device_num
      SIZE, intent(in), dimension(*) :: volume, dst_offsets, src_offsets, dst_dimensions, src_dimensions
    end
  end interface
end module

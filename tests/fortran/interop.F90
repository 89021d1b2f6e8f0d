! The `interop` construct and its queries, which flang lacks.
#include "check.inc"

module queries
  use, intrinsic :: OMP_LIB, only: omp_get_interop_int, omp_ipr_device_num, omp_interop_kind
  implicit none
  type pair
    integer(omp_interop_kind) :: objects(2) = 7
  end type
end module

program main
  use iso_c_binding
  !$ use queries; use omp_lib
  implicit none
  type(pair) :: own
  integer(8) :: device, number
  integer(omp_interop_rc_kind) :: code
  logical :: is_done, has_stream

  device = omp_get_default_device()
  is_done = .false.
  !$omp task shared(is_done) depend(out: is_done)
  is_done = .true.
  !$omp end task
  !$omp interop init(prefer_type("cuda", "hip"), targetsync: own%objects(1)) &
  !$omp&  device(device + 0), depend(in: is_done) init(target: own%objects(2)) nowait
  CHECK(is_done .and. all(own%objects /= 7))

  number = omp_get_interop_int(own%objects(2), omp_ipr_device_num, code)
  has_stream = c_associated(omp_get_interop_ptr(own%objects(1), omp_ipr_targetsync))
  if (own%objects(1) == omp_interop_none) then
    CHECK(code == omp_irc_empty .and. .not. has_stream)
  else
    CHECK(code == omp_irc_success .and. number == device .and. has_stream)
  end if

  CHECK(index('; use omp_lib', 'lib') == 11)

  !$omp interop use(own%objects(1)) destroy(own%objects(2))
  !$omp interop destroy(own%objects(1))
  CHECK(all(own%objects == omp_interop_none))
end program

! `use_device_addr` gives the device's address of each kind of array, and keeps its shape.
#include "check.inc"

module addresses
  use iso_c_binding
  use omp_lib
  implicit none
contains
  subroutine expect(element, on_host)
    real, target :: element
    type(c_ptr), value :: on_host
    CHECK(c_associated(c_loc(element), omp_get_mapped_ptr(on_host, omp_get_default_device())))
  end subroutine

  subroutine mapped_before(x, y, z)
    real, target :: x(:), y(0:, :)
    real, target, contiguous :: z(:)
    type(c_ptr) :: places(3)
    places = [c_loc(x(2)), c_loc(y(1, 2)), c_loc(z(3))]
    !$omp target data use_device_addr(x, y, z)
    call expect(x(2), places(1))
    call expect(y(1, 2), places(2))
    call expect(z(3), places(3))
    CHECK(size(y, 2) == 2)
    !$omp end target data
    CHECK(c_associated(c_loc(x(2)), places(1)))
  end subroutine

  subroutine add_one(values)
    real :: values(6)
    integer :: i
    !$omp target teams distribute parallel do has_device_addr(values)
    do i = 1, 6
      values(i) = values(i) + 1
    end do
  end subroutine

  subroutine mapped_here(x, y, z)
    real, target :: x(:), z(:)
    real, target, allocatable :: y(:)
    type(c_ptr) :: places(3)
    places = [c_loc(x(2)), c_loc(y(3)), c_loc(z(1))]
    !$omp target data map(x, y) use_device_addr(y, z, x)
    call expect(x(2), places(1))
    call expect(y(3), places(2))
    call expect(z(1), places(3))
    call add_one(x)
    call add_one(y)
    !$omp end target data
  end subroutine

  subroutine in_regions(x)
    real, target :: x(:)
    type(c_ptr) :: place
    place = c_loc(x(2))
    !$omp parallel num_threads(2)
    !$omp target data use_device_addr(x)
    call expect(x(2), place)
    !$omp end target data
    !$omp task shared(x)
    !$omp target data use_device_addr(x)
    call expect(x(2), place)
    !$omp end target data
    !$omp end task
    !$omp end parallel
  end subroutine

  ! The region runs in either case.
  subroutine only_if(x, y, z, wanted)
    real, target :: x(:), z(6)
    real, target, allocatable :: y(:)
    logical :: wanted, has_run
    type(c_ptr) :: places(3)
    places = [c_loc(x(2)), c_loc(y(3)), c_loc(z(1))]
    has_run = .false.
    !$omp target data map(y) use_device_addr(x, y, z) if(wanted)
    has_run = .true.
    if (wanted) then
      call expect(x(2), places(1))
      call expect(y(3), places(2))
      call expect(z(1), places(3))
    else
      CHECK(c_associated(c_loc(x(2)), places(1)))
      CHECK(c_associated(c_loc(y(3)), places(2)))
      CHECK(c_associated(c_loc(z(1)), places(3)))
    end if
    !$omp end target data
    CHECK(has_run)
  end subroutine
end module

program main
  use addresses
  implicit none
  real, target :: a(6) = 1, b(4, 3) = 2
  real, target, allocatable :: c(:)

  c = a + 2
  !$omp target data map(to: a, b, c)
  call mapped_before(a(5:1:-2), b(2:3, 2:), c)
  call in_regions(a)
  call only_if(b(:, 2), c, a, .true.)
  call only_if(b(:, 2), c, a, .false.)
  !$omp end target data

  !$omp target data map(to: b)
  call mapped_here(a, c, b(:, 2))
  !$omp end target data
  CHECK(all(a == 2) .and. all(c == 4))
end program

! A region can use every component of a variable, whichever of them are mapped.
#include "check.inc"

module fields
  implicit none
  integer, parameter :: n = 20
  type field
    integer :: first
    integer, allocatable :: u(:)
    integer :: between
    integer, allocatable :: v(:)
    integer :: w(n), last
  end type
  type plain
    integer :: head(n), factor, tail(n)
  end type
contains
  subroutine step(x)
    type(field) :: x
    integer :: i
    do concurrent (i = 1:n)
      x%u(i) = x%u(i) + x%first
      if (i == 1) x%last = x%between
    end do
    !$omp target teams distribute parallel do
    do i = 1, n
      x%v(i) = x%u(i) * x%between
      x%w(i) = x%last + i
    end do
  end subroutine

  subroutine reset(x)
    type(field) :: x
    x%u = 1
    x%v = 0
    x%w = 0
    x%first = 2
    x%between = x%between + 1
  end subroutine

  logical function has_stepped(x)
    type(field) :: x
    has_stepped = all(x%u == 3) .and. all(x%v == 3 * x%between) .and. x%last == x%between .and. &
                  x%w(n) == x%between + n
  end function

  subroutine fill_head(p)
    type(plain) :: p
    integer :: i
    do concurrent (i = 1:n)
      p%head(i) = i
    end do
  end subroutine
end module

program components
  use fields
  implicit none
  type(field) :: x
  type(plain) :: p
  integer :: i

  allocate(x%u(n), x%v(n))
  x%between = 0
  call reset(x)
  call step(x)
  CHECK(has_stepped(x))

  call reset(x)
  !$omp target enter data map(to: x%u)
  call step(x)
  !$omp target teams distribute parallel do
  do i = 1, n
    x%u(i) = x%u(i) + x%first - 2
  end do
  !$omp target exit data map(from: x%u)
  CHECK(has_stepped(x))

  call reset(x)
  !$omp target enter data map(to: x%u, x%v)
  x%between = 7
  call step(x)
  !$omp target exit data map(from: x%u, x%v)
  CHECK(has_stepped(x))

  call reset(x)
  !$omp target enter data map(to: x%u)
  !$omp target enter data map(to: x%v)
  call step(x)
  !$omp target exit data map(from: x%v)
  !$omp target exit data map(from: x%u)
  CHECK(has_stepped(x))

  ! A component that is mapped has the device's value, and is not copied back by the region.
  p = plain(0, 3, 1)
  !$omp target data map(tofrom: p%tail)
  p%tail = 0
  call fill_head(p)
  do concurrent (i = 1:n)
    p%tail(i) = p%tail(i) + p%factor * p%head(i)
  end do
  CHECK(all(p%tail == 0))
  !$omp end target data
  !$omp target map(tofrom: p%tail) nowait
  p%tail(1) = p%tail(1) + p%factor
  !$omp end target
  !$omp taskwait
  CHECK(p%tail(1) == 7 .and. p%tail(n) == 1 + 3 * n .and. p%head(n) == n)
end program

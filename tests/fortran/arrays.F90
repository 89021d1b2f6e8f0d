! Each kind of array and of data that a target region can use.
#include "check.inc"

module grids
  implicit none
  type grid
    integer :: size
    real, allocatable :: cells(:)
  end type
  type pair
    integer :: first, second
  end type
  integer :: factors(2) = [2, 3]
  real, allocatable :: table(:)
  !$omp declare target(factors, table)
contains
  real function scaled(i)
    !$omp declare target
    integer, intent(in) :: i
    scaled = factors(2) * table(i)
  end function

  subroutine add_indices(a, more)
    integer :: a(0:, :), i, j
    integer, optional :: more(:)
    !$omp target teams distribute parallel do collapse(2)
    do j = 1, size(a, 2)
      do i = 0, ubound(a, 1)
        a(i, j) = a(i, j) + i + 10 * j
        if (present(more)) a(i, j) = a(i, j) + more(1)
      end do
    end do
  end subroutine
end module

program arrays
  use grids
  implicit none
  integer, allocatable, target :: a(:, :)
  integer, allocatable :: cube(:, :, :)
  integer, pointer :: row(:)
  integer :: expected(6, -1:3), i, j
  type(grid) :: g
  type(pair) :: pairs(4)
  integer, parameter :: signs(2) = [1, -1]

  allocate(a(6, -1:3), source=1)
  expected = 1
  call add_indices(a)
  call add_indices(a(6:1:-2, 0::3), [1])
  expected = expected + reshape([((i + 10 * j, i = 0, 5), j = 1, 5)], [6, 5])
  expected(6:1:-2, 0::3) = expected(6:1:-2, 0::3) + reshape([((i + 10 * j + 1, i = 0, 2), j = 1, 2)], [3, 2])
  CHECK(all(a == expected))

  row => a(2, :)
  !$omp target data map(tofrom: a)
  !$omp target
  if (associated(row, a(2, :))) row = row(5:1:-1) + sum(a(1, :))
  !$omp end target
  !$omp end target data
  expected(2, :) = expected(2, 3:-1:-1) + sum(expected(1, :))
  CHECK(all(a == expected))

  ! These directives are rewritten, and the checks keep their lines.
  allocate(cube(3, 4, 5), source=1)
  !$omp target enter data map(to: cube) depend(out: cube) nowait
  !$omp target depend(inout: cube)
  cube = 2
  !$omp end target
  !$omp target update from(cube(:, max(1, 2), & ! a comment
  !$omp& 3), cube(2, 4, 5)) depend(in: cube)
  CHECK(all(cube(:, 2, 3) == 2) .and. cube(2, 4, 5) == 2 .and. count(cube == 2) == 4)
  CHECK(__LINE__ == 73)

  table = [1, 2, 3, 4]
  factors(2) = 5
  g%size = 4
  allocate(g%cells(4))
  !$omp target enter data map(always, to: table)
  !$omp target update to(factors)
  !$omp target teams loop firstprivate(signs) map(to: g%size) map(from: g%cells)
  do i = 1, 4
    g%cells(i) = scaled(i) + g%size
    pairs(i) = pair(i, signs(1 + min(i, 1)) * i)
  end do
  CHECK(all(g%cells == [9, 14, 19, 24]) .and. all(pairs%second == [-1, -2, -3, -4]))
end program

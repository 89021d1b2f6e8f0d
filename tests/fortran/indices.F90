! After a `loop` construct, its index has its final value, whatever leads to the read.
#include "check.inc"

module counters
  integer :: shared_index
contains
  subroutine fill(a, last)
    integer :: a(:), last
    !$omp parallel loop
    do shared_index = 1, size(a), 4
      a(shared_index) = 1
    end do
    !$omp parallel loop order(concurrent)
    do last = size(a), 2, -1
      a(last) = 2
    end do
    !$omp end parallel loop
  end subroutine
end module

program indices
  use counters
  implicit none
  integer :: a(10), b(3, 4), i, j, k, round
  integer :: inner

  call fill(a, k)
  CHECK(shared_index == 13 .and. k == 1)

  i = 0
  do round = 1, 2
    CHECK(i == 4 * (round - 1))
    !$omp target teams loop collapse(2)
    do j = 1, 4
      do i = 1, 3
        b(i, j) = i
      end do
    end do
  end do
  if (b(1, 1) == 0) j = 0
  CHECK(j == 5)

  !$omp target map(from: a)
  !$omp parallel
  !$omp loop
  do inner = 1, 10
    a(inner) = inner
  end do
  !$omp end parallel
  a(1) = inner
  !$omp end target
  CHECK(a(1) == 11)
end program

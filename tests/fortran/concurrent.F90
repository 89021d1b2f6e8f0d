! `do concurrent`, with each locality of its variables.
#include "check.inc"

program concurrent
  use omp_lib
  implicit none
  integer, parameter :: n = 300
  real(8), allocatable :: a(:, :)
  real(8) :: total, t, w(2)
  complex(8) :: z
  integer :: i, j, k, place, most

  allocate(a(n, 3))
  z = (1, 2)
  place = 0
  do concurrent (i = 1:n, j = 1:3)
    t = aimag(z) * i
    do k = 1, j
      t = t + k
    end do
    a(i, j) = t
    if (i == 123 .and. j == 2) place = i * j
  end do
  CHECK(all(a == reshape([((2 * i + j * (j + 1) / 2, i = 1, n), j = 1, 3)], [n, 3])))
  CHECK(place == 246)

  total = 1
  most = 0
  do concurrent (i = 1:n:2, a(i, 1) > 10) local(w) reduce(+: total) reduce(max: most)
    w = [a(i, 1), a(i, 2)]
    total = total + w(1 + mod(i, 2))
    most = max(most, i)
  end do
  CHECK(total == 1 + sum(a(5::2, 2)) .and. most == n - 1)

  most = 7
  do concurrent (i = 1:n)
    if (i > 100) most = most + i - 1
  end do
  CHECK(most == 7 + sum([(i, i = 100, n - 1)]))
end program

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

  call edges_and_temporaries
  a = 1
  call add(a(:, 1))
  call add(a(:, 2), a(:, 1))
  CHECK(all(a(:, 1) == 2) .and. all(a(:, 2) == 4))
  call scale(a, .false.)
  call scale(a, .true., 3d0, 1d0)
  CHECK(all(a(:, 1) == 7))
contains
  subroutine scale(x, is_shifted, factor, shift)
    real(8) :: x(*)
    logical :: is_shifted
    real(8), optional :: factor, shift
    do concurrent (i = 1:n)
      if (present(factor)) x(i) = x(i) * factor
      if (is_shifted) x(i) = x(i) + shift
    end do
  end subroutine

  subroutine add(x, more)
    real(8) :: x(:)
    real(8), optional :: more(:)
    do concurrent (i = 1:n)
      x(i) = 2 * x(i)
      if (present(more)) x(i) = x(i) + more(i)
    end do
  end subroutine

  subroutine edges_and_temporaries
    type pair
      integer :: low, high
    end type
    type(pair) :: pairs(n), own
    integer :: u(0:n), grid(20, 15), work(3), edge

    u = 1
    edge = 3
    do concurrent (i = 1:n)
      if (i == 1) u(0) = u(0) + 5
      if (i == n) edge = edge * 2
      do k = 1, 3
        work(k) = k * i
      end do
      own%low = work(1 + mod(i, 3))
      own%high = u(i)
      pairs(i) = own
    end do
    CHECK(u(0) == 6 .and. edge == 6)
    CHECK(all(pairs%low == [((1 + mod(i, 3)) * i, i = 1, n)]) .and. all(pairs%high == 1))

    grid = 0
    do concurrent (j = 15:1:-2, i = 1:20)
      place = i + 20 * (j - 1)
      u(place) = u(place) + place
      grid(i, j) = u(place)
    end do
    CHECK(all(grid(:, 2::2) == 0) .and. all(grid(7, ::2) == [(8 + 20 * j, j = 0, 14, 2)]))
  end subroutine
end program

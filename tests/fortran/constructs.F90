! OpenMP's constructs in target regions.
#include "check.inc"

program constructs
  use omp_lib
  implicit none
  integer, parameter :: n = 37, m = 11
  call combined()
  call team_arrays()
  call reductions()
  call one_team()
contains
  subroutine combined()
    integer :: a(n, m, 3), i, j, k, last, w(2)
    logical :: on_host
    a = 0
    !$omp target teams distribute parallel do simd collapse(3) private(w) map(tofrom: last, on_host) &
    !$omp lastprivate(last) nowait depend(out: a)
    do k = 3, 1, -1
      do j = 1, m, 2
        do i = 2, n
          w = [i, 100 * j]
          last = w(1 + mod(i, 2)) + w(2 - mod(i, 2)) + 10000 * k
          a(i, j, k) = a(i, j, k) + last
          if (i == n .and. j == 1 .and. k == 1) on_host = omp_is_initial_device()
        end do
      end do
    end do
    !$omp taskwait
    CHECK(.not. on_host .and. last == n + 100 * m + 10000)
    CHECK(all(a(1, :, :) == 0) .and. all(a(:, 2::2, :) == 0))
    CHECK(all([(((a(i, j, k) == i + 100 * j + 10000 * k, i = 2, n), j = 1, m, 2), k = 1, 3)]))
  end subroutine

  subroutine team_arrays()
    integer :: w(n), sums(m), i, j, s
    !$omp target teams distribute private(w, s)
    do j = 1, m
      !$omp parallel do
      do i = 1, n
        w(i) = i * j
      end do
      s = w(n)
      !$omp parallel do reduction(+: s)
      do i = 1, n
        s = s + w(n + 1 - i)
      end do
      sums(j) = s
    end do
    CHECK(all(sums == [(j * (n + n * (n + 1) / 2), j = 1, m)]))
  end subroutine

  subroutine reductions()
    integer :: i, count, bins(4)
    integer(1) :: least
    real(8) :: total
    complex(8) :: z
    logical :: found
    total = 1; z = 0; least = 100; found = .false.; count = 5; bins = 1
    !$omp target teams distribute parallel do reduction(+: total, z) reduction(min: least) reduction(.or.: found)
    do i = 1, 1000
      total = total + i
      z = z + cmplx(1, i, 8)
      least = min(least, int(3 + mod(i, 50), 1))
      found = found .or. i == 777
    end do
    CHECK(total == 500501 .and. z == (1000, 500500) .and. least == 3 .and. found)
    !$omp target teams distribute parallel do reduction(+: count) if(parallel: least > 5)
    do i = 1, 100
      count = count + i
    end do
    CHECK(count == 5055)
    !$omp target teams distribute parallel do reduction(+: bins) num_teams(3) thread_limit(8)
    do i = 1, 100
      bins(1 + mod(i, 4)) = bins(1 + mod(i, 4)) + 1
    end do
    CHECK(all(bins == 26))
  end subroutine

  subroutine one_team()
    integer :: a(n), b(n), i, offsets(2), entered, threads
    offsets = [5, 7]; entered = 0
    !$omp target parallel num_threads(8) firstprivate(offsets) map(tofrom: entered, threads)
    !$omp do
    do i = 1, n
      a(i) = i + offsets(2)
    end do
    !$omp do
    do i = 1, n
      b(i) = a(n + 1 - i)
    end do
    !$omp atomic
    entered = entered + 1
    !$omp single
    threads = omp_get_num_threads()
    !$omp end single
    !$omp end target parallel
    CHECK(all(b == [(n + 8 - i, i = 1, n)]) .and. entered == 8 .and. threads == 8)
  end subroutine
end program

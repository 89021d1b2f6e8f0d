! The clauses and implicit rules that flang drops.
#include "check.inc"
#define COLUMN a(:, 2, 3)

program clauses
  use omp_lib
  implicit none
  integer, parameter :: n = 24
  character(12) :: long = 'abcdefghijkl'
  call schedules(3)
  call strings(long, 'read only', 'too')
  call loop_indices()
  call hidden_directive()
contains
  subroutine schedules(chunk)
    integer :: chunk, a(0:n - 1), b(0:n - 1), c(0:n - 1), numbers(0:n - 1), i
    numbers = [(i, i = 0, n - 1)]
    !$omp target parallel num_threads(4)
    !$omp do schedule(static)
    do i = 0, n - 1
      a(i) = omp_get_thread_num()
    end do
    !$omp do schedule(monotonic: static, chunk - 1)
    do i = 0, n - 1
      b(i) = omp_get_thread_num()
    end do
    call omp_set_schedule(omp_sched_static, 5)
    !$omp do schedule(runtime)
    do i = 0, n - 1
      c(i) = omp_get_thread_num()
    end do
    !$omp end target parallel
    CHECK(all(a == numbers / 6) .and. all(b == mod(numbers / 2, 4)) .and. all(c == mod(numbers / 5, 4)))
    !$omp target teams distribute num_teams(2) dist_schedule(static, chunk)
    do i = 0, n - 1
      a(i) = omp_get_team_num()
    end do
    CHECK(all(a == mod(numbers / 3, 2)))
    !$omp target teams distribute parallel do num_teams(2) num_threads(2) &
    !$omp dist_schedule(static, 10) schedule(static, chunk)
    do i = 0, n - 1
      a(i) = 10 * omp_get_team_num() + omp_get_thread_num()
    end do
    CHECK(all(a == 10 * mod(numbers / 10, 2) + mod(mod(numbers, 10) / 3, 2)))
  end subroutine

  subroutine strings(assumed, constant, short)
    character(*) :: assumed, constant
    character(3) :: short
    character :: one
    character(4) :: four, own
    one = 'a'; four = 'abcd'; own = 'mine'
    !$omp target firstprivate(own)
    own(1:1) = 'l'
    if (short(1:1) /= 't') own = ''
    one = constant(6:6)
    four(2:3) = own(1:2)
    assumed(11:12) = four(3:4)
    !$omp end target
    CHECK(one == 'o' .and. four == 'alid' .and. own == 'mine' .and. assumed == 'abcdefghijid')
    !$omp target defaultmap(tofrom: scalar)
    one = 'b'
    four(4:4) = assumed(3:3)
    assumed(5:5) = one
    !$omp end target
    CHECK(one == 'b' .and. four == 'alic' .and. assumed == 'abcdbfghijid')
  end subroutine

  subroutine loop_indices()
    integer :: a(n, 2), i, j, last(3)
    !$omp target
    !$omp loop
    do i = 1, n, 2
      a(i, 1) = i
    end do
    !$omp end loop
    last(1) = i
    !$omp loop bind(thread) collapse(2)
    do j = 1, 2
      do i = 1, 5
        a(i, j) = j
      end do
    end do
    last(2:3) = [i, j]
    !$omp end target
    CHECK(all(last == [n + 1, 6, 3]) .and. a(7, 1) == 7 .and. a(5, 2) == 2)
  end subroutine

  subroutine hidden_directive()
    integer :: a(2, 3, 4)
    a = 0
    !$omp target &
    ! This comment lies between the directive's lines.
    !$omp map(tofrom: COLUMN)
    COLUMN = 1
    !$omp end target
    CHECK(all(COLUMN == 1) .and. sum(a) == 2)
  end subroutine
end program

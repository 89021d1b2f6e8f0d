! The intrinsic functions and assignments for which flang calls a library.
#include "check.inc"

module formulas
  implicit none
contains
  subroutine double_all(values, n)
    !$omp declare target
    integer :: n
    real(8) :: values(n)
    values = 2 * values
  end subroutine

  subroutine evaluate(x, z, k, word, r, c)
    !$omp declare target
    real(8) :: x(:), r(:)
    complex(8) :: z, c(:)
    integer :: k
    character(*) :: word
    real(8), allocatable :: work(:)
    r(1:8) = [mod(x(1), x(2)), modulo(x(1), x(2)), norm2(x), x(2)**k, atan2(x(1), x(2)), &
              dot_product(x, x), maxval(x), real(minloc(x, 1) + nint(x(3)), 8)]
    allocate(work(k))
    work = x(2)
    r(9) = sum(work) + merge(1, 0, word == 'ferry')
    deallocate(work)
    call double_all(r(1:9:2), 5)
    c = [z / (z + 1), z**k, z**(-k), exp(z), sqrt(z) * abs(z), cmplx(cmplx(z, kind=4)**2, kind=8)]
  end subroutine
end module

program library
  use formulas
  implicit none
  real(8) :: x(3) = [-7.5d0, 2d0, 3.25d0], r(9), host_r(9)
  complex(8) :: z = (0.5d0, -1.25d0), c(6), host_c(6)
  character(8) :: word = 'ferry'
  integer :: k = 3
  !$omp target
  call evaluate(x, z, k, word, r, c)
  !$omp end target
  call evaluate(x, z, k, word, host_r, host_c)
  CHECK(all(abs(r - host_r) < 1d-12))
  CHECK(all(abs(c - host_c) < 1d-12))
end program

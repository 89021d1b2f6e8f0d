! Relaxes a plate with one hot edge, by Jacobi's method.
!
!   ferry-fc -O3 -fopenmp jacobi.f90 -o jacobi
program jacobi
  implicit none
  integer, parameter :: n = 33
  real(8), allocatable :: u(:, :), v(:, :)
  real(8) :: change
  integer :: steps

  allocate(u(0:n + 1, 0:n + 1), source=0d0)
  u(:, 0) = 100
  v = u
  steps = 0
  change = huge(change)
  !$omp target data map(tofrom: u) map(to: v)
  do while (change > 1d-4)
    call relax(u, v, change)
    call relax(v, u, change)
    steps = steps + 2
  end do
  !$omp end target data

  ! By symmetry, the middle has a quarter of the edge's temperature.
  print '(a,f6.2,a,i0,a)', 'the middle is at', u(17, 17), ' after ', steps, ' steps'
  if (abs(u(17, 17) - 25) > 0.1d0) error stop 'that is wrong'
contains
  subroutine relax(old, new, change)
    real(8), intent(in) :: old(0:, 0:)
    real(8), intent(inout) :: new(0:, 0:)
    real(8), intent(out) :: change
    integer :: i, j
    change = 0
    !$omp target teams distribute parallel do collapse(2) reduction(max: change)
    do j = 1, n
      do i = 1, n
        new(i, j) = (old(i - 1, j) + old(i + 1, j) + old(i, j - 1) + old(i, j + 1)) / 4
        change = max(change, abs(new(i, j) - old(i, j)))
      end do
    end do
  end subroutine
end program

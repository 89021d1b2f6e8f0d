! Multiplies matrices that OpenMP has mapped, with the BLAS of the device at hand.
!
!   ferry-fc -O3 -fopenmp blas.f90 -o blas
program multiply
  use iso_c_binding
  use omp_lib
  implicit none

  interface
    integer(c_int) function cublasCreate(handle) bind(c, name='ferry_cublasCreate')
      import
      type(c_ptr) :: handle
    end function

    integer(c_int) function cublasDgemm(handle, op_a, op_b, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc) &
        bind(c, name='ferry_cublasDgemm')
      import
      type(c_ptr), value :: handle
      integer(c_int), value :: op_a, op_b, m, n, k, lda, ldb, ldc
      real(c_double) :: alpha, beta, a(*), b(*), c(*)
    end function

    integer(c_int) function cublasSetStream(handle, stream) bind(c, name='ferry_cublasSetStream')
      import
      type(c_ptr), value :: handle, stream
    end function
  end interface

  integer, parameter :: n = 300
  real(c_double), allocatable :: a(:, :), b(:, :), c(:, :)
  type(c_ptr) :: blas
  integer(omp_interop_kind) :: sync
  integer :: i, j

  if (cublasCreate(blas) /= 0) stop 77  ! there is no BLAS, as Ferry has said
  !$omp interop init(targetsync: sync)
  if (cublasSetStream(blas, omp_get_interop_ptr(sync, omp_ipr_targetsync)) /= 0) error stop 'no stream'

  allocate(a(n, n), b(n, n), c(n, n))
  !$omp target data map(alloc: a, b) map(from: c)
  !$omp target teams distribute parallel do collapse(2)
  do j = 1, n
    do i = 1, n
      a(i, j) = i - 1
      b(i, j) = 2
    end do
  end do

  !$omp target data use_device_addr(a, b, c)
  if (cublasDgemm(blas, 0, 0, n, n, n, 1d0, a, n, b, n, 0d0, c, n) /= 0) error stop 'no product'
  !$omp end target data

  ! This waits for the product.
  !$omp interop use(sync)
  !$omp end target data
  !$omp interop destroy(sync)

  print '(a, f0.0)', 'The elements add up to ', sum(c)
  if (sum(c) /= real(n, c_double)**3 * (n - 1)) error stop 'the product is wrong'
end program

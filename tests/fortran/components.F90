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

! Each variable of a common block is mapped by itself, wherever it lies in the block.
subroutine use_common_blocks
  implicit none
  type record
    sequence
    integer :: head(4), factor, tail(4)
  end type
  type(record) :: a, b
  integer :: i, scale, v(4), w(4)
  common /records/ a, b
  common /numbers/ scale, v, w
  a = record(0, 3, 0)
  b = record(0, 4, 0)
  !$omp target teams distribute parallel do
  do i = 1, 4
    b%tail(i) = a%factor + b%factor
  end do
  CHECK(all(b%tail == 7) .and. all(a%tail == 0))
  do concurrent (i = 1:4)
    a%tail(i) = a%factor * b%tail(2)
  end do
  CHECK(all(a%tail == 21))
  !$omp target map(tofrom: b) nowait
  b%factor = b%tail(4) + 1
  !$omp end target
  !$omp taskwait
  CHECK(b%factor == 8)

  scale = 2
  v = 0
  w = [5, 6, 7, 8]
  do concurrent (i = 1:4)
    v(i) = scale * w(3)
  end do
  CHECK(all(v == 14))
  !$omp target map(tofrom: w(2:3))
  w(3) = scale + v(2) + w(2)
  !$omp end target
  CHECK(all(w == [5, 6, 22, 8]))
  !$omp target nowait firstprivate(v)
  w(4) = scale + v(3)
  !$omp end target
  !$omp taskwait
  CHECK(w(4) == 16)
  !$omp target teams distribute parallel do reduction(+:scale)
  do i = 1, 4
    scale = scale + w(2)
  end do
  CHECK(scale == 26)
  do concurrent (i = 1:4) reduce(max:scale)
    scale = max(scale, i * v(2))
  end do
  CHECK(scale == 56)
end subroutine

! The same holds in tasks, and for an equivalence. A task with a false `if` runs once.
subroutine use_blocks_in_tasks
  implicit none
  integer, save :: whole(8), half(4)
  equivalence (whole(5), half(1))
  integer :: i, seen, v(4), w(4)
  common /tasks/ v, w
  whole = [(i, i = 1, 8)]
  seen = 0
  !$omp target map(tofrom: half, seen)
  !$omp task
  half(3) = half(3) * 10
  !$omp end task
  !$omp task shared(seen) if(seen /= 0)
  seen = seen + half(2)
  !$omp end task
  !$omp end target
  CHECK(seen == 6 .and. whole(7) == 70)

  v = 1
  w = [5, 6, 7, 8]
  !$omp target parallel num_threads(2)
  !$omp single
  !$omp task
  v(2) = v(1) + w(2)
  !$omp task if(v(1) == 0)
  w(3) = w(3) + v(2)
  !$omp end task
  !$omp end task
  !$omp taskwait
  !$omp taskloop
  do i = 3, 4
    v(i) = w(3) + w(i - 2)
  end do
  !$omp end single
  !$omp end target parallel
  CHECK(all(v == [1, 7, 19, 20]) .and. all(w == [5, 6, 14, 8]))
end subroutine

! The elements of an array have all their components, unless the program maps only some.
subroutine use_elements
  use fields
  implicit none
  type(field) :: xs(3)
  integer :: i, j
  do j = 1, 3
    allocate(xs(j)%u(n), source=0)
    xs(j)%first = j
  end do
  do concurrent (i = 1:n)
    xs(2)%u(i) = xs(1)%first + xs(3)%first
  end do
  CHECK(all(xs(2)%u == 4))
end subroutine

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

  call use_common_blocks
  call use_blocks_in_tasks
  call use_elements
end program

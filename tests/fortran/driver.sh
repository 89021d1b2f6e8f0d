#!/usr/bin/env bash
# ferry-fc as builds use it. With `all`: also other languages, CMake, the tools and the errors.
# shellcheck source=tests/driver/common.sh disable=SC2016
source "$(dirname "$0")/../driver/common.sh"

echo end >empty.f90
fails "Install the package flang-" env FERRY_FLANG=/nonexistent/flang ferry-fc empty.f90
fails "OpenACC" ferry-fc -fopenacc empty.f90
ferry-fc --version >/dev/null 2>&1 || needs flang

# Fixed form with the preprocessor, and a module of another file and folder.
mkdir modules
cat >tools.f90 <<'END'
module tools
contains
  integer function twice(i)
    !$omp declare target
    twice = 2 * i
  end function
end module
END
cat >main.F <<'END'
      program main
      use tools
      real(8) x, table(2, 3, 4)
      x = 1.5d0
      write(*, '(a)') 'before'
c$omp target map(alloc: table(:, 2, 3))
c$omp& firstprivate(x)
      print *, 'twice', twice(VALUE), x, .true.
      print '(a,2(i3,1x),f6.2/"it''s",es10.2,l2)', 'a', [1, 2], x, x,
     &   x < 0
c$omp end target
      write(*, '(a)') 'after'
      end
END
ferry-fc -fopenmp -Wall -ffree-line-length-none -fstack-protector-strong -ffile-prefix-map=/a=. -J modules -c tools.f90
ferry-fc -fopenmp -DVALUE=21 -Imodules main.F tools.o -o main
prints $'before\n twice 42 1.5 T\na  1   2   1.50\nit\'s  1.50E+00 F\nafter' ./main
[[ ${1:-} == all ]] || exit 0

# C and CUDA work on the copy that Fortran has mapped.
cat >add.c <<'END'
void add(int *values) {
#pragma omp target map(present, alloc : values[0 : 4])
    values[3] += 10;
}
END
cat >scale.cu <<'END'
__global__ void triple(int *values) { values[threadIdx.x] *= 3; }
extern "C" void scale(int *values) { triple<<<1, 4>>>(values), cudaDeviceSynchronize(); }
END
cat >mixed.f90 <<'END'
use iso_c_binding
interface
  subroutine add(values) bind(c)
    integer :: values(4)
  end subroutine
  subroutine scale(values) bind(c)
    integer :: values(4)
  end subroutine
end interface
integer, allocatable, target :: a(:)
integer, pointer :: on_device(:)
type(c_ptr) :: p
a = [1, 2, 3, 4]
!$omp target data map(tofrom: a)
call add(a)
!$omp target data use_device_addr(a)
call scale(a)
!$omp end target data
p = c_loc(a)
!$omp target data use_device_ptr(p)
call c_f_pointer(p, on_device, [4])
call scale(on_device)
!$omp end target data
!$omp end target data
print '(4i4)', a
end
END
ferry-cc -fopenmp -c add.c
ferry-c++ -c scale.cu
ferry-fc -fopenmp mixed.f90 add.o scale.o -lstdc++ -o mixed
prints "   9  18  27 126" ./mixed

cat >CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.25)
project(example Fortran)
find_package(OpenMP REQUIRED)
add_executable(main main.F tools.f90)
target_compile_definitions(main PRIVATE VALUE=4)
target_link_libraries(main OpenMP::OpenMP_Fortran)
END
prints LLVMFlang env FC=ferry-fc cmake -B built
prints "" cmake --build built
prints "twice 8" built/main

# An MPI that gfortran has built, through its own wrapper.
cat >ranks.f90 <<'END'
module sums
  use mpi, only: mpi_allreduce, mpi_comm_world, mpi_in_place, mpi_integer, mpi_sum
contains
  subroutine add_up(value)
    integer :: value, mpi_status
    call mpi_allreduce(mpi_in_place, value, 1, mpi_integer, mpi_sum, mpi_comm_world, mpi_status)
  end subroutine
end module
END
cat >ranks.f <<'END'
      use sums, only: add_up
      include 'mpif.h'
      call mpi_init(ierror)
      call mpi_comm_rank(mpi_comm_world, mine, ierror)
c$omp target map(mine)
      mine = mine + 20
c$omp end target
      call add_up(mine)
      print '(a,i3)', 'total', mine
      call mpi_finalize(ierror)
      end
END
if command -v mpifort.openmpi >/dev/null; then
    OMPI_FC=ferry-fc mpifort.openmpi -c ranks.f90 -o sums.o
    OMPI_FC=ferry-fc mpifort.openmpi -fopenmp ranks.f sums.o -o ranks
    TMPDIR=/tmp prints "total 41" mpirun.openmpi --allow-run-as-root --oversubscribe -n 2 ./ranks
fi

# `ferry run`, `ferry show` and `check` know the source's names and lines.
cat >beyond.f90 <<'END'
module grid
contains
  subroutine fill(cells)
    real :: cells(:)
    !$omp target teams distribute parallel do
    do i = 1, size(cells) + 1
      cells(i) = i
    end do
  end subroutine
end module
use grid
real :: all(8)
call fill(all)
end
END
prints "the target region in 'grid::fill' (line 5)" ferry show --list beyond.f90
FERRY_DEVICE=check ferry run beyond.f90 >log 2>&1 || true
grep -q "beyond.f90:7" log || die "$(cat log)"

# The descriptor of an allocatable array is among the arguments, so the kernel loads only elements.
cat >scale.f90 <<'END'
subroutine double(a)
  real(8), allocatable :: a(:, :)
  !$omp target teams distribute parallel do simd
  do i = 1, 1000
    a(i, 2) = 2 * a(i, 2)
  end do
end
END
ferry show --target sm_90 scale.f90 >code
(($(grep -c 'ld.global\|bar.sync' code) == 1)) || die "$(cat code)"

# with_region STATEMENTS: writes a program whose target region has them.
with_region() {
    printf '%s\n' 'module m' 'integer :: setting = 1' 'contains' 'integer function get()' \
        '!$omp declare target' 'get = setting' 'end function' 'end module' \
        'integer :: i, a(4)' '!$omp target' "$@" '!$omp end target' end >region.f90
}
with_region '!$omp parallel do ordered' 'do i = 1, 4' '!$omp ordered' 'a(i) = i' '!$omp end ordered' 'end do'
fails "'ordered'" ferry-fc -fopenmp region.f90
with_region 'a = 0' '!$omp taskloop shared(a)' 'do i = 4, 1, -2' 'a(i) = i' 'end do' "print '(4i2)', a"
sed -i 1,8d region.f90
prints " 0 2 0 4" ferry run region.f90
with_region '!$omp end target' '!$omp target update from(a(1:4:2))' '!$omp target'
fails "(1:4:2), whose stride" ferry-fc -fopenmp region.f90
with_region 'a = 0'
sed -i '1,8b; s/^integer :: i/use m; &/; s/^a = 0/a = get()/' region.f90
fails "m::setting" ferry run region.f90
with_region 'read *, i'
sed -i 1,8d region.f90
fails "input or output other than 'print'" ferry run region.f90
with_region 'error stop "no luck"'
sed -i 1,8d region.f90
fails "ERROR STOP: no luck" ferry run region.f90

# One thread runs a loop whose iterations cannot share a variable. All indices of any other loop are
# spread over the threads.
cat >scratch.f90 <<'END'
integer :: a(99, 9), row(999)
most = 0
do concurrent (j = 1:9, i = 1:99)
  row(i) = i + j
  a(i, j) = row(i)
end do
do concurrent (i = 1:99)
  most = max(most, a(i, 2))
end do
print '(2i6)', sum(a), most
end
END
prints "line 3 reads 'row', and assigns" ferry-fc -stdpar scratch.f90 -o scratch
prints " 49005   101" env FERRY_DEVICE=check ./scratch
ferry show --neutral scratch | grep -A1 "call.*omp_nest_index" >indices
grep -Eq "mul i64 %[0-9]+, 1," indices || die "the loop has no collapsed indices with constant steps"
printf '%s\n' 'real :: a(9, 3), w(3)' 'do concurrent (i = 1:9)' 'a(i, :) = w * i' 'end do' end >whole.f90
fails "as in a(:)" ferry-fc -stdpar -c whole.f90

# The host's threads do not share a temporary either.
cat >threads.f90 <<'END'
integer :: a(200000), t, work(2), total
total = 0
do concurrent (i = 1:200000)
  t = mod(i, 7)
  do k = 1, 20
    work(1 + mod(k, 2)) = t + k
  end do
  a(i) = work(1) - work(2) + t
  total = total + 1
end do
print '(2i7)', sum(a), total
end
END
ferry-fc -stdpar=multicore threads.f90 -o threads
prints " 799997 200000" env OMP_NUM_THREADS=4 ./threads
prints " 49005   101" env OMP_NUM_THREADS=4 OMP_TARGET_OFFLOAD=disabled ./scratch

# with_callee DECLARATION SUBSCRIPT: writes a loop that assigns an array only through a procedure.
with_callee() {
    printf '%s\n' 'module callee' contains 'pure subroutine fill(w, i)' '!$omp declare target' \
        "real, intent(inout) :: $1" 'integer, intent(in) :: i' "w($2) = i" end 'end module' \
        'use callee' 'real :: a(99)' 'real, allocatable :: work(:)' 'allocate(work(99))' \
        'do concurrent (i = 1:99)' 'call fill(work, i)' "a(i) = work($2)" 'end do' 'print *, nint(sum(a))' end >scratch.f90
}
for declaration in 'w(99)' 'w(:)'; do
    with_callee "$declaration" 1
    prints "'work'" ferry-fc -stdpar scratch.f90 -o scratch
    prints 4950 env FERRY_DEVICE=check ./scratch
done
with_callee 'w(:)' i
[[ -z $(ferry-fc -stdpar scratch.f90 -o scratch 2>&1) ]] || die "a loop without a scratch array has a warning"
prints 4950 ./scratch

for subscript in 1 i; do
    with_callee 'w(:)' $subscript
    sed -n 1,9p scratch.f90 >callee.f90
    sed -i 1,9d scratch.f90
    ferry-fc -stdpar callee.f90 scratch.f90 -o scratch
    [[ $subscript == i ]] || fails "on line 5 reads 'work'" ./scratch
done
printf '%s\n' 'pure subroutine get(t)' '!$omp declare target' 'real, intent(out) :: t' 't = 1' end >get.f90
printf '%s\n' interface "$(grep -v = get.f90)" 'end interface' 'real :: a(9)' 'do concurrent (i = 1:9)' \
    'call get(t)' 't = t * i' 'a(i) = t' 'end do' end >caller.f90
[[ -z $(ferry-fc -stdpar -c caller.f90 2>&1) ]] || die "a scalar that a procedure assigns has a warning"
prints "%work.lower1" ferry show --neutral scratch
prints 4950 ./scratch

# On the host's threads, a subroutine of another file may share only what it does not assign.
cat >steps.f90 <<'END'
module steps
contains
  pure subroutine fill(work, i)
    integer, intent(out) :: work(:)
    integer, intent(in) :: i
    work = i
  end subroutine
  pure subroutine add(column, table, n)
    integer, intent(inout) :: column(:)
    integer, intent(in) :: table(:), n
    column = column + sum(table(:n))
  end subroutine
end module
END
cat >stepping.f90 <<'END'
use steps
integer :: a(2, 200000), work(50), table(3) = 1
call loops(3)
contains
subroutine loops(n)
  do concurrent (i = 1:200000) local(work)
    call fill(work(:), i)
    a(:, i) = work(50) - i
    call add(a(:, i), table(:), n)
  end do
  write(0, '(a,i8)') 'threads', sum(a)
  do k = 1, 2
    do concurrent (i = 1:200000)
      call fill(work(:), i)
      call add(a(:, i), work(:), 1)
    end do
  end do
  write(0, '(a,l2)') 'right', all(a(1, :) == [(3 + 2 * i, i = 1, 200000)])
end
end
END
ferry-fc -stdpar=multicore steps.f90 stepping.f90 -o stepping
OMP_NUM_THREADS=4 ./stepping 2>log
[[ $(<log) == "threads 1200000"*"'steps::fill', which may assign it"*"right T" &&
    $(grep -c "'steps::fill'" log) == 1 ]] || die "$(cat log)"

# However an array is allocated, a loop needs no copy of it, unless the program has mapped one.
cat >heap.f90 <<'END'
type cell
  integer, allocatable :: parts(:)
end type
type(cell), allocatable :: cells(:)
integer, allocatable :: a(:), b(:), c(:)
integer, pointer :: p(:)
allocate(a(777), p(777), cells(2))
allocate(b(777), stat=i)
c = [(i, i = 1, 777)]
do concurrent (i = 1:777)
  a(i) = c(i)
  b(i) = 2 * c(i)
  p(i) = 3 * c(i)
end do
last = 0
do concurrent (i = 1:777) reduce(max: last)
  last = max(last, a(i))
end do
print '(3i5)', last, b(777), p(777)
cells(1)%parts = [1, 2]
cells(2)%parts = [3, 4]
do concurrent (i = 1:2)
  a(i) = cells(i)%parts(2)
end do
!$omp target data map(to: a(1:2))
do concurrent (i = 1:2)
  a(i) = 0
end do
!$omp end target data
print '(a,2i2)', 'kept', a(1:2)
deallocate(a, b, c, p)
end
END
ferry-fc -stdpar -O2 heap.f90 -o heap
for device in check cpu; do
    FERRY_DEVICE=$device FERRY_LOG=1 ./heap >log 2>&1 || die "$(cat log)"
    prints "777 1554 2331" cat log
    prints "kept 2 4" cat log
    ! grep "3108 bytes\|for 'last'" log || die "$device copies an array, or the result of a reduction"
done

# A region only passes a dummy argument on to another file, and one component is mapped.
cat >parts.f90 <<'END'
module parts
  type part
    integer :: first = 3, last = 0
    integer, allocatable :: u(:)
  end type
contains
  subroutine work(x)
    !$omp declare target
    type(part) :: x
    x%u(2) = x%first
    x%last = x%last + 1
  end subroutine
end module
END
cat >passing.f90 <<'END'
subroutine pass(x)
  use parts
  type(part) :: x
  !$omp target
  call work(x)
  !$omp end target
end
use parts
type(part) :: x
allocate(x%u(2), source=1)
!$omp target data map(x%u)
call pass(x)
!$omp end target data
print '(3i2)', x%u, x%last
end
END
ferry-fc -fopenmp parts.f90 passing.f90 -o passing
prints " 1 3 1" env FERRY_DEVICE=check ./passing

# A task reaches a common block that the device has in one piece.
cat >task.f90 <<'END'
integer :: v(4), w(4)
common /numbers/ v, w
!$omp declare target(/numbers/)
!$omp target
!$omp task
w(3) = 4
v(1) = w(3)
!$omp end task
!$omp end target
!$omp target update from(v)
print '(a,i2)', 'first', v(1)
end
END
ferry-fc -fopenmp task.f90 -o task
prints "first 4" env FERRY_DEVICE=check ./task

# An included directive in fixed form, with an old version's `thread_limit`.
cat >region.h <<'END'
c$omp target teams distribute parallel do thread_limit(3)
c$omp& map(tofrom: a(:, 2, 3)) schedule(static) num_teams(1)
END
cat >included.F <<'END'
      use omp_lib
      integer a(2, 3, 4)
      a = 0
      include 'region.h'
      do i = 1, 2
        a(i, 2, 3) = omp_get_num_threads()
      end do
      print '(2i2,i7)', a(:, 2, 3), _OPENMP
      end
END
ferry-fc -fopenmp -fopenmp-version=50 -ffixed-line-length-132 included.F -o included
prints " 3 3 201811" ./included

# No statement can give the index its final value if the loop's bounds depend on it.
with_region '!$omp parallel loop' 'do i = i, 4' 'a(i) = i' 'end do' 'a(1) = i'
fails "does not give 'i' its final value" ferry-fc -fopenmp -c region.f90
sed -i 's/^a(1) = i/print *, (a(i), i = 1, 4)/' region.f90
ferry-fc -fopenmp -c region.f90

# Fixed form, with a label, and a statement for the final value that fills several lines.
cat >final.f <<'END'
      integer a(9)
      parameter (length_of_the_array_that_the_loop_fills = 9)
c$omp parallel loop
      do 10 i = length_of_the_array_that_the_loop_fills, 1, -2
   10 a(i) = i
      print '(a,i3)', 'index', i
      end
END
prints "index -1" ferry run final.f

# Only an index that may be read is assigned, for which the bound is evaluated once more.
cat >nest.F90 <<'END'
subroutine fill(a)
  integer :: i, a(9)
  !$omp parallel loop
  do i = 1, last()
    a(i) = i
  end do
  do i = 1, 9
    a(i) = a(i) + i
  end do
  a(1) = VALUE
end
END
bounds() { ferry-fc -fopenmp -S -emit-llvm -DVALUE="$1" nest.F90 -o - | grep -c 'call .*@last_'; }
[[ $(bounds 0) == 1 && $(bounds i) == 2 ]] || die "the bound is evaluated $(bounds 0) and $(bounds i) times"

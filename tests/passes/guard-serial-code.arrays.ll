; RUN: --target sm_90 --set traits.mode=2 --set known.separate=3
; RUN(UNPROVED): --target sm_90 --set traits.mode=2

; The serial code reads one of two variables, as std::max() does, which leaves both in registers.
; It writes to another array than the region's, so no barrier is needed once that is proved.
; CHECK-NOT: addrspace(3)
; CHECK-NOT: call void @__ferry_barrier()

; UNPROVED: store i32 %{{.*}}
; UNPROVED: call void @__ferry_barrier()
; UNPROVED: store i32 5
define void @entry(ptr %header, i1 %takes_first, i1 %is_main) {
  call void @__ferry_omp_guard_tools(i1 %is_main, ptr @__ferry_barrier)
  %word0 = getelementptr i8, ptr %header, i64 128
  %word1 = getelementptr i8, ptr %header, i64 136
  %one = load ptr, ptr %word0
  %other = load ptr, ptr %word1
  %first = call ptr @__ferry_omp_shared_variable(i64 4, i32 4)
  %second = call ptr @__ferry_omp_shared_variable(i64 4, i32 4)
  store i32 1, ptr %first
  store i32 2, ptr %second
  %chosen = select i1 %takes_first, ptr %first, ptr %second
  %value = load i32, ptr %chosen
  store i32 %value, ptr %one
  call void @__ferry_omp_region_begins()
  store i32 5, ptr %other
  call void @__ferry_omp_region_ends()
  ret void
}

declare void @__ferry_barrier() convergent
declare void @__ferry_omp_guard_tools(i1, ptr)
declare ptr @__ferry_omp_shared_variable(i64, i32)
declare void @__ferry_omp_region_begins() convergent
declare void @__ferry_omp_region_ends() convergent

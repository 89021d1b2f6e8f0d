; Only NVIDIA's lanes get masks for a shuffle, and only the functions in which they part vote.
; RUN: --target sm_90
; RUN(NONE): --target gfx942
; RUN(NONE): --target check
; RUN(NONE): --target cpu

; CHECK-LABEL: @kernel(
; CHECK: call void @__ferry_tangle_select(
; CHECK-LABEL: define {{.*}} @shuffle_often(
; CHECK-NOT: @__ferry_tangle_select
; CHECK: call void @__ferry_tangle_mask(ptr %lanes)
; CHECK-NEXT: call void @ferry_move_(ptr %lanes,
; NONE-NOT: @__ferry_tangle
define void @kernel(i64 %length, i32 %rounds) {
  %row = call i64 @ferry_local_id(i32 1)
  %has_work = icmp ult i64 %row, %length
  br i1 %has_work, label %work, label %all
work:
  call void @shuffle_often(i32 %rounds)
  br label %all
all:
  call void @ferry_barrier()
  ret void
}

define internal void @shuffle_often(i32 %rounds) {
start:
  %lanes = alloca [6 x i64]
  %value = alloca i32
  call void @_ZNK4sycl9sub_group8members_Ev(ptr %lanes)
  br label %loop
loop:
  %round = phi i32 [ 0, %start ], [ %next, %loop ]
  call void @ferry_move_(ptr %lanes, i32 3, ptr %value, i64 4, i32 1)
  %next = add i32 %round, 1
  %repeats = icmp ult i32 %next, %rounds
  br i1 %repeats, label %loop, label %end
end:
  ret void
}

define internal void @_ZNK4sycl9sub_group8members_Ev(ptr %made) {
  call void @ferry_sub_group_(ptr %made)
  ret void
}

declare i64 @ferry_local_id(i32)
declare void @ferry_barrier() convergent
declare void @ferry_sub_group_(ptr)
declare void @ferry_move_(ptr, i32, ptr, i64, i32) convergent

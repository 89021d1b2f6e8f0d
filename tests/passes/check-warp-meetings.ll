; Only the GPUs whose lanes run in step get checks, and only if lanes may skip a call and reach another.
; RUN: --target gfx942
; RUN: --target spirv
; RUN: --target mp_31
; RUN(NONE): --target sm_90
; RUN(NONE): --target check

; CHECK-LABEL: @kernel(
; CHECK-NEXT: call void @__ferry_start_meetings()
; CHECK: call void @__ferry_check_meeting(i32 -1, i32 [[KIND:-?[0-9]+]])
; CHECK-NEXT: call void @ferry_warp_sync_(i32 -1)
; CHECK: call void @__ferry_check_meeting(i32 %mask, i32 [[KIND]])
; CHECK-NEXT: call void @ferry_warp_sync_(i32 %mask)
; CHECK-NEXT: call void @ferry_barrier()
; CHECK-NEXT: call void @__ferry_start_meetings()
; NONE-NOT: @__ferry_check_meeting
define void @kernel(i32 %mask) {
  %lane = call i32 @ferry_op_lane_()
  %is_low = icmp ult i32 %lane, 5
  br i1 %is_low, label %low, label %all
low:
  call void @ferry_warp_sync_(i32 -1)
  br label %all
all:
  call void @ferry_warp_sync_(i32 %mask)
  call void @ferry_barrier()
  ret void
}

declare void @ferry_barrier() convergent
declare i32 @ferry_op_lane_()
declare void @ferry_warp_sync_(i32) convergent

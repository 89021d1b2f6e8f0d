; RUN: --target check
; FAIL(FIXED): --target gfx942

; CHECK: state: lanes=16
; CHECK: traits.lanes=16
; CHECK: call void @ferry_require_subgroup_size(i32 16)
; FIXED: needs sub-groups of 16 lanes, as it says, but those of this gfx942 device have 64
define void @kernel() {
  call void @ferry_require_subgroup_size(i32 16)
  ret void
}

declare void @ferry_require_subgroup_size(i32)

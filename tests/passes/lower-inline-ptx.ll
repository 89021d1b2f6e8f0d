; RUN: --target gfx942
; RUN(NVIDIA): --target sm_90

; CHECK-LABEL: define void @kernel(
; CHECK-NOT: asm
; CHECK: load atomic i32, ptr %cell syncscope("device") acquire
; CHECK: call i32 @ferry_warp_shuffle_(
; CHECK: ret void
; CHECK: call void @__absent_ptx()

; NVIDIA: asm sideeffect "ld.acquire
define void @kernel(ptr %cell) {
  %value = call i32 asm sideeffect "ld.acquire.gpu.u32 $0, [$1];", "=r,l"(ptr %cell)
  %other = call i32 asm sideeffect "shfl.sync.bfly.b32 $0, $1, 1, 31, -1;", "=r,r"(i32 %value)
  call void @end_if(i32 %other)
  call void asm sideeffect "wgmma.fence.sync.aligned;", ""()
  ret void
}

define internal void @end_if(i32 %flag) {
  call void asm sideeffect "{ .reg .pred p; setp.ne.u32 p, $0, 0; @p exit; }", "r"(i32 %flag)
  ret void
}

; state: most_groups=9,1,1
; RUN: --target sm_90
; FAIL(SCOPED): --target sm_90 --set program_group=64,1,1 --set entry=scoped
; FAIL(POLLS): --target sm_90 --set program_group=64,1,1 --set entry=polls
; FAIL(ASKS): --target sm_90 --set program_group=64,1,1 --set entry=asks
; FAIL(JOINED): --target sm_90 --set program_group=64,1,1 --set entry=joined
; FAIL(OPEN): --target sm_90 --set program_group=64,1,1 --set most_groups=0,1,1

; OPEN: no bound on its range

; CHECK: traits.may_regroup=1
define void @entry(ptr %block) {
  %inverse = call float asm "rcp.approx.f32 $0, $1;", "=f,f"(float 3.0) memory(none)
  %old = atomicrmw fadd ptr %block, float %inverse syncscope("device") monotonic
  ret void
}

; SCOPED: depend on the others of their group
define void @scoped(ptr %block) {
  %old = atomicrmw add ptr %block, i32 1 syncscope("block") monotonic
  ret void
}

; POLLS: depend on the others of their group
define void @polls(ptr %block) {
  %flag = load volatile i32, ptr %block
  ret void
}

; ASKS: depend on the others of their group
define void @asks(ptr %block) {
  %id = call i32 asm "mov.u32 $0, %tid.x;", "=r"() memory(none)
  ret void
}

; JOINED: update one place
define void @joined(ptr %block) {
  %group = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  %place = getelementptr i32, ptr %block, i32 %group
  %old = atomicrmw add ptr %place, i32 1 syncscope("device") monotonic
  ret void
}

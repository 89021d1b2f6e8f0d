; RUN: --target sm_90

; PTX has no integer types of these widths.
; CHECK: @word = internal addrspace(3) global i32
; CHECK: addrspace(3) global { i48 } undef, align 8
; CHECK: constant { i24 } { i24 70000 }, align 4
@word = internal addrspace(3) global i32 undef
@rest = internal addrspace(3) global i48 undef, align 8
@colour = internal constant i24 70000, align 4

define void @entry(ptr %block) {
  %narrow = load volatile i24, ptr @colour
  %wide = zext i24 %narrow to i48
  store volatile i48 %wide, ptr addrspace(3) @rest
  store volatile i32 1, ptr addrspace(3) @word
  ret void
}

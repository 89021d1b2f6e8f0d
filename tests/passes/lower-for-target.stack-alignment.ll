; RUN: --target sm_90

; CHECK: %array = alloca [8 x double], align 16
; CHECK: %single = alloca double, align 8
define void @entry(ptr %block) {
  %array = alloca [8 x double], align 8
  %single = alloca double, align 8
  store volatile ptr %array, ptr %block
  store volatile ptr %single, ptr %block
  ret void
}
